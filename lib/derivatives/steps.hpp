/* What begins and ends a step, on either kind of `real`. */
#ifndef SXL_DERIVATIVES_STEPS_HPP
#define SXL_DERIVATIVES_STEPS_HPP

#include "derivatives/gaussian.hpp"
#include "derivatives/users.hpp"

INLINE void apply_conditions(struct batch *batch, const struct sxl_conditions *conditions) {
  batch->mass0 = conditions->mass0;
  batch->q0 = conditions->q0;
  batch->turn = conditions->turn;
  batch->frozen = conditions->frozen;
  batch->coasting = conditions->coasting;
  batch->speed_of_light = conditions->speed_of_light;
  batch->emitting = 0;
  batch->tables = conditions->tables;
  batch->functions = conditions->functions;
}

/* The particle has its coordinates already. It is of the reference's species. */
INLINE void begin_batch(struct batch *batch, const struct sxl_conditions *conditions) {
  apply_conditions(batch, conditions);
  batch->random_key[0].key = spread_bits((int64_t)conditions->random_key[0]);
  batch->random_key[0].offset = spread_bits((int64_t)conditions->random_key[1]);
  struct particle *p = &batch->particles[0];
  p->chi = p->mass_ratio = p->charge_ratio = 1.0;
  derive_reference(p, kinematic_mass(batch));
}

OPERATOR void begin_step(struct batch *batch) {
  batch->loss_codes[0] = (double)INFINITY;
  resume(&batch->rays[0], &batch->particles[0]);
}

INLINE int outcome_of(const struct batch *batch) {
  const struct particle *p = &batch->particles[0];
  const double loss_code = first_lane(batch->loss_codes[0]);
  if (loss_code < LOSS_CODE_RECHECK) {
    return -(int)((int64_t)loss_code % SXL_CAUSES);
  }
  double unsound = 0.0 * first_lane(p->momentum);
  for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    unsound += 0.0 * first_lane(p->now[field]);
  }
  if (unsound != 0.0) {
    return -CAUSE_UNPHYSICAL;
  }
  return loss_code == LOSS_CODE_RECHECK ? STEP_NEAR_LIMIT : STEP_PASSED;
}

#endif
