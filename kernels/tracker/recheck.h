/* Rechecks the particles that op_limit_margin() has flagged. The team goes through the segment once
 * more, element by element, and keeps only the loss codes. So a recheck changes no bit of a
 * survivor. */
#ifndef SXL_KERNELS_TRACKER_RECHECK_H
#define SXL_KERNELS_TRACKER_RECHECK_H

#include "kernels/maps/apertures.h"

/* The outcome of the fused step, which is saved during the recheck. */
struct fused_outcome {
  struct particle particles[SXL_WAYS];
  real loss_codes[SXL_WAYS];
  int32_t begin; /* The start of the segment, or SXL_NONE while none is being rechecked. */
};

INLINE int needs_recheck(const struct batch *batch) {
  mask flagged = EQUAL(batch->loss_codes[0], LOSS_CODE_RECHECK);
  EACH_WAY (w) {
    flagged = flagged | EQUAL(batch->loss_codes[w], LOSS_CODE_RECHECK);
  }
  return ANY_LANE(flagged);
}

/* Only the flagged lanes can get a loss code, so that no particle's fate depends on another
 * lane. */
OUTLINE void begin_recheck(struct batch *batch, struct fused_outcome *outcome) {
  for (int w = 0; w < SXL_WAYS; ++w) {
    struct particle *p = &batch->particles[w];
    outcome->particles[w] = *p;
    outcome->loss_codes[w] = batch->loss_codes[w];
    batch->loss_codes[w] =
        CHOOSE(EQUAL(batch->loss_codes[w], LOSS_CODE_RECHECK), (double)INFINITY, (double)NAN);
    for (int field = 0; field < SXL_COORDINATES; ++field) {
      p->now[field] = p->origin[field];
    }
    derive_reference(p, kinematic_mass(batch));
  }
}

OUTLINE void end_recheck(struct batch *batch, const struct fused_outcome *outcome) {
  for (int w = 0; w < SXL_WAYS; ++w) {
    batch->particles[w] = outcome->particles[w];
    batch->loss_codes[w] = CHOOSE(EQUAL(outcome->loss_codes[w], LOSS_CODE_RECHECK),
                                  batch->loss_codes[w], outcome->loss_codes[w]);
  }
}

#endif
