/* The beam that the magnets of an electron ring make by radiating, whether or not its model has
 * radiation. */
#ifndef SXL_OPTICS_NATURAL_BEAM_H
#define SXL_OPTICS_NATURAL_BEAM_H

#include "lattice/elements.h"

/* A flat ring's vertical emittance is only rounding, and is less than this fraction of the
 * horizontal. */
#define SXL_LEAST_COUPLING 1e-9

/* Each size is 0 if there is no equilibrium. */
struct sxl_natural_beam {
  double emittances[2]; /* Geometric, in x and y. */
  double sigma_delta;
};

/* Takes the beam from `twiss` if those optics have an equilibrium. The line must not be locked. */
int32_t sxl_find_natural_beam(const sxl_elements *line, const sxl_table *twiss,
                              struct sxl_natural_beam *beam);

#endif
