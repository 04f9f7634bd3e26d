/* The numbers of the Fourier transform, with one line in each lane. They are reals, except in
 * portable C. The transform needs only + - and *, which every compiler has for pairs, and most
 * processors. */
#ifndef SXL_KERNELS_FOURIER_PACKED_H
#define SXL_KERNELS_FOURIER_PACKED_H

#include "kernels/dialect/real.h"

#if SXL_LANES == 1 && !defined(__OPENCL_VERSION__)
#define PACKED_LANES 2
typedef double packed_real __attribute__((vector_size(16)));
#else
#define PACKED_LANES SXL_LANES
typedef real packed_real;
#endif

union packed_lanes {
  packed_real all;
  double lane[PACKED_LANES];
};

INLINE packed_real packed_zero(void) {
  union packed_lanes zero;
  UNROLLED for (int lane = 0; lane < PACKED_LANES; ++lane) {
    zero.lane[lane] = 0.0;
  }
  return zero.all;
}

struct packed_complex {
  packed_real re, im;
};

INLINE struct packed_complex packed_of(packed_real re, packed_real im) {
  const struct packed_complex z = {re, im};
  return z;
}

INLINE struct packed_complex packed_sum(struct packed_complex a, struct packed_complex b) {
  return packed_of(a.re + b.re, a.im + b.im);
}

INLINE struct packed_complex packed_difference(struct packed_complex a, struct packed_complex b) {
  return packed_of(a.re - b.re, a.im - b.im);
}

INLINE struct packed_complex packed_scaled(double factor, struct packed_complex a) {
  return packed_of(factor * a.re, factor * a.im);
}

#endif
