/* A thin foil. Scattering follows Highland's formula as Lynch and Dahl revised it (NIM B58, 1991),
 * and the energy loss is Bethe's mean, without the density effect. */
#ifndef SXL_KERNELS_MAPS_FOIL_H
#define SXL_KERNELS_MAPS_FOIL_H

#include "kernels/state/secondaries.h"

enum {
  FOIL_LOSS_CODE,
  FOIL_MIN_X,
  FOIL_MAX_X,
  FOIL_MIN_Y,
  FOIL_MAX_Y,
  FOIL_RADIATION_LENGTHS,
  FOIL_LOSS, /* K Z / A times the areal density, in eV. */
  FOIL_EXCITATION,
  FOIL_INCOMING_CHARGE,
  FOIL_STATES /* For each: its charge, and the sum of the fractions so far. */
};

#define HIGHLAND_ENERGY 13.6e6

INLINE real charge_behind_foil(real charge, const struct call *call, real chance) {
  const op_pointer k = call->operands;
  const mask incoming = LESS(magnitude(charge - k[FOIL_INCOMING_CHARGE].number), 1e-6);
  real behind = charge;
  for (int state = call->count - 2; state >= FOIL_STATES; state -= 2) {
    behind = CHOOSE(incoming & LESS(chance, k[state + 1].number), k[state].number, behind);
  }
  return behind;
}

/* Returns the kick of ptau, and gives the rms of each angle. Both are 0 for a neutral particle. */
INLINE real cross_matter(const struct particle *p, const struct call *call, real charge,
                         real *angle) {
  const op_pointer k = call->operands;
  const real boost = p->now[FIELD_P0C] * p->momentum / call->mass0;
  const real gamma_squared = FMA(boost, boost, 1.0);
  const real beta_squared = boost * boost / gamma_squared;
  const real strength = charge * charge / beta_squared;
  const real unit = p->now[FIELD_P0C] * p->mass_ratio;

  const real thickness = larger(strength * k[FOIL_RADIATION_LENGTHS].number, SPLAT(0x1p-1000));
  *angle = HIGHLAND_ENERGY / (unit * p->momentum) * root(thickness) *
           larger(FMA(0.038, sxl_log(thickness), 1.0), SPLAT(0.0));

  const real recoil = ELECTRON_MASS / (p->mass_ratio * call->mass0);
  const real transfer = 2.0 * ELECTRON_MASS * boost * boost / k[FOIL_EXCITATION].number;
  const real softening = FMA(recoil, FMA(2.0, root(gamma_squared), recoil), 1.0);
  const real stopping = FMA(0.5, sxl_log(transfer * transfer / softening), -beta_squared);
  return -k[FOIL_LOSS].number * strength * larger(stopping, SPLAT(0.0)) / unit;
}

/* An ion keeps its speed as it sheds electrons, and so its momenta, which are over its mass. */
OUTLINE void emit_ions(const struct particle *p, const struct call *call, real charge,
                       real behind) {
  const real mass_ratio = FMA(charge - behind, ELECTRON_MASS / call->mass0, p->mass_ratio);
  for (int lane = 0; lane < SXL_LANES; ++lane) {
    if (lane_of(magnitude(charge - behind), lane) > 0.0) {
      struct secondary child = {
          {0}, lane_of(mass_ratio, lane), lane_of(behind / call->q0 + 0.0, lane), 0};
      for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
        child.coordinates[field] = lane_of(p->now[field], lane);
      }
      const struct parent parent = {call->batch, call->way, lane,
                                    place_of_loss_code(call->operands[FOIL_LOSS_CODE].number)};
      emit_secondary(parent, 0, &child);
    }
  }
}

INLINE void map_foil(struct particle *p, const struct call *call) {
  const op_pointer k = call->operands;
  const mask hit =
      LESS(k[FOIL_MIN_X].number, p->now[FIELD_X]) & LESS(p->now[FIELD_X], k[FOIL_MAX_X].number) &
      LESS(k[FOIL_MIN_Y].number, p->now[FIELD_Y]) & LESS(p->now[FIELD_Y], k[FOIL_MAX_Y].number);
  if (!ANY_LANE(hit)) {
    return;
  }
  const int64_t turn = (int64_t)call->turn;
  const int64_t place = place_of_loss_code(k[FOIL_LOSS_CODE].number);
  const real charge = p->charge_ratio * call->q0;
  const real behind =
      CHOOSE(hit,
             charge_behind_foil(charge, call,
                                uniform(random_block(*call->random_key, turn, place, 0).low)),
             charge);

  real angle;
  const real loss = cross_matter(p, call, behind, &angle);
  const mask touched = hit & LESS(0.0, magnitude(behind));
  const struct pair normal = gaussian_pair(random_block(*call->random_key, turn, place, 1));
  const real u = FMA(angle, normal.first, p->now[FIELD_PX] * p->inverse_momentum);
  const real v = FMA(angle, normal.second, p->now[FIELD_PY] * p->inverse_momentum);
  const real delta = p->now[FIELD_DELTA];
  add_ptau(p, call->batch->frozen & FROZEN_DELTA ? SPLAT(0.0) : loss);
  p->now[FIELD_PX] = CHOOSE(touched, u * p->momentum, p->now[FIELD_PX]);
  p->now[FIELD_PY] = CHOOSE(touched, v * p->momentum, p->now[FIELD_PY]);
  p->now[FIELD_DELTA] = CHOOSE(touched, p->now[FIELD_DELTA], delta);
  derive_energy(p);

  const mask changed = LESS(0.0, magnitude(charge - behind));
  finish_or_suspend(call->batch, call->loss_code, changed, k[FOIL_LOSS_CODE].number,
                    CAUSE_STRIPPED);
  if (call->batch->emitting) {
    emit_ions(p, call, charge, behind);
  }
}

#endif
