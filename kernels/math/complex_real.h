/* Complex numbers, with a real for each part. */
#ifndef SXL_KERNELS_MATH_COMPLEX_REAL_H
#define SXL_KERNELS_MATH_COMPLEX_REAL_H

#include "kernels/dialect/real.h"

struct complex_real {
  real re, im;
};

INLINE struct complex_real complex_of(real re, real im) {
  const struct complex_real z = {re, im};
  return z;
}

INLINE struct complex_real complex_product(struct complex_real a, struct complex_real b) {
  return complex_of(FMA(a.re, b.re, -(a.im * b.im)), FMA(a.re, b.im, a.im * b.re));
}

/* a b + c */
INLINE struct complex_real complex_fma(struct complex_real a, struct complex_real b,
                                       struct complex_real c) {
  return complex_of(FMA(a.re, b.re, FMA(-a.im, b.im, c.re)),
                    FMA(a.re, b.im, FMA(a.im, b.re, c.im)));
}

#endif
