/* Regular expressions that match whole names, in either case. A match takes a time proportional to
 * the length of the name times that of the pattern, which regexec() does not promise. */
#ifndef SXL_BASE_PATTERN_H
#define SXL_BASE_PATTERN_H

#include "base/error.h"

#include <stdbool.h>

struct sxl_pattern {
  struct sxl_pattern_state *states;
  int64_t count, capacity;
  int64_t *work; /* Two lists of states, a stack, and the step at which each state was listed. */
  int64_t step;
};

/* `pattern` must be zeroed, and is to be freed even after a failure. */
int32_t sxl_pattern_compile(struct sxl_pattern *pattern, const char *text);

bool sxl_pattern_matches(struct sxl_pattern *pattern, const char *name, int64_t length);

void sxl_pattern_free(struct sxl_pattern *pattern);

#endif
