/* The solutions of x'' = -K x + F over a length, for any sign of K and smoothly through K = 0. */
#ifndef SXL_KERNELS_MATH_OSCILLATOR_H
#define SXL_KERNELS_MATH_OSCILLATOR_H

#include "kernels/math/maths.h"

/* Stumpff's functions of z = a^2: cos a, sin a / a, (1 - cos a) / a^2 and (a - sin a) / a^3. */
struct stumpff {
  real c0, c1, c2, c3;
};

CONSTANT double stumpff_c2_series[] = {1.0 / 6402373705728000,
                                       -1.0 / 20922789888000,
                                       1.0 / 87178291200,
                                       -1.0 / 479001600,
                                       1.0 / 3628800,
                                       -1.0 / 40320,
                                       1.0 / 720,
                                       -1.0 / 24,
                                       1.0 / 2};
CONSTANT double stumpff_c3_series[] = {
    -1.0 / 355687428096000, 1.0 / 1307674368000, -1.0 / 6227020800, 1.0 / 39916800,
    -1.0 / 362880,          1.0 / 5040,          -1.0 / 120,        1.0 / 6};

INLINE struct stumpff complete_stumpff(real z, real c2, real c3) {
  struct stumpff c;
  c.c0 = FMA(-z, c2, 1.0);
  c.c1 = FMA(-z, c3, 1.0);
  c.c2 = c2;
  c.c3 = c3;
  return c;
}

/* The series hold for |z| <= 1. Beyond that the angle is halved and then doubled, as often as each
 * lane needs, so that no lane's result depends on another's. Past 2^32 radians the result is
 * NaN. */
INLINE struct stumpff stumpff(real z) {
  real reduced = CHOOSE(LESS(magnitude(z), 0x1p64), z, (double)NAN);
  for (mask large = LESS(1.0, magnitude(reduced)); ANY_LANE(large);
       large = LESS(1.0, magnitude(reduced))) {
    reduced = CHOOSE(large, 0.25 * reduced, reduced);
  }
  struct stumpff c = complete_stumpff(
      reduced, SERIES_OF(POLYNOMIAL(reduced, stumpff_c2_series), exact_stumpff(2, reduced)),
      SERIES_OF(POLYNOMIAL(reduced, stumpff_c3_series), exact_stumpff(3, reduced)));
  for (mask small = LESS(magnitude(reduced), magnitude(z)); ANY_LANE(small);
       small = LESS(magnitude(reduced), magnitude(z))) {
    reduced = CHOOSE(small, 4.0 * reduced, reduced);
    c = complete_stumpff(reduced, CHOOSE(small, 0.5 * c.c1 * c.c1, c.c2),
                         CHOOSE(small, 0.25 * FMA(c.c0, c.c3, c.c2), c.c3));
  }
  return c;
}

#endif
