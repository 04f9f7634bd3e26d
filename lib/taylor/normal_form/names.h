/* The names of a normal form's results; docs/reference/normal-form.md lists them. */
#ifndef SXL_TAYLOR_NORMAL_FORM_NAMES_H
#define SXL_TAYLOR_NORMAL_FORM_NAMES_H

#include "taylor/normal_form/results.h"

struct sxl_name_array {
  int64_t count;
  const char *const *items;
};

/* Whether the text names a result. The plain tunes are no such names. */
bool sxl_parse_result(const char *name, struct sxl_result *result);

struct sxl_result_name {
  char text[SXL_MOST_SERIES_ORDER + 32];
};

/* Names the derivative of a tune, or the coefficient of a slip with no action. */
struct sxl_result_name sxl_name_result(const struct sxl_result *result);

#endif
