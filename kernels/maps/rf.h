/* The thin radio-frequency kick: an accelerating voltage and oscillating multipoles. */
#ifndef SXL_KERNELS_MAPS_RF_H
#define SXL_KERNELS_MAPS_RF_H

#include "kernels/math/maths.h"
#include "kernels/state/particle.h"

/* The operands of the RF op, which end with a term for each order n, from the highest down. */
enum {
  RF_WAVENUMBER, /* frequency / c */
  RF_HARMONIC,   /* harmonic number / circumference */
  RF_POSITION,   /* s and the circumference, for a phase in absolute time; otherwise 0. */
  RF_CIRCUMFERENCE,
  RF_VOLTAGE_SIN, /* The voltage times the sine and the cosine of its phase. */
  RF_VOLTAGE_COS,
  RF_TERMS_IN_VOLTS, /* Not 0 if the multipoles have yet to be divided by the rigidity. */
  RF_TERMS
};

/* A term holds knl / n! and ksl / n! times the cosines and the sines of their phases. */
enum {
  RF_TERM_NORMAL_COS,
  RF_TERM_SKEW_COS,
  RF_TERM_NORMAL_SIN,
  RF_TERM_SKEW_SIN,
  RF_TERM_INTEGRAL, /* 1 / (n + 1), which takes the field to the potential. */
  RF_TERM_WORDS
};

INLINE real fraction_of(real cycles) {
  return cycles - nearest(cycles);
}

/* Splitting off the fixed phases leaves one sine and cosine for the whole element. The energy kick
 * of the multipoles follows from Panofsky and Wenzel's theorem. */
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
  ROLLED for (op_pointer term = k + RF_TERMS; term != k + call->count; term += RF_TERM_WORDS) {
    const real normal = FMA(term[RF_TERM_NORMAL_COS].number, wave.cos,
                            -(term[RF_TERM_NORMAL_SIN].number * wave.sin));
    const real skew =
        FMA(term[RF_TERM_SKEW_COS].number, wave.cos, -(term[RF_TERM_SKEW_SIN].number * wave.sin));
    const real old_re = field_re;
    field_re = FMA(old_re, x, FMA(-field_im, y, normal));
    field_im = FMA(field_im, x, FMA(old_re, y, skew));

    const real normal_rate =
        FMA(term[RF_TERM_NORMAL_SIN].number, wave.cos, term[RF_TERM_NORMAL_COS].number * wave.sin);
    const real skew_rate =
        FMA(term[RF_TERM_SKEW_SIN].number, wave.cos, term[RF_TERM_SKEW_COS].number * wave.sin);
    const real re = FMA(normal_rate, term[RF_TERM_INTEGRAL].number, potential_re);
    const real im = FMA(skew_rate, term[RF_TERM_INTEGRAL].number, potential_im);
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
