/* Changes of the reference frame. One that changes nothing emits nothing. */
#ifndef SXL_COMPILE_FRAMES_H
#define SXL_COMPILE_FRAMES_H

#include "compile/emitter.h"
#include "maths.h"

void sxl_emit_shift(struct sxl_emitter *out, double dx, double dy);
void sxl_emit_roll(struct sxl_emitter *out, struct phasor angle);

#endif
