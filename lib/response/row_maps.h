/* The maps from the start of a solution to some of its rows, to the first order in the knobs, about
 * the orbit that the knobs give. */
#ifndef SXL_RESPONSE_ROW_MAPS_H
#define SXL_RESPONSE_ROW_MAPS_H

#include "optics/solution.h"
#include "taylor/expansion/expander.h"

/* zeta is the last variable, so that maps which need not depend on it can leave it out. */
static inline int sxl_variable_of(int field) {
  return field == FIELD_ZETA ? FIELD_DELTA : field == FIELD_DELTA ? FIELD_ZETA : field;
}

struct sxl_row_maps {
  /* Its first knobs are the caller's. The others move the start, and their terms end as 0. */
  struct sxl_algebra algebra;
  int64_t *index_of_row; /* SXL_NONE for a row that is not kept. */
  int64_t count;
  struct sxl_series *series; /* x, px, y, py, zeta and pzeta, for each row that is kept. */
  double *beta0;
};

/* The row at which the optics are fixed: the last of a ring, which equals its first, or that of the
 * initial values of an open line. */
static inline int64_t sxl_fixed_row(const struct sxl_solution *solution) {
  return solution->is_open ? solution->initial_row : solution->passage.count;
}

/* Keeps the rows that `is_wanted` marks, the first, and the fixed one. `orders` counts the caller's
 * knobs. `maps` is to be freed even after a failure. */
int32_t sxl_row_maps_find(struct sxl_row_maps *maps, const struct sxl_solution *solution,
                          struct sxl_orders orders, const struct sxl_variations *variations,
                          const bool *is_wanted);
void sxl_row_maps_free(struct sxl_row_maps *maps);

static inline struct sxl_series *sxl_map_to(const struct sxl_row_maps *maps, int64_t row) {
  return maps->series + maps->index_of_row[row] * SXL_PHASE_SPACE;
}

static inline double sxl_beta0_at(const struct sxl_row_maps *maps, int64_t row) {
  return maps->beta0[maps->index_of_row[row]];
}

#endif
