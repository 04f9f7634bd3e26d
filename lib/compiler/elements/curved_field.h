/* Multipoles in a curved frame, with the terms that Maxwell's equations add there. */
#ifndef SXL_COMPILER_ELEMENTS_CURVED_FIELD_H
#define SXL_COMPILER_ELEMENTS_CURVED_FIELD_H

#include "compiler/elements/kicks.h"

/* Emits the fraction `weight` of a kick. `strengths` give the field in the plane y = 0, and `h` is
 * the curvature of the frame. */
void sxl_emit_curved_field(struct sxl_emitter *out, const struct sxl_strengths *strengths, double h,
                           double weight);

#endif
