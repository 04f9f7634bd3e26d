/* Moves the kernels' own `real` and its functions into a namespace, where they give the values of
 * another `real`. Their include guards stay defined, so the maps do not see them again. */
#ifndef SXL_DERIVATIVES_PLAIN_HPP
#define SXL_DERIVATIVES_PLAIN_HPP

#include <float.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#if defined(SXL_AVX2) || defined(SXL_AVX512)
#include <immintrin.h>
#elif defined(SXL_NEON)
#include <arm_neon.h>
#endif

namespace plain {
#include "kernels/math/maths.h"

template <class Number> INLINE real splat(Number a) {
  return SPLAT(a);
}
INLINE real multiply_add(real a, real b, real c) {
  return FMA(a, b, c);
}
INLINE real square_root(real a) {
  return root(a);
}
INLINE real rounded(real a) {
  return nearest(a);
}
INLINE mask less(real a, real b) {
  return LESS(a, b);
}
INLINE mask equal(real a, real b) {
  return EQUAL(a, b);
}
INLINE real chosen(mask condition, real if_true, real if_false) {
  return CHOOSE(condition, if_true, if_false);
}
INLINE bool any(mask condition) {
  return ANY_LANE(condition);
}
} // namespace plain

#undef ANY_LANE
#undef CHOOSE
#undef DIFFERENTIATED_AS
#undef EQUAL
#undef FMA
#undef LESS
#undef SERIES_OF
#undef SPLAT
#undef VALUE_OF
#undef nearest
#undef root

/* A map is many times longer on these numbers, so the compiler decides what to inline. */
#undef INLINE
#define INLINE static inline __attribute__((unused))
#if SXL_LANES > 1 || !defined(SXL_TERMS)
#define OPERATOR static inline __attribute__((always_inline))
#else
#define OPERATOR INLINE
#endif

#endif
