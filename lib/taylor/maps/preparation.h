/* What the expansion of a line starts from: its code, the orbit, and how it follows the knobs. */
#ifndef SXL_TAYLOR_MAPS_PREPARATION_H
#define SXL_TAYLOR_MAPS_PREPARATION_H

#include "optics/solution.h"
#include "taylor/expansion/expander.h"
#include "taylor/maps/map.h"

/* It starts zeroed. */
struct sxl_preparation {
  struct sxl_solution solution; /* It has the compiled line, the passage and the orbit's start. */
  struct sxl_variations variations;
  double knob_shifts[SXL_MOST_MAP_KNOBS]; /* See sxl_expand_variations(). */
};

/* Refuses, by name, an element of the range that has no Taylor map. The variations have the order
 * of `monomials`, whose variables are the knobs. The caller sets the default arithmetic, and frees
 * `preparation` even after a failure. */
int32_t sxl_prepare_expansion(const struct sxl_optics_order *order,
                              struct sxl_parameter_array parameters,
                              const struct sxl_monomials *monomials,
                              struct sxl_preparation *preparation);
void sxl_preparation_free(struct sxl_preparation *preparation);

#endif
