/* The optics along the line, in the form of Mais and Ripken (DESY M-82-05). */
#ifndef SXL_OPTICS_LATTICE_FUNCTIONS_H
#define SXL_OPTICS_LATTICE_FUNCTIONS_H

#include "base/table.h"
#include "optics/closed_orbit.h"

/* The totals over the whole line. */
struct sxl_ring_totals {
  double length;
  double tunes[SXL_PLANES]; /* Signed, with their integer parts. */
  double closest_approach;  /* The closest approach of qx and qy. */
};

/* Adds the columns that have a row for each place, and one for the end. */
int32_t sxl_add_lattice_functions(struct sxl_table_builder *table, const struct sxl_probes *probes,
                                  const struct sxl_closed_orbit *orbit,
                                  struct sxl_ring_totals *totals);

/* Replaces the third mode by the dispersion, and leaves zeta and pzeta unnormalised, as a coasting
 * beam needs. */
void sxl_remove_third_mode(struct sxl_matrix *normalizer);

#endif
