/* Named numeric options, as controllers, lines and jobs have them. */
#ifndef SXL_BASE_OPTIONS_H
#define SXL_BASE_OPTIONS_H

#include "base/error.h"

#include <stdbool.h>

struct sxl_option {
  const char *name; /* NULL ends a list. */
  double initial, minimum, maximum;
  bool whole;
};

/* A macro, since some objects' values are atomic. */
#define SXL_RESET_OPTIONS(values, list) \
  for (int option = 0; (list)[option].name != NULL; ++option) \
  (values)[option] = (list)[option].initial

int32_t sxl_option_find(const struct sxl_option *options, const char *name, int *index);

/* Checks a value against a range, for a message that begins with `name`. */
int32_t sxl_check_range(const char *name, double value, double minimum, double maximum, bool whole);

/* Finds an option and checks a value for it. */
int32_t sxl_option_accept(const struct sxl_option *options, const char *name, double value,
                          int *index);

#endif
