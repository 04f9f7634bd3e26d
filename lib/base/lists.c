#include "base/lists.h"

#include <stdint.h>
#include <string.h>

#define BLANKS " \t\r\n"

char *sxl_trimmed(char *text) {
  text += strspn(text, BLANKS);
  for (size_t end = strlen(text); end > 0 && strchr(BLANKS, text[end - 1]) != NULL; --end) {
    text[end - 1] = '\0';
  }
  return text;
}

char *sxl_next_item(char **list) {
  char *item = *list;
  if (item == NULL) {
    return NULL;
  }
  char *end = item;
  for (int64_t depth = 0; *end != '\0' && (*end != ',' || depth > 0); ++end) {
    depth += (strchr("([{", *end) != NULL) - (strchr(")]}", *end) != NULL);
  }
  *list = *end != '\0' ? end + 1 : NULL;
  *end = '\0';
  return sxl_trimmed(item);
}
