/* Settles the doubts that op_limit_margin() raises. The team goes through the segment once more,
 * element by element, and keeps only the verdicts. So a recheck changes no bit of a survivor. */
#ifndef SXL_KERNELS_TRACKER_RECHECK_H
#define SXL_KERNELS_TRACKER_RECHECK_H

#include "kernels/maps/apertures.h"

/* The outcome of the fused step, which is put aside during the recheck. */
struct fused_outcome {
  struct particle particles[SXL_WAYS];
  real verdicts[SXL_WAYS];
  int32_t begin; /* The start of the segment, or SXL_NONE while none is being rechecked. */
};

INLINE int has_doubts(const struct bunch *bunch) {
  mask doubted = EQUAL(bunch->verdicts[0], VERDICT_IN_DOUBT);
  EACH_WAY (w) {
    doubted = doubted | EQUAL(bunch->verdicts[w], VERDICT_IN_DOUBT);
  }
  return ANY_LANE(doubted);
}

/* Only the lanes in doubt can get a verdict, so that no fate depends on a neighbour. */
OUTLINE void begin_recheck(struct bunch *bunch, struct fused_outcome *outcome) {
  for (int w = 0; w < SXL_WAYS; ++w) {
    struct particle *p = &bunch->particles[w];
    outcome->particles[w] = *p;
    outcome->verdicts[w] = bunch->verdicts[w];
    bunch->verdicts[w] =
        CHOOSE(EQUAL(bunch->verdicts[w], VERDICT_IN_DOUBT), (double)INFINITY, (double)NAN);
    for (int field = 0; field < SXL_COORDINATES; ++field) {
      p->now[field] = p->origin[field];
    }
    derive_reference(p, kinematic_mass(bunch));
  }
}

OUTLINE void end_recheck(struct bunch *bunch, const struct fused_outcome *outcome) {
  for (int w = 0; w < SXL_WAYS; ++w) {
    bunch->particles[w] = outcome->particles[w];
    bunch->verdicts[w] = CHOOSE(EQUAL(outcome->verdicts[w], VERDICT_IN_DOUBT), bunch->verdicts[w],
                                outcome->verdicts[w]);
  }
}

#endif
