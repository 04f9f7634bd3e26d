/* The body of the Accelerator Toolbox's usual magnets, with the mean loss at each kick.
 *
 * The op has the same map as separate drifts, losses and kicks, to rounding. But the ray is settled
 * only at the exit. */
#ifndef SXL_KERNELS_MAPS_AT_RADIATION_H
#define SXL_KERNELS_MAPS_AT_RADIATION_H

#include "kernels/maps/at_weak_radiation.h"

/* A quarter of the rounding of 1 + delta. */
#define NEGLIGIBLE_LOSS 0x1p-55

#define FULL_WHERE_STRONG(member) \
  weak->member = CHOOSE(strong, full->member, SERIES_OF(weak->member, full->member))

INLINE void replace_strong(mask strong, const struct radiated *full, struct radiated *weak) {
  FULL_WHERE_STRONG(ray.x);
  FULL_WHERE_STRONG(ray.u);
  FULL_WHERE_STRONG(ray.y);
  FULL_WHERE_STRONG(ray.v);
  FULL_WHERE_STRONG(ray.excess_path);
  FULL_WHERE_STRONG(delta);
  FULL_WHERE_STRONG(lag);
}

/* Each particle takes the weak form or not by its own error, so none depends on its neighbours. */
INLINE void cross_straight_body(const struct batch *batch, op_pointer op, struct radiated *exits) {
  real errors[SXL_WAYS];
  if (is_upright_quadrupole(op)) {
    cross_weakly(batch, op, 1, op[3 + op->op.count - 4].number, exits, errors);
  } else {
    cross_weakly(batch, op, 0, 1.0, exits, errors);
  }
  mask some_strong = LESS(NEGLIGIBLE_LOSS, errors[0]);
  EACH_WAY (w) {
    some_strong |= LESS(NEGLIGIBLE_LOSS, errors[w]);
  }
#ifdef SXL_TAPES
  some_strong = 1; /* A tape must hold to any order. */
#endif
  if (ANY_LANE(some_strong)) {
    struct radiated full[SXL_WAYS];
    cross_radiating_body(batch, op, full);
    EACH_WAY (w) {
      replace_strong(LESS(NEGLIGIBLE_LOSS, errors[w]), &full[w], &exits[w]);
    }
  }
}

/* Settling gives the whole path the last slip, and the lag makes up for the earlier ones. The lag
 * takes the slip as linear in 1 / momentum^2, which is out by (loss / gamma^2)^2 / 2 of the
 * path. */
INLINE void end_radiating(struct batch *batch, int way, real delta, real lag, op_pointer op) {
  struct ray *r = &batch->rays[way];
  struct particle *p = &batch->particles[way];
  if (batch->frozen) {
    restart(r, p, op + 1, batch->frozen);
    return;
  }
  p->now[FIELD_DELTA] = delta;
  derive_energy(p);
  settle(r, p, op + 1, 0);
  p->now[FIELD_ZETA] = FMA(0.5 * p->inverse_gamma0_squared / p->slowness, lag, p->now[FIELD_ZETA]);
  r->response = p->chi * p->inverse_momentum;
  keep_slopes(r, p);
}

/* The operands of SETTLE, and `count` of those above. */
OUTLINE void op_at_radiating_body(struct batch *batch, op_pointer op) {
  const op_pointer k = op + 3;
  struct radiated exits[SXL_WAYS];
  if (k[AT_RADIATING_CURVATURE].number != 0.0) {
    cross_radiating_body(batch, op, exits);
  } else {
    cross_straight_body(batch, op, exits);
  }
  EACH_WAY (w) {
    batch->rays[w] = exits[w].ray;
    end_radiating(batch, w, exits[w].delta, exits[w].lag, op);
  }
}

#endif
