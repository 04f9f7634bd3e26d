/* The dispersion and the slip of a coasting beam, from a one-turn matrix. */
#ifndef SXL_OPTICS_COASTING_H
#define SXL_OPTICS_COASTING_H

#include "optics/matrix.h"

/* In 4-D, the periodic change of the orbit per unit of zeta or pzeta, given by its `field`. */
struct sxl_vector sxl_coasting_dispersion(const struct sxl_matrix *turn, enum sxl_field field);

/* The change of zeta in a turn on the dispersive orbit, per unit of pzeta. */
double sxl_coasting_slip(const struct sxl_matrix *turn);

#endif
