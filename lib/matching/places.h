/* Finds the rows of a table that the text after an @ stands for. */
#ifndef SXL_MATCHING_PLACES_H
#define SXL_MATCHING_PLACES_H

#include "base/error.h"

#include <stdbool.h>

struct sxl_row_names {
  const char **names;
  int64_t count;
};

struct sxl_row_list {
  int64_t *items; /* The caller gives room for every row. */
  int64_t count;
  bool is_range; /* The rows are those of FIRST/LAST, which may run across the end. */
};

int32_t sxl_find_rows(struct sxl_row_names table, const char *place, struct sxl_row_list *rows);

#endif
