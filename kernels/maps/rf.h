/* The thin radio-frequency kick: an accelerating voltage and oscillating multipoles. */
#ifndef SXL_KERNELS_MAPS_RF_H
#define SXL_KERNELS_MAPS_RF_H

#include "kernels/math/maths.h"
#include "kernels/state/particle.h"

INLINE real fraction_of(real cycles) {
  return cycles - nearest(cycles);
}

/* See stream.h. Terms run from the highest order n down, and each holds knl / n! and ksl / n! times
 * the cosines of their phases, the same times the sines, and 1 / (n + 1). Splitting off the fixed
 * phases leaves one sine and cosine for the whole element. The energy kick of the multipoles is the
 * one that Panofsky and Wenzel's theorem asks for. */
INLINE void map_rf(struct particle *p, const struct call *call) {
  const op_pointer k = call->operands;
  const real x = p->now[FIELD_X];
  const real y = p->now[FIELD_Y];
  const real cycles_per_metre = k[RF_WAVENUMBER].number / p->beta0 + k[RF_HARMONIC].number;
  const real clock = FMA(call->turn, fraction_of(cycles_per_metre * k[RF_CIRCUMFERENCE].number),
                         fraction_of(cycles_per_metre * k[RF_POSITION].number));
  const struct phasor wave =
      sxl_phasor_of_cycles(FMA(-cycles_per_metre, p->now[FIELD_ZETA], fraction_of(clock)));

  real field_re = SPLAT(0.0);
  real field_im = SPLAT(0.0);
  real potential_re = SPLAT(0.0);
  real potential_im = SPLAT(0.0);
  for (op_pointer term = k + RF_TERMS; term != k + call->count; term += SXL_RF_TERM_WORDS) {
    const real normal = FMA(term[0].number, wave.cos, -(term[2].number * wave.sin));
    const real skew = FMA(term[1].number, wave.cos, -(term[3].number * wave.sin));
    const real old_re = field_re;
    field_re = FMA(old_re, x, FMA(-field_im, y, normal));
    field_im = FMA(field_im, x, FMA(old_re, y, skew));

    const real normal_rate = FMA(term[2].number, wave.cos, term[0].number * wave.sin);
    const real skew_rate = FMA(term[3].number, wave.cos, term[1].number * wave.sin);
    const real re = FMA(normal_rate, term[4].number, potential_re);
    const real im = FMA(skew_rate, term[4].number, potential_im);
    potential_re = FMA(re, x, -(im * y));
    potential_im = FMA(im, x, re * y);
  }

  const real per_volt =
      p->chi * (call->q0 < 0.0 ? -call->q0 : call->q0) / energy_unit(p, call->batch);
  const real response = k[RF_TERMS_IN_VOLTS].number != 0.0 ? per_volt : p->chi;
  p->now[FIELD_PX] = FMA(-response, field_re, p->now[FIELD_PX]);
  p->now[FIELD_PY] = FMA(response, field_im, p->now[FIELD_PY]);
  const real voltage = FMA(k[RF_VOLTAGE_SIN].number, wave.cos, k[RF_VOLTAGE_COS].number * wave.sin);
  if (!call->coasting) {
    add_ptau(p,
             FMA(-TWO_PI * k[RF_WAVENUMBER].number * response, potential_re, per_volt * voltage));
  }
}

#endif
