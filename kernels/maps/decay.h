/* Two-body decay in flight, isotropic in the parent's rest frame. */
#ifndef SXL_KERNELS_MAPS_DECAY_H
#define SXL_KERNELS_MAPS_DECAY_H

#include "kernels/state/secondaries.h"

enum {
  DECAY_LOSS_CODE,
  DECAY_MASS,
  DECAY_PROPER_LENGTHS, /* The element's length, over c times the lifetime. */
  DECAY_MOMENTUM,       /* Of either product, in the rest frame. */
  DECAY_FIRST_CHARGE,
  DECAY_MASSES, /* Of both products. */
  DECAY_OPERANDS = DECAY_MASSES + 2
};

/* This relative tolerance is loose enough for a mass typed to five digits. */
#define DECAY_MASS_TOLERANCE 1e-4

/* `boost` is the parent's beta gamma, and `rest` the product's momentum in the parent's rest
 * frame. */
OUTLINE void emit_product(const struct particle *p, const struct call *call, mask decayed,
                          const real *boost, const real *rest, int product) {
  const op_pointer k = call->operands;
  const double mass = (double)k[DECAY_MASSES + product].number;
  real along = SPLAT(0.0);
  real gamma_squared = SPLAT(1.0);
  for (int axis = 0; axis < 3; ++axis) {
    along = FMA(boost[axis], rest[axis], along);
    gamma_squared = FMA(boost[axis], boost[axis], gamma_squared);
  }
  const real rest_energy =
      root(FMA(k[DECAY_MOMENTUM].number, k[DECAY_MOMENTUM].number, mass * mass));
  const real push = along / (1.0 + root(gamma_squared)) + rest_energy;
  const real unit = p->now[FIELD_P0C] * (mass > 0.0 ? mass / call->mass0 : 1.0);
  real momenta[3];
  real square = SPLAT(0.0);
  for (int axis = 0; axis < 3; ++axis) {
    momenta[axis] = FMA(push, boost[axis], rest[axis]) / unit;
    square = FMA(momenta[axis], momenta[axis], square);
  }
  const real charge = p->charge_ratio * call->q0;
  const real first =
      CHOOSE(LESS(charge, 0.0), -k[DECAY_FIRST_CHARGE].number, k[DECAY_FIRST_CHARGE].number);
  const real charge_ratio = (product == 0 ? first : charge - first) / call->q0 + 0.0;
  const real delta = root(square) - 1.0;

  for (int lane = 0; lane < SXL_LANES; ++lane) {
    if (lane_of(CHOOSE(decayed, 1.0, 0.0), lane) != 0.0) {
      const struct secondary child = {{lane_of(p->now[FIELD_X], lane), lane_of(momenta[0], lane),
                                       lane_of(p->now[FIELD_Y], lane), lane_of(momenta[1], lane),
                                       lane_of(p->now[FIELD_ZETA], lane), lane_of(delta, lane)},
                                      mass / call->mass0,
                                      lane_of(charge_ratio, lane),
                                      !(lane_of(momenta[2], lane) > 0.0)};
      const struct parent parent = {call->batch, call->way, lane,
                                    place_of_loss_code(k[DECAY_LOSS_CODE].number)};
      emit_secondary(parent, product, &child);
    }
  }
}

INLINE void map_decay(struct particle *p, const struct call *call) {
  const op_pointer k = call->operands;
  const int64_t turn = (int64_t)call->turn;
  const int64_t place = place_of_loss_code(k[DECAY_LOSS_CODE].number);
  const real px = p->now[FIELD_PX];
  const real py = p->now[FIELD_PY];
  const real unit = p->now[FIELD_P0C] / call->mass0;
  const real boost[3] = {unit * px, unit * py,
                         unit * root(FMA(p->momentum, p->momentum, -FMA(px, px, py * py)))};
  const real survival = sxl_exp(-k[DECAY_PROPER_LENGTHS].number / boost[2]);
  const real mismatch = magnitude(FMA(p->mass_ratio, call->mass0, -k[DECAY_MASS].number));
  const mask decayed =
      LESS(survival, uniform(random_block(*call->random_key, turn, place, 0).low)) &
      LESS(mismatch, DECAY_MASS_TOLERANCE * k[DECAY_MASS].number);
  finish_or_suspend(call->batch, call->loss_code, decayed, k[DECAY_LOSS_CODE].number,
                    CAUSE_DECAYED);
  if (!call->batch->emitting) {
    return;
  }
  const struct block direction = random_block(*call->random_key, turn, place, 1);
  const real cosine = FMA(2.0, uniform(direction.low), -1.0);
  const real sine = root(FMA(-cosine, cosine, 1.0));
  const struct phasor azimuth = sxl_phasor_of_cycles(uniform(direction.high));
  for (int product = 0; product < 2; ++product) {
    const scalar momentum = (product == 0 ? 1.0 : -1.0) * k[DECAY_MOMENTUM].number;
    const real rest[3] = {momentum * sine * azimuth.cos, momentum * sine * azimuth.sin,
                          momentum * cosine};
    emit_product(p, call, decayed, boost, rest, product);
  }
}

#endif
