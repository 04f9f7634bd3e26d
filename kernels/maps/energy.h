/* Changes of a particle's energy, and of the reference's, that need no RF. */
#ifndef SXL_KERNELS_MAPS_ENERGY_H
#define SXL_KERNELS_MAPS_ENERGY_H

#include "kernels/state/particle.h"

/* The operand is the gain in energy, in eV. */
INLINE void map_energy_kick(struct particle *p, const struct call *call) {
  add_ptau(p, call->operands[0].number / (energy_unit(p, call->batch) * p->mass_ratio));
}

enum { REFERENCE_FACTOR, REFERENCE_P0C, REFERENCE_ENERGY_GAIN, REFERENCE_WORDS };

/* Changes the reference momentum: p0c -> FACTOR p0c + P0C. If ENERGY_GAIN is not 0, the reference
 * energy grows by that amount instead, and position and momentum share the adiabatic damping, as
 * they do over many betatron periods. The particle keeps its momentum and its time of arrival. */
INLINE void map_reference(struct particle *p, const struct call *call) {
  const op_pointer k = call->operands;
  const real old_p0c = p->now[FIELD_P0C];
  const real old_beta0 = p->beta0;
  const scalar gain = k[REFERENCE_ENERGY_GAIN].number;
  real p0c = FMA(k[REFERENCE_FACTOR].number, old_p0c, k[REFERENCE_P0C].number);
  if (gain != 0.0) {
    p0c = root(FMA(gain, FMA(2.0, old_p0c / old_beta0, gain), old_p0c * old_p0c));
  }
  p0c = CHOOSE(LESS(0.0, p0c), p0c, (double)NAN);
  const real ratio = old_p0c / p0c;
  const real damping = gain != 0.0 ? root(ratio) : ratio;
  p->now[FIELD_PX] *= damping;
  p->now[FIELD_PY] *= damping;
  if (gain != 0.0) {
    p->now[FIELD_X] *= damping;
    p->now[FIELD_Y] *= damping;
  }
  p->now[FIELD_DELTA] = FMA(p->now[FIELD_DELTA], ratio, (old_p0c - p0c) / p0c);
  p->now[FIELD_P0C] = p0c;
  derive_reference(p, kinematic_mass(call->batch));
  p->now[FIELD_ZETA] *= p->beta0 / old_beta0;
}

/* The operand is a distance that is added to zeta. */
INLINE void map_advance(struct particle *p, const struct call *call) {
  p->now[FIELD_ZETA] += call->operands[0].number;
}

#endif
