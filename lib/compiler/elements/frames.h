/* Changes of the reference frame. A change by 0 emits no op. */
#ifndef SXL_COMPILER_ELEMENTS_FRAMES_H
#define SXL_COMPILER_ELEMENTS_FRAMES_H

#include "compiler/ops/emitter.h"
#include "kernels/math/maths.h"

void sxl_emit_shift(struct sxl_emitter *out, double dx, double dy);

/* Moves the frame along s. The particle flies to the new plane; the reference takes no time. */
void sxl_emit_advance(struct sxl_emitter *out, double ds);

/* A positive angle turns the frame so that px grows, that py grows, or from x towards y. */
void sxl_emit_horizontal_turn(struct sxl_emitter *out, struct phasor angle);
void sxl_emit_vertical_turn(struct sxl_emitter *out, struct phasor angle);
void sxl_emit_roll(struct sxl_emitter *out, struct phasor angle);

static inline struct phasor sxl_reversed(struct phasor angle) {
  return (struct phasor){angle.cos, -angle.sin};
}

/* The end of an arc of the reference orbit, seen from its start. */
struct sxl_arc {
  struct phasor angle;
  double advance, sagitta;
};

struct sxl_arc sxl_arc_of(double length, double curvature);

#endif
