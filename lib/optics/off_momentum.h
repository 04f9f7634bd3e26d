/* How the closed orbit and the tunes change with momentum. */
#ifndef SXL_OPTICS_OFF_MOMENTUM_H
#define SXL_OPTICS_OFF_MOMENTUM_H

#include "optics/work.h"

/* d zeta / d pzeta over one turn, on the orbit that is periodic in all else. */
double sxl_slip_of(const struct sxl_matrix *turn, int planes);

/* Adds the chromaticities and the chromatic functions of a periodic solution. */
int32_t sxl_add_chromaticity(const struct sxl_optics_work *work);

#endif
