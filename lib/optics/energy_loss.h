/* The energy that a ring radiates in a turn, estimated from the fields on its reference orbit. */
#ifndef SXL_OPTICS_ENERGY_LOSS_H
#define SXL_OPTICS_ENERGY_LOSS_H

#include "lattice/elements.h"

/* A reference particle that is lighter than this, in eV, is an electron or a positron. */
#define SXL_HEAVIEST_ELECTRON 1e6

/* The fraction of its energy that the reference particle would radiate in a turn. */
double sxl_relative_loss(const sxl_elements *line);

/* Makes a private line static, clears its tapers, and multiplies its momentum by `*scale`. The
 * scale is chosen so that the loss is too small to need tapering, and large enough to show above
 * rounding. If nothing bends, the scale is 0 and the momentum stays. */
int32_t sxl_scale_to_small_loss(sxl_elements *line, double *scale);

#endif
