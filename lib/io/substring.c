#include "io/substring.h"

#include <stdio.h>
#include <string.h>

struct sxl_excerpt sxl_excerpt_of(struct sxl_substring part) {
  static const char ellipsis[] = "...";
  struct sxl_excerpt excerpt = {""};
  size_t length = sxl_length_of(part);
  if (length >= sizeof excerpt.text) {
    /* The cut must not fall inside a UTF-8 character. */
    length = sizeof excerpt.text - sizeof ellipsis;
    while (length > 0 && (part.begin[length] & 0xc0) == 0x80) {
      --length;
    }
    memcpy(excerpt.text + length, ellipsis, sizeof ellipsis);
  }
  memcpy(excerpt.text, part.begin, length);
  return excerpt;
}

void sxl_blame_position(const char *text, size_t offset) {
  int64_t line = 1;
  size_t line_start = 0;
  for (size_t i = 0; i < offset; ++i) {
    if (sxl_line_break_length(text + i) == 1) {
      ++line;
      line_start = i + 1;
    }
  }
  char position[80];
  (void)snprintf(position, sizeof position, " at line %" PRId64 ", column %zu", line,
                 offset - line_start + 1);
  sxl_error_append(position);
}
