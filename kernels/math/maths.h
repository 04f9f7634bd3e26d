/* Elementary functions, branch-free and within 2 ulp over the ranges stated. They are needed
 * because libm and OpenCL's built-ins give different bits on different machines. NaN gives NaN.
 *
 * Each polynomial is a Chebyshev fit over the reduced range, highest power first. */
#ifndef SXL_KERNELS_MATH_MATHS_H
#define SXL_KERNELS_MATH_MATHS_H

#include "kernels/dialect/real.h"
#include "kernels/math/constants.h"

/* A constant's tail is what rounding it to a double left out. */
#define HALF_PI 0x1.921fb54442d18p+0
#define HALF_PI_TAIL 0x1.1a62633145c07p-54
#define HALF_PI_SECOND_TAIL (-0x1.f1976b7ed8fbcp-110)
#define TWO_PI (4.0 * HALF_PI)
#define LOG_TWO 0x1.62e42fefa39efp-1
#define LOG_TWO_TAIL 0x1.abc9e3b39803fp-56
#define ATAN_HALF 0x1.dac670561bb4fp-2
#define ATAN_HALF_TAIL 0x1.a2b7f222f65e2p-56

struct phasor {
  real cos, sin;
};

INLINE real polynomial(real x, CONSTANT_POINTER double *coefficients, int count) {
  real sum = SPLAT(coefficients[0]);
  UNROLLED for (int i = 1; i < count; ++i) {
    sum = FMA(sum, x, coefficients[i]);
  }
  return sum;
}

#define POLYNOMIAL(x, table) polynomial(x, table, (int)(sizeof(table) / sizeof(double)))

/* (sin(a) / a - 1) / a^2 and (cos(a) - 1 + a^2 / 2) / a^4, in a^2. */
CONSTANT double sin_fit[] = {
    -7.585413158756367e-13,  1.6058509605642e-10,  -2.5052106092079693e-08, 2.7557319218930736e-06,
    -0.00019841269841264534, 0.008333333333333331, -0.16666666666666666};
CONSTANT double cos_fit[] = {-1.1380761312687717e-11, 2.0876120020701785e-09,
                             -2.755731714444461e-07,  2.480158729851767e-05,
                             -0.001388888888888723,   0.041666666666666664};

/* The phasor of angle + tail + quarters * pi / 2, for |angle| <= pi / 4 and |quarters| <= 2. */
INLINE struct phasor reduced_phasor(real angle, real tail, real quarters) {
  const real square = angle * angle;
  const real sin_rest = FMA(angle * square, POLYNOMIAL(square, sin_fit), tail);
  const real sin = angle + FMA(-0.5 * square, tail, sin_rest);
  const real cos_rest = FMA(square * square, POLYNOMIAL(square, cos_fit), -(angle * tail));
  const real cos = 1.0 + FMA(-0.5 * angle, angle, cos_rest);

  const real quarters_cos = 1.0 - magnitude(quarters);
  const real quarters_sin = quarters * (2.0 - magnitude(quarters));
  struct phasor result;
  result.cos = FMA(cos, quarters_cos, -(sin * quarters_sin));
  result.sin = FMA(sin, quarters_cos, cos * quarters_sin);
  return result;
}

/* The cosine and sine of 2 pi `cycles`, for any finite argument: its reduction is exact. */
INLINE struct phasor sxl_phasor_of_cycles(real cycles) {
  const real fraction = cycles - nearest(cycles);
  const real quarters = nearest(4.0 * fraction);
  const real rest = FMA(-0.25, quarters, fraction);
  const real angle = rest * TWO_PI;
  const real tail = FMA(rest, 4.0 * HALF_PI_TAIL, FMA(rest, TWO_PI, -angle));
  return reduced_phasor(angle, tail, quarters);
}

/* The cosine and sine, for |radians| <= 1e9. The reduction is Cody and Waite's, in three parts. */
INLINE struct phasor sxl_phasor(real radians) {
  const real quarters = nearest(radians * (1.0 / HALF_PI));
  const real first = FMA(-quarters, HALF_PI, radians);
  const real second = quarters * HALF_PI_TAIL;
  const real angle = first - second;
  const real tail = ((first - angle) - second) - FMA(quarters, HALF_PI_TAIL, -second);
  return reduced_phasor(angle, FMA(-quarters, HALF_PI_SECOND_TAIL, tail),
                        FMA(-4.0, nearest(0.25 * quarters), quarters));
}

/* (exp(r) - 1 - r) / r^2 */
CONSTANT double exp_fit[] = {2.091479665457699e-09,
                             2.5105246725855422e-08,
                             2.755727335284493e-07,
                             2.7557255328775363e-06,
                             2.4801587325811654e-05,
                             0.00019841269874876956,
                             0.0013888888888883653,
                             0.008333333333326119,
                             0.04166666666666667,
                             0.1666666666666667,
                             0.5};

/* For -708 <= x <= 709; it is 0 below that range and infinite above it. */
INLINE real sxl_exp(real x) {
  const real exponent = nearest(x * (1.0 / LOG_TWO));
  const real rest = FMA(-exponent, LOG_TWO_TAIL, FMA(-exponent, LOG_TWO, x));
  const real mantissa = 1.0 + FMA(rest * rest, POLYNOMIAL(rest, exp_fit), rest);
  /* Adding 2^52 leaves the biased exponent in the lowest bits. */
  const real scale = from_bits(to_bits(exponent + (0x1p52 + 1023.0)) << 52);
  const real result = CHOOSE(LESS(x, -708.0), 0.0, mantissa * scale);
  return CHOOSE(LESS(709.0, x), (double)INFINITY, result);
}

/* (2 atanh(s) / s - 2) / s^2, in s^2 */
CONSTANT double log_fit[] = {0.1308723619665962,  0.13268714792348096, 0.15386241881938595,
                             0.18181795600060793, 0.22222222392089008, 0.28571428570801954,
                             0.4000000000000088,  0.6666666666666666};

/* For positive, normal, finite x; NaN for any other. */
INLINE real sxl_log(real x) {
  const real_bits bits = to_bits(x);
  const real raw_exponent = from_bits((bits >> 52) | 0x4330000000000000UL) - (0x1p52 + 1023.0);
  const real raw_mantissa = from_bits((bits & 0x000fffffffffffffUL) | 0x3ff0000000000000UL);
  const mask halve = LESS(0x1.6a09e667f3bcdp+0, raw_mantissa);
  const real exponent = CHOOSE(halve, raw_exponent + 1.0, raw_exponent);
  const real f = CHOOSE(halve, 0.5 * raw_mantissa, raw_mantissa) - 1.0;

  /* log(1 + f) = 2 atanh(s), and 2 s = f - s f keeps the rounding of s out of the leading term. */
  const real s = f / (2.0 + f);
  const real square = s * s;
  const real correction = FMA(-square, POLYNOMIAL(square, log_fit), f);
  const real small = FMA(-s, correction, exponent * LOG_TWO_TAIL);
  const real result = FMA(exponent, LOG_TWO, f) + small;
  return CHOOSE(opposite(LESS(x, 0x1p-1022)) & is_finite(x), result, (double)NAN);
}

/* (atan(t) / t - 1) / t^2, in t^2 */
CONSTANT double atan_fit[] = {0.01476642155379467,  -0.033121323310643644, 0.044919637149159995,
                              -0.05216607416783708, 0.0587693549653035,    -0.06666240859375808,
                              0.0769228548876496,   -0.09090908353049669,  0.11111111096587765,
                              -0.1428571428556615,  0.19999999999999407,   -0.3333333333333333};

/* The angle of the point (x, y), in (-pi, pi], where each of x and y is 0 or has a magnitude from
 * 1e-150 to 1e150. The origin gives 0, and the sign of a zero is ignored. */
INLINE real sxl_atan2(real y, real x) {
  const mask steep = LESS(magnitude(x), magnitude(y));
  const real rise = CHOOSE(steep, magnitude(x), magnitude(y));
  const real longer = CHOOSE(steep, magnitude(y), magnitude(x));
  const real run = CHOOSE(EQUAL(longer, 0.0), 1.0, longer);

  /* Turn back by atan(1/2) or atan(1), which leaves a slope of at most 7/16. */
  const mask past_half = LESS(0.4375 * run, rise);
  const mask past_one = LESS(0.72 * run, rise);
  const real slope = CHOOSE(past_one, 1.0, CHOOSE(past_half, 0.5, 0.0));
  const real base = CHOOSE(past_one, 0.5 * HALF_PI, CHOOSE(past_half, ATAN_HALF, 0.0));
  const real tail = CHOOSE(past_one, 0.5 * HALF_PI_TAIL, CHOOSE(past_half, ATAN_HALF_TAIL, 0.0));
  const real t = FMA(-slope, run, rise) / FMA(slope, rise, run);
  const real square = t * t;
  real angle = base + (t + FMA(t * square, POLYNOMIAL(square, atan_fit), tail));

  angle = CHOOSE(steep, HALF_PI - (angle - HALF_PI_TAIL), angle);
  angle = CHOOSE(LESS(x, 0.0), 2.0 * HALF_PI - (angle - 2.0 * HALF_PI_TAIL), angle);
  return CHOOSE(LESS(y, 0.0), -angle, angle);
}

#endif
