/* Integer sums and maxima that a worker forms in each lane, and combines at the end. */
#ifndef SXL_KERNELS_COLLECTIVE_LANE_TOTALS_H
#define SXL_KERNELS_COLLECTIVE_LANE_TOTALS_H

#include "kernels/dialect/real.h"

/* A sum is held in two limbs of this many bits, which allows for 2^31 terms. */
#define SXL_LIMB 0x1p31

#if SXL_LANES == 1
typedef int64_t integers;
#elif defined(__OPENCL_VERSION__)
typedef VECTOR(long) integers;
#else
typedef int64_t integers __attribute__((vector_size(sizeof(real))));
#endif

union integer_lanes {
  integers all;
  real_bits bits;
  int64_t lane[SXL_LANES];
};

INLINE integers signed_bits(real a) {
  union integer_lanes image;
  image.bits = to_bits(a);
  return image.all;
}

/* Rounds towards zero, where |a| < 2^51, and gives the result as a real too. */
INLINE integers whole_part(real a, real *whole) {
#if SXL_LANES == 1
  const int64_t integer = (int64_t)a;
  *whole = (double)integer;
  return integer;
#else
  /* Not every vector unit converts to 64-bit integers. In a sum with 1.5 * 2^52, the last bit of
   * the mantissa has the value 1. */
  const real offset = SPLAT(0x1.8p52);
  const real rounded = nearest(a);
  const real unit = from_bits((to_bits(a) & 0x8000000000000000UL) | to_bits(SPLAT(1.0)));
  *whole = CHOOSE(LESS(magnitude(a), magnitude(rounded)), rounded - unit, rounded);
  return signed_bits(*whole + offset) - signed_bits(offset);
#endif
}

/* In the next two, the term is in units of the upper limb. */
INLINE void add_to_limbs(int64_t *limbs, double term) {
  const int64_t high = (int64_t)term;
  limbs[0] += high;
  limbs[1] += (int64_t)((term - (double)high) * SXL_LIMB);
}

INLINE void add_to_lane_limbs(integers *limbs, real term) {
  real whole;
  limbs[0] += whole_part(term, &whole);
  limbs[1] += whole_part((term - whole) * SXL_LIMB, &whole);
}

/* Rounds towards zero, where |a| < 2^62. */
INLINE integers large_whole_part(real a) {
#if SXL_LANES == 1
  return (int64_t)a;
#else
  real whole;
  const integers high = whole_part(a * (1.0 / SXL_LIMB), &whole);
  return high * (int64_t)SXL_LIMB + whole_part(a - whole * SXL_LIMB, &whole);
#endif
}

/* A key is an integer that is ordered as its double is. The key of -a is ~keys_of(a). */
INLINE integers keys_of(real a) {
  const integers bits = signed_bits(a);
  return bits ^ ((bits >> 63) & 0x7fffffffffffffffL);
}

INLINE integers greater_keys(integers a, integers b) {
#if SXL_LANES == 1 || defined(__OPENCL_VERSION__)
  return a > b ? a : b;
#else
  return b ^ ((a ^ b) & (a > b));
#endif
}

INLINE int64_t sum_of_lanes(integers sums) {
  union integer_lanes lanes;
  lanes.all = sums;
  int64_t sum = 0;
  for (int lane = 0; lane < SXL_LANES; ++lane) {
    sum += lanes.lane[lane];
  }
  return sum;
}

INLINE int64_t greatest_of_lanes(integers keys) {
  union integer_lanes lanes;
  lanes.all = keys;
  int64_t greatest = lanes.lane[0];
  for (int lane = 1; lane < SXL_LANES; ++lane) {
    greatest = lanes.lane[lane] > greatest ? lanes.lane[lane] : greatest;
  }
  return greatest;
}

#endif
