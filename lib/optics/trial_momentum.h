/* A private line at another momentum, with the same orbit and optics. */
#ifndef SXL_OPTICS_TRIAL_MOMENTUM_H
#define SXL_OPTICS_TRIAL_MOMENTUM_H

#include "lattice/elements.h"

/* Multiplies the momentum of a private line, and changes each strength that is not normalised so
 * that the reference particle keeps its kick. Accelerating voltages stay as they are. */
int32_t sxl_scale_momentum(sxl_elements *line, double factor);

#endif
