/* The drifts and kicks of the Accelerator Toolbox's usual magnets, with the mean loss at each
 * kick. Each field is found once, for both the loss and the kick. */
#ifndef SXL_KERNELS_MAPS_AT_RADIATING_KICKS_H
#define SXL_KERNELS_MAPS_AT_RADIATING_KICKS_H

#include "kernels/maps/synchrotron.h"

/* The operands after those of SETTLE, which reach to the exit. They are followed by coefficients as
 * in a multipole, for each metre. One step is its drifts and kicks in the order 0, 0, 1, 1, 1, 0,
 * 0. */
enum {
  AT_RADIATING_LENGTH,
  AT_RADIATING_STEPS,
  AT_RADIATING_DRIFTS,
  AT_RADIATING_KICKS = AT_RADIATING_DRIFTS + 2,
  AT_RADIATING_CURVATURE = AT_RADIATING_KICKS + 2,
  AT_RADIATING_WEAK_FOCUSING,
  AT_RADIATING_ENERGY_FACTOR,
  AT_RADIATING_TERMS
};

/* The quantities that change with a particle's energy along the body. */
struct radiating {
  real delta, momentum, inverse_momentum;
  real rising, falling; /* power response^2 momentum = rising momentum^2 + falling */
  real lag;             /* The sum of each change of 1 / momentum^2 times the path before it. */
};

INLINE struct radiating begin_radiating(const struct batch *batch, int way, scalar factor) {
  const struct particle *p = &batch->particles[way];
  const real beta_gamma = factor / radiating_mass(batch->mass0) * p->now[FIELD_P0C];
  const double share = batch->frozen ? 0.0 : 2.0 / 3.0; /* In 4-D nothing radiates. */
  const real falling =
      share * classical_radius(p, batch->mass0, batch->q0) * beta_gamma * (p->chi * p->chi);
  const struct radiating state = {p->now[FIELD_DELTA],
                                  p->momentum,
                                  p->inverse_momentum,
                                  falling * (beta_gamma * beta_gamma),
                                  falling,
                                  SPLAT(0.0)};
  return state;
}

/* The reference has gone the distance `gone` since the ray was settled. */
INLINE void radiate_and_kick(struct ray *r, struct radiating *s, real chi, real bx, real by,
                             scalar length, scalar gone, op_pointer k) {
  const scalar h = k[AT_RADIATING_CURVATURE].number;
  const real stretch = FMA(h, r->x, 1.0);
  const real slopes = FMA(r->u, r->u, r->v * r->v);
  const real along = FMA(bx, r->u, by * r->v);
  const real across = FMA(bx, bx, by * by) - along * along / FMA(stretch, stretch, slopes);
  const real path = length * FMA(0.5, slopes, stretch);
  const real momentum = s->momentum;
  const real inverse = s->inverse_momentum;
  const real power = FMA(s->rising, momentum * momentum, s->falling);
  s->delta = FMA(-(power * path), across, s->delta);
  s->momentum = CHOOSE(LESS(-1.0, s->delta), 1.0 + s->delta, (double)NAN);
  s->inverse_momentum = 1.0 / s->momentum;
  s->lag = FMA(s->inverse_momentum - inverse,
               (s->inverse_momentum + inverse) * FMA(0.5, r->excess_path, gone), s->lag);

  /* The frame turns under the momentum that the particle had before. */
  const real field = FMA(k[AT_RADIATING_WEAK_FOCUSING].number, r->x, by);
  const real weight = length * s->inverse_momentum;
  r->u = FMA(weight, FMA(-chi, field, h * momentum), r->u);
  r->v = FMA(weight, chi * bx, r->v);
  r->excess_path = FMA(2.0 * h * length, r->x, r->excess_path);
}

/* A particle at the exit of the body. */
struct radiated {
  struct ray ray;
  real delta, lag;
};

INLINE int terms_of_body(op_pointer op) {
  return (op->op.count - AT_RADIATING_TERMS) / 2;
}

/* The drift between two kicks. Before a step's first kick, it begins in the step before. */
INLINE scalar gap_before(int stage, op_pointer k) {
  return stage > 0 ? k[AT_RADIATING_DRIFTS + 1].number : 2.0 * k[AT_RADIATING_DRIFTS].number;
}

/* Holds for any field, loss and slope. */
OUTLINE void cross_radiating_body(const struct batch *batch, op_pointer op,
                                  struct radiated *exits) {
  const op_pointer k = op + 3;
  struct ray rays[SXL_WAYS];
  struct radiating states[SXL_WAYS];
  EACH_WAY (w) {
    rays[w] = batch->rays[w];
    states[w] = begin_radiating(batch, w, k[AT_RADIATING_ENERGY_FACTOR].number);
  }
  scalar gone = op[1].number - k[AT_RADIATING_LENGTH].number;
  scalar gap = k[AT_RADIATING_DRIFTS].number;
  int stage = 0;
  for (int64_t kicks = 3 * (int64_t)k[AT_RADIATING_STEPS].number; kicks > 0; --kicks) {
    const scalar length = k[AT_RADIATING_KICKS + (stage == 1)].number;
    struct complex_lanes field;
    drift(rays, gap);
    gone += gap;
    multipole_field(rays, k + AT_RADIATING_TERMS, terms_of_body(op), 0, &field);
    EACH_WAY (w) {
      radiate_and_kick(&rays[w], &states[w], batch->particles[w].chi, field.im[w], field.re[w],
                       length, gone, k);
    }
    stage = stage < 2 ? stage + 1 : 0;
    gap = gap_before(stage, k);
  }
  drift(rays, k[AT_RADIATING_DRIFTS].number);
  EACH_WAY (w) {
    const struct radiated result = {rays[w], states[w].delta, states[w].lag};
    exits[w] = result;
  }
}

#endif
