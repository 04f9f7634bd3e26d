/* The changes of frame into a displaced element and out of it. */
#ifndef SXL_COMPILER_ELEMENTS_MISALIGNMENT_H
#define SXL_COMPILER_ELEMENTS_MISALIGNMENT_H

#include "compiler/elements/frames.h"
#include "lattice/element.h"

struct sxl_misalignment {
  double shift[3];
  double yaw, pitch, roll; /* Of the element about its anchor, in this order. */
  double tilt;             /* Of the element and its bending plane. */
  double curvature;
  double before, after; /* The arcs from the entrance to the anchor, and from there to the exit. */
  bool moved;           /* Something besides the tilt is set. */
};

/* The element must be resolved, and if it is a slice, its parent must be valid. */
int32_t sxl_find_misalignment(const struct sxl_element *element, struct sxl_misalignment *found);

/* The misalignment that puts a thin element at one end of a displaced one, in a frame that is
 * further yawed by `yaw`, and then shifted by `dx`, within the bending plane. */
struct sxl_misalignment sxl_misalignment_at_end(const struct sxl_misalignment *whole,
                                                enum sxl_side side, double yaw, double dx);

void sxl_emit_misalignment(struct sxl_emitter *out, const struct sxl_misalignment *misalignment,
                           enum sxl_side side);

#endif
