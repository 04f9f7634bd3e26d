/* The thin radio-frequency kick: an accelerating voltage and oscillating multipoles. */
#ifndef SXL_KERNELS_RF_H
#define SXL_KERNELS_RF_H

#include "maths.h"
#include "particle.h"

INLINE real fraction_of(real cycles) {
  return cycles - nearest(cycles);
}

/* See stream.h. Terms run from the highest order n down, and each holds knl / n! and ksl / n! times
 * the cosines of their phases, the same times the sines, and 1 / (n + 1). Splitting off the fixed
 * phases leaves one sine and cosine for the whole element. The energy kick of the multipoles is the
 * one that Panofsky and Wenzel's theorem asks for. */
OUTLINE op_pointer op_rf(struct bunch *bunch, op_pointer op) {
  const op_pointer end = op + RF_TERMS + (int)(SXL_RF_TERM_WORDS * op->op.count);
  const double charge = bunch->q0 < 0.0 ? -bunch->q0 : bunch->q0;
  EACH_WAY (w) {
    struct particle *p = &bunch->particles[w];
    settle(&bunch->rays[w], p, op[RF_LENGTH].number, bunch->frozen);
    const real x = p->now[FIELD_X];
    const real y = p->now[FIELD_Y];

    const real cycles_per_metre = op[RF_WAVENUMBER].number / p->beta0 + op[RF_HARMONIC].number;
    const real clock = FMA(bunch->turn, fraction_of(cycles_per_metre * op[RF_CIRCUMFERENCE].number),
                           fraction_of(cycles_per_metre * op[RF_POSITION].number));
    const struct phasor wave =
        sxl_phasor_of_cycles(FMA(-cycles_per_metre, p->now[FIELD_ZETA], fraction_of(clock)));

    real field_re = SPLAT(0.0);
    real field_im = SPLAT(0.0);
    real potential_re = SPLAT(0.0);
    real potential_im = SPLAT(0.0);
    for (op_pointer term = op + RF_TERMS; term != end; term += SXL_RF_TERM_WORDS) {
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
    p->now[FIELD_PX] = FMA(-p->chi, field_re, p->now[FIELD_PX]);
    p->now[FIELD_PY] = FMA(p->chi, field_im, p->now[FIELD_PY]);

    if (!bunch->frozen && !bunch->coasting) {
      const real voltage =
          FMA(op[RF_VOLTAGE_SIN].number, wave.cos, op[RF_VOLTAGE_COS].number * wave.sin);
      const real gain = charge * voltage / p->now[FIELD_P0C];
      add_ptau(p, p->chi * FMA(-TWO_PI * op[RF_WAVENUMBER].number, potential_re, gain));
    }
    resume(&bunch->rays[w], p);
  }
  return end;
}

#endif
