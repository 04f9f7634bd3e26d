/* The Faddeeva function w, branch-free and within a relative 1e-12 on the whole upper half-plane.
 *
 * It is taken in the form g(t) = sqrt(pi) w(i t / S) / S, for Re t >= 0, which tends to 1 / t as
 * the scale S vanishes. As in Weideman (SIAM J. Numer. Anal. 31, 1497), the half-plane is mapped
 * onto a disc, where a polynomial serves. With the reach R = 4.75 S, q = 1 / (R + t) and u = R q,
 *
 *   g = q (1 + u + u^2 P(2 u - 1))        g' = 2 (R / S)^2 q^2 ((1 - u) P(2 u - 1) - 1)
 *
 * Neither divides by S. P is a minimax fit for both, and g' is within a relative 1e-10. */
#ifndef SXL_KERNELS_MATH_FADDEEVA_H
#define SXL_KERNELS_MATH_FADDEEVA_H

#include "kernels/math/complex_real.h"

#define FADDEEVA_REACH 4.75

/* The even and the odd part of P, in the square of its argument, highest power first. */
enum { FADDEEVA_TERMS = 15 };
CONSTANT double faddeeva_fit[2][FADDEEVA_TERMS] = {
    {7.59946047560279e-12, -4.967426157442829e-11, 4.2596513176540065e-10, -3.70093470327691e-09,
     3.066148994582609e-08, -2.185287059478506e-07, 9.581862628635225e-07, 5.112728971353856e-06,
     -0.00015665094221851633, 0.000740819731732458, 0.021987933533311677, 0.14527923598024717,
     0.517880976657599, 1.1793944807109795, 1.833364888090502},
    {6.348669137167103e-12, -3.656580114961897e-11, 2.1010836648516525e-10, -1.1081613477910246e-09,
     4.25125430020894e-09, 7.304483862999703e-09, -4.160609483906263e-07, 5.482475496253306e-06,
     -3.4829401259965747e-05, -0.0002159855606737983, 0.005778121565657122, 0.06225456797935133,
     0.29203269047309527, 0.822114400652918, 1.5387241855605496}};

/* P at two points. Real coefficients allow Goertzel's recurrence, at two instructions each, and
 * the two parts at the two points are four independent chains, which keep a processor busy. */
INLINE void faddeeva_polynomials(const struct complex_real *z, struct complex_real *values) {
  struct complex_real square[2];
  real trace[2];
  real norm[2];
  real last[2][2];
  real before[2][2];
  UNROLLED for (int i = 0; i < 2; ++i) {
    square[i] = complex_of(FMA(z[i].re, z[i].re, -(z[i].im * z[i].im)), 2.0 * z[i].re * z[i].im);
    trace[i] = 2.0 * square[i].re;
    norm[i] = FMA(square[i].re, square[i].re, square[i].im * square[i].im);
    UNROLLED for (int part = 0; part < 2; ++part) {
      before[i][part] = SPLAT(faddeeva_fit[part][0]);
      last[i][part] = FMA(trace[i], faddeeva_fit[part][0], faddeeva_fit[part][1]);
    }
  }
  UNROLLED for (int term = 2; term < FADDEEVA_TERMS; ++term) {
    UNROLLED for (int chain = 0; chain < 4; ++chain) {
      const int i = chain % 2;
      const int part = chain / 2;
      const real factor = term + 1 < FADDEEVA_TERMS ? trace[i] : square[i].re;
      const real next =
          FMA(factor, last[i][part], FMA(-norm[i], before[i][part], faddeeva_fit[part][term]));
      before[i][part] = last[i][part];
      last[i][part] = next;
    }
  }
  UNROLLED for (int i = 0; i < 2; ++i) {
    values[i] = complex_fma(z[i], complex_of(last[i][1], square[i].im * before[i][1]),
                            complex_of(last[i][0], square[i].im * before[i][0]));
  }
}

/* g and g' at two points, where 1e-150 < |reach + t| < 1e150. Both commute exactly with complex
 * conjugation. Slopes that are not read cost nothing. */
INLINE void faddeeva_pair(const struct complex_real *t, real reach, struct complex_real *values,
                          struct complex_real *slopes) {
  struct complex_real q[2];
  struct complex_real u[2];
  struct complex_real z[2];
  struct complex_real p[2];
  UNROLLED for (int i = 0; i < 2; ++i) {
    const real shifted = reach + t[i].re;
    const real inverse_norm = 1.0 / FMA(shifted, shifted, t[i].im * t[i].im);
    q[i] = complex_of(shifted * inverse_norm, -t[i].im * inverse_norm);
    u[i] = complex_of(reach * q[i].re, reach * q[i].im);
    z[i] = complex_of(FMA(2.0, u[i].re, -1.0), 2.0 * u[i].im);
  }
  faddeeva_polynomials(z, p);
  UNROLLED for (int i = 0; i < 2; ++i) {
    const struct complex_real up = complex_product(u[i], p[i]);
    values[i] = complex_fma(complex_product(q[i], u[i]), complex_of(1.0 + up.re, up.im), q[i]);
    const double scale = 2.0 * FADDEEVA_REACH * FADDEEVA_REACH;
    slopes[i] =
        complex_product(complex_product(q[i], q[i]),
                        complex_of(scale * ((p[i].re - 1.0) - up.re), scale * (p[i].im - up.im)));
  }
}

#endif
