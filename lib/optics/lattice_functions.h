/* The optics along the line, in the form of Mais and Ripken (DESY M-82-05). */
#ifndef SXL_OPTICS_LATTICE_FUNCTIONS_H
#define SXL_OPTICS_LATTICE_FUNCTIONS_H

#include "base/table.h"
#include "optics/closed_orbit.h"

/* What a walk along the whole line adds up to. */
struct sxl_ring_totals {
  double length;
  double tunes[SXL_PLANES]; /* Signed, with their integer parts. */
  double closest_approach;  /* Of the transverse tunes. */
};

/* Adds the columns that have a row for each place, and one for the end. */
int32_t sxl_add_lattice_functions(struct sxl_table_builder *table, const struct sxl_probes *probes,
                                  const struct sxl_closed_orbit *orbit,
                                  struct sxl_ring_totals *totals);

/* A coasting beam has no third mode: zeta and pzeta stand for themselves. */
void sxl_remove_third_mode(struct sxl_matrix *normalizer);

#endif
