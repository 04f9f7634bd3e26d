/* Names that differ by their case, or by a slip of typing. */
#ifndef SXL_BASE_NEAR_NAMES_H
#define SXL_BASE_NEAR_NAMES_H

#include <stdbool.h>
#include <stddef.h>

char sxl_lower_case(char letter);

/* Whether `text` is the first `length` letters of `word`, in either case. */
bool sxl_is_same_word(const char *text, const char *word, size_t length);

enum { SXL_MOST_NEAR_NAMES = 4 };

/* The names that are nearest to the wanted one so far. They must last until they are suggested. */
struct sxl_near_names {
  const char *wanted;
  const char *names[SXL_MOST_NEAR_NAMES];
  int lengths[SXL_MOST_NEAR_NAMES];
  int count, distance;
};

struct sxl_near_names sxl_near_names_of(const char *wanted);
void sxl_consider_name(struct sxl_near_names *near, const char *name);

/* Considers the first `length` letters of a name. */
void sxl_consider_part(struct sxl_near_names *near, const char *name, size_t length);

/* Appends "; did you mean 'NAME'?" to this thread's error message, if any name is near. `article`
 * comes before the first name. */
void sxl_suggest_names(const struct sxl_near_names *near, const char *article);

#endif
