#include "config.h"

#include "base/near_names.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_COMPARED = 63, FARTHEST = 2 };

char sxl_lower_case(char letter) {
  return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

bool sxl_is_same_word(const char *text, const char *word, size_t length) {
  size_t i = 0;
  while (i < length && text[i] != '\0' && sxl_lower_case(text[i]) == sxl_lower_case(word[i])) {
    ++i;
  }
  return i == length && text[i] == '\0';
}

/* Levenshtein's, whatever the case; or any greater number if that is above FARTHEST. */
static int distance(const char *a, const char *b, int columns) {
  const int rows = (int)strnlen(a, LONGEST_COMPARED + 1);
  if (rows > LONGEST_COMPARED || abs(rows - columns) > FARTHEST) {
    return FARTHEST + 1;
  }
  int costs[LONGEST_COMPARED + 1];
  for (int j = 0; j <= LONGEST_COMPARED; ++j) {
    costs[j] = j;
  }
  for (int i = 0, least = 0; i < rows; ++i) {
    if (least > FARTHEST) {
      return least;
    }
    int diagonal = costs[0];
    least = costs[0] = i + 1;
    for (int j = 0; j < columns; ++j) {
      const int replaced = diagonal + (sxl_lower_case(a[i]) != sxl_lower_case(b[j]));
      const int skipped = 1 + (costs[j] < costs[j + 1] ? costs[j] : costs[j + 1]);
      diagonal = costs[j + 1];
      costs[j + 1] = replaced < skipped ? replaced : skipped;
      least = costs[j + 1] < least ? costs[j + 1] : least;
    }
  }
  return costs[columns];
}

struct sxl_near_names sxl_near_names_of(const char *wanted) {
  return (struct sxl_near_names){.wanted = wanted, .distance = strlen(wanted) > 3 ? FARTHEST : 1};
}

void sxl_consider_part(struct sxl_near_names *near, const char *name, size_t length) {
  if (length > LONGEST_COMPARED) {
    return;
  }
  const int away = distance(near->wanted, name, (int)length);
  if (away < near->distance) {
    *near = (struct sxl_near_names){.wanted = near->wanted, .distance = away};
  }
  bool is_new = away == near->distance && near->count < SXL_MOST_NEAR_NAMES;
  for (int i = 0; is_new && i < near->count; ++i) {
    is_new = near->lengths[i] != (int)length || strncmp(near->names[i], name, length) != 0;
  }
  if (is_new) {
    near->lengths[near->count] = (int)length;
    near->names[near->count++] = name;
  }
}

void sxl_consider_name(struct sxl_near_names *near, const char *name) {
  sxl_consider_part(near, name, strlen(name));
}

void sxl_suggest_names(const struct sxl_near_names *near, const char *article) {
  if (near->count == 0) {
    return;
  }
  sxl_error_append("; did you mean ");
  sxl_error_append(article);
  for (int i = 0; i < near->count; ++i) {
    sxl_error_append(i == 0 ? "'" : i + 1 < near->count ? "', '" : "' or '");
    char name[LONGEST_COMPARED + 1] = "";
    memcpy(name, near->names[i], (size_t)near->lengths[i]);
    sxl_error_append(name);
  }
  sxl_error_append("'?");
}
