/* The radiating kicks of a straight magnet, for a particle that loses little, with no division.
 *
 * With t = u^2 + v^2, a kick takes this fraction of the momentum:
 *
 *   f = rate length (1 + t / 2) (|B|^2 - (bx u + by v)^2 / (1 + t))
 *
 * The rate is proportional to the momentum but for 1 / gamma^2 of it. So a kick adds the same to
 * 1 / momentum whatever has been lost before, and the body multiplies it by 1 + rate exposure. The
 * exposure is the sum of f (1 + f) / rate, with the rate of the entrance. */
#ifndef SXL_KERNELS_MAPS_AT_WEAK_RADIATION_H
#define SXL_KERNELS_MAPS_AT_WEAK_RADIATION_H

#include "kernels/maps/at_radiating_kicks.h"

/* A particle's factors for the kicks of one length. */
struct weak_kick {
  real second_order;            /* rate length^2 */
  real strength, strength_gain; /* The kick is (strength + strength_gain exposure) B. */
};

INLINE void radiate_weakly(struct ray *r, real *exposure, const struct weak_kick *kick, real bx,
                           real by, scalar length) {
  const real slopes = FMA(r->u, r->u, r->v * r->v);
  const real square = FMA(bx, bx, by * by);
  const real along = FMA(bx, r->u, by * r->v);
  const real across = FMA(FMA(slopes, along, -along), along, square);
  const real path = FMA(kick->second_order, square, FMA(0.5 * length, slopes, length));
  *exposure = FMA(path, across, *exposure);
  const real strength = FMA(kick->strength_gain, *exposure, kick->strength);
  r->u = FMA(-strength, by, r->u);
  r->v = FMA(strength, bx, r->v);
}

/* Estimates what the weak form has left out of the loss, as a fraction of the momentum: the terms
 * in f t^3, f^2 t and f^3, and the part of the rate that does not follow the momentum. The last is
 * 1 / gamma^2 of it, and also bounds what the lag leaves out. */
INLINE real error_of_weak_form(const struct ray *entry, const struct ray *end, real loss,
                               real falling_loss, op_pointer k) {
  const real mean = (end->excess_path - entry->excess_path) * (1.0 / k[AT_RADIATING_LENGTH].number);
  const real slopes = FMA(entry->u, entry->u, FMA(entry->v, entry->v, magnitude(mean))) +
                      FMA(end->u, end->u, end->v * end->v);
  const real most = 0.5 * slopes;
  const real squares = 8.0 / k[AT_RADIATING_STEPS].number * loss * loss; /* The sum of f^2. */
  return FMA(loss * most, most * most, FMA(2.0, falling_loss, squares) * (most + loss));
}

/* `scale` is a factor that the field lacks. An upright quadrupole's field is its gradient times the
 * position, so it needs no polynomial. */
INLINE void cross_weakly(const struct batch *batch, op_pointer op, int is_quadrupole, scalar scale,
                         struct radiated *exits, real *errors) {
  const op_pointer k = op + 3;
  struct ray rays[SXL_WAYS];
  struct weak_kick weak_kicks[2][SXL_WAYS];
  real rates[SXL_WAYS];
  real falling_rates[SXL_WAYS];
  real exposures[SXL_WAYS];
  real integrals[SXL_WAYS]; /* Of the exposure along the body. */
  EACH_WAY (w) {
    const struct radiating entry = begin_radiating(batch, w, k[AT_RADIATING_ENERGY_FACTOR].number);
    falling_rates[w] = scale * scale * entry.falling * entry.inverse_momentum;
    rates[w] = FMA(scale * scale * entry.rising, entry.momentum, falling_rates[w]);
    rays[w] = batch->rays[w];
    exposures[w] = integrals[w] = SPLAT(0.0);
    UNROLLED for (int i = 0; i < 2; ++i) {
      const scalar length = k[AT_RADIATING_KICKS + i].number;
      const real strength = length * scale * rays[w].response;
      const struct weak_kick kick = {length * length * rates[w], strength, strength * rates[w]};
      weak_kicks[i][w] = kick;
    }
  }
  scalar gap = k[AT_RADIATING_DRIFTS].number;
  for (int64_t steps = (int64_t)k[AT_RADIATING_STEPS].number; steps > 0; --steps) {
    UNROLLED for (int stage = 0; stage < 3; ++stage) {
      struct complex_lanes field;
      drift(rays, gap);
      EACH_WAY (w) {
        integrals[w] = FMA(gap, exposures[w], integrals[w]);
        field.re[w] = rays[w].x;
        field.im[w] = rays[w].y;
      }
      if (!is_quadrupole) {
        multipole_field(rays, k + AT_RADIATING_TERMS, terms_of_body(op), 0, &field);
      }
      EACH_WAY (w) {
        radiate_weakly(&rays[w], &exposures[w], &weak_kicks[stage == 1][w], field.im[w],
                       field.re[w], k[AT_RADIATING_KICKS + (stage == 1)].number);
      }
      gap = gap_before((stage + 1) % 3, k);
    }
  }
  gap = k[AT_RADIATING_DRIFTS].number;
  drift(rays, gap);
  EACH_WAY (w) {
    const struct particle *p = &batch->particles[w];
    const real growth = rates[w] * exposures[w];
    const real loss = growth * FMA(growth, growth - 1.0, 1.0);
    /* The lag is summed by parts. */
    const real path = FMA(0.5, rays[w].excess_path, op[1].number);
    const real ahead = rates[w] * FMA(gap, exposures[w], integrals[w]);
    const real lag = FMA(growth * (2.0 + growth), path, -2.0 * ahead);
    const struct radiated result = {rays[w], FMA(-loss, p->momentum, p->now[FIELD_DELTA]),
                                    lag * (p->inverse_momentum * p->inverse_momentum)};
    exits[w] = result;
    errors[w] = error_of_weak_form(&batch->rays[w], &rays[w], magnitude(growth),
                                   magnitude(falling_rates[w] * exposures[w]), k);
  }
}

/* The operands are tested, and not their number, since a driven magnet also has those that are 0.
 */
INLINE int is_upright_quadrupole(op_pointer op) {
  const op_pointer coefficients = op + 3 + AT_RADIATING_TERMS;
  const int count = 2 * terms_of_body(op);
  int others = count < 4;
  for (int i = 0; i < count; ++i) {
    others |= i != count - 4 && coefficients[i].number != 0.0;
  }
  return !others;
}

#endif
