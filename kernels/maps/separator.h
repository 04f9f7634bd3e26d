/* A uniform electric field across the beam.
 *
 * Momenta are in units of p0, and energies in units of p0 c. The vector k is the field's integral
 * times the particle's charge, in the unit of energy. */
#ifndef SXL_KERNELS_MAPS_SEPARATOR_H
#define SXL_KERNELS_MAPS_SEPARATOR_H

#include "kernels/math/oscillator.h"
#include "kernels/state/particle.h"

enum { SEPARATOR_VOLTS_X, SEPARATOR_VOLTS_Y, SEPARATOR_LENGTH };

/* The flow of the Hamiltonian -(k . r) / beta, which is the thick map to first order in k. */
INLINE void separate_thin(struct particle *p, real kx, real ky, real work) {
  const real inverse_beta = p->slowness / p->beta0;
  const real cube = p->momentum * p->momentum * p->momentum;
  p->now[FIELD_PX] = FMA(kx, inverse_beta, p->now[FIELD_PX]);
  p->now[FIELD_PY] = FMA(ky, inverse_beta, p->now[FIELD_PY]);
  p->now[FIELD_ZETA] += work * p->inverse_gamma0_squared / (p->beta0 * cube);
}

/* The particle gains the energy k . r / length as it enters, and gives up the like as it leaves.
 * Inside, the forward momentum is constant. With a = k / forward and t = s / length,
 *
 *   dp/dt = a energy        d energy/dt = a . p,
 *
 * so the energy is a sum of hyperbolic functions of |a| t, and all else is an integral of it. */
INLINE void separate_thick(struct particle *p, real kx, real ky, real work, scalar length) {
  const real px = p->now[FIELD_PX];
  const real py = p->now[FIELD_PY];
  const real gain = work / length;
  const real outside = p->energy / p->beta0;
  const real energy = outside + gain;
  const real square = FMA(gain, outside + energy, p->momentum * p->momentum);
  const real forward = root(square - FMA(px, px, py * py));
  const real ax = kx / forward;
  const real ay = ky / forward;
  const real rise = FMA(ax, px, ay * py);
  const struct stumpff c = stumpff(-FMA(ax, ax, ay * ay));
  const real integral = FMA(energy, c.c1, rise * c.c2);
  const real second_integral = FMA(energy, c.c2, rise * c.c3);
  const real reach = length / forward;
  p->now[FIELD_X] = FMA(reach, FMA(ax, second_integral, px), p->now[FIELD_X]);
  p->now[FIELD_Y] = FMA(reach, FMA(ay, second_integral, py), p->now[FIELD_Y]);
  p->now[FIELD_PX] = FMA(ax, integral, px);
  p->now[FIELD_PY] = FMA(ay, integral, py);
  p->now[FIELD_ZETA] = FMA(reach, FMA(-p->beta0, integral, forward), p->now[FIELD_ZETA]);
}

INLINE void map_separator(struct particle *p, const struct call *call) {
  const op_pointer k = call->operands;
  const real response = call->q0 * p->chi / p->now[FIELD_P0C];
  const real kx = k[SEPARATOR_VOLTS_X].number * response;
  const real ky = k[SEPARATOR_VOLTS_Y].number * response;
  const real work = FMA(kx, p->now[FIELD_X], ky * p->now[FIELD_Y]);
  if (k[SEPARATOR_LENGTH].number == 0.0) {
    separate_thin(p, kx, ky, work);
  } else {
    separate_thick(p, kx, ky, work, k[SEPARATOR_LENGTH].number);
  }
}

#endif
