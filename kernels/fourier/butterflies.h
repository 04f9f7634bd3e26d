/* Discrete Fourier transforms of 2, 3, 4, 5 and 8 points, in registers:
 * y[s] = sum of x[q] exp(-2 pi i s q / radix).
 *
 * They use no fused multiply-add, which the portable instruction set would have to call for. */
#ifndef SXL_KERNELS_FOURIER_BUTTERFLIES_H
#define SXL_KERNELS_FOURIER_BUTTERFLIES_H

#include "kernels/fourier/packed.h"

enum { LARGEST_RADIX = 8 };

#define SIN_EIGHTH_TURN 0.70710678118654752440
#define SIN_THIRD_TURN 0.86602540378443864676
#define COS_FIFTH_TURN 0.30901699437494742410
#define SIN_FIFTH_TURN 0.95105651629515357212
#define COS_TWO_FIFTHS_TURN (-0.80901699437494742410)
#define SIN_TWO_FIFTHS_TURN 0.58778525229247312917

/* Gives a + b and a - b. */
INLINE void add_and_subtract(struct packed_complex a, struct packed_complex b,
                             struct packed_complex *plus, struct packed_complex *minus) {
  *plus = packed_sum(a, b);
  *minus = packed_difference(a, b);
}

/* Gives a - i b and a + i b. */
INLINE void add_and_subtract_across(struct packed_complex a, struct packed_complex b,
                                    struct packed_complex *minus, struct packed_complex *plus) {
  *minus = packed_of(a.re + b.im, a.im - b.re);
  *plus = packed_of(a.re - b.im, a.im + b.re);
}

INLINE void butterfly_3(struct packed_complex *x) {
  const struct packed_complex sum = packed_sum(x[1], x[2]);
  add_and_subtract_across(packed_difference(x[0], packed_scaled(0.5, sum)),
                          packed_scaled(SIN_THIRD_TURN, packed_difference(x[1], x[2])), &x[1],
                          &x[2]);
  x[0] = packed_sum(x[0], sum);
}

/* Its points are `step` apart. */
INLINE void butterfly_4(struct packed_complex *x, int64_t step) {
  struct packed_complex sums[2];
  struct packed_complex differences[2];
  add_and_subtract(x[0], x[2 * step], &sums[0], &differences[0]);
  add_and_subtract(x[step], x[3 * step], &sums[1], &differences[1]);
  add_and_subtract(sums[0], sums[1], &x[0], &x[2 * step]);
  add_and_subtract_across(differences[0], differences[1], &x[step], &x[3 * step]);
}

INLINE struct packed_complex weighted_sum(double first, double second,
                                          const struct packed_complex *x) {
  return packed_sum(packed_scaled(first, x[0]), packed_scaled(second, x[1]));
}

INLINE void butterfly_5(struct packed_complex *x) {
  struct packed_complex sums[2];
  struct packed_complex differences[2];
  add_and_subtract(x[1], x[4], &sums[0], &differences[0]);
  add_and_subtract(x[2], x[3], &sums[1], &differences[1]);
  add_and_subtract_across(packed_sum(x[0], weighted_sum(COS_FIFTH_TURN, COS_TWO_FIFTHS_TURN, sums)),
                          weighted_sum(SIN_FIFTH_TURN, SIN_TWO_FIFTHS_TURN, differences), &x[1],
                          &x[4]);
  add_and_subtract_across(packed_sum(x[0], weighted_sum(COS_TWO_FIFTHS_TURN, COS_FIFTH_TURN, sums)),
                          weighted_sum(SIN_TWO_FIFTHS_TURN, -SIN_FIFTH_TURN, differences), &x[2],
                          &x[3]);
  x[0] = packed_sum(x[0], packed_sum(sums[0], sums[1]));
}

/* a exp(-2 pi i / 8) */
INLINE struct packed_complex turned_an_eighth(struct packed_complex a) {
  return packed_scaled(SIN_EIGHTH_TURN, packed_of(a.re + a.im, a.im - a.re));
}

INLINE void butterfly_8(struct packed_complex *x) {
  butterfly_4(x, 2);
  butterfly_4(x + 1, 2);
  struct packed_complex y[8];
  add_and_subtract(x[0], x[1], &y[0], &y[4]);
  add_and_subtract(x[2], turned_an_eighth(x[3]), &y[1], &y[5]);
  add_and_subtract_across(x[4], x[5], &y[2], &y[6]);
  add_and_subtract_across(x[6], turned_an_eighth(x[7]), &y[3], &y[7]);
  UNROLLED for (int s = 0; s < 8; ++s) {
    x[s] = y[s];
  }
}

/* The radix must be a constant. */
INLINE void butterfly(int radix, struct packed_complex *x) {
  if (radix == 2) {
    add_and_subtract(x[0], x[1], &x[0], &x[1]);
  } else if (radix == 3) {
    butterfly_3(x);
  } else if (radix == 4) {
    butterfly_4(x, 1);
  } else if (radix == 5) {
    butterfly_5(x);
  } else {
    butterfly_8(x);
  }
}

#endif
