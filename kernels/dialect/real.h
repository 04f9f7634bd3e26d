/* The dialect that every kernel is written in: the common ground of C and OpenCL C.
 *
 * A `real` holds SXL_LANES particles' values, and a thread works on SXL_WAYS of them side by side
 * to hide latency. Kernels may use only + - * / and what is defined here, all correctly rounded,
 * so every target gives the same bits. real_c.h and real_opencl.h add SPLAT (a real from a double),
 * root, magnitude, nearest, opposite (of a mask) and ANY_LANE. kernels/math/maths.h has the
 * elementary functions. Comparisons with NaN are false.
 *
 * lib/derivatives runs the maps on other kinds of `real`, which carry derivatives. For those it
 * defines SXL_DERIVATIVES, and SXL_TAPES too where they must hold to any order. It replaces this
 * dialect and kernels/math/maths.h. */
#ifndef SXL_KERNELS_DIALECT_REAL_H
#define SXL_KERNELS_DIALECT_REAL_H

#ifdef __OPENCL_VERSION__
#include "kernels/dialect/real_opencl.h"
#else
#include "kernels/dialect/real_c.h"
#endif

#ifndef SXL_WAYS
#define SXL_WAYS 1
#endif

/* The macro declares `way`. NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define EACH_WAY(way) UNROLLED for (int way = 0; way < SXL_WAYS; ++way)

/* Does the statement `times` times, at least once: as straight code if that is a constant `known`,
 * and otherwise in a loop that is not unrolled, since on a GPU each branch is slow. */
#define REPEAT(known, times, ...) \
  if (known) { \
    UNROLLED for (int done = 0; done < (times); ++done) __VA_ARGS__ \
  } else { \
    int left = (times); \
    ROLLED do __VA_ARGS__ while (--left > 0); \
  }

/* Marks a long map. A GPU keeps its ways in registers only if the map is inlined. */
#if SXL_STAGED
#define LONG_MAP INLINE
#else
#define LONG_MAP OUTLINE
#endif

/* These macros take plain doubles as well as reals. */
#define FMA(a, b, c) fused_multiply_add(SPLAT(a), SPLAT(b), SPLAT(c))
#define LESS(a, b) is_less(SPLAT(a), SPLAT(b))
#define EQUAL(a, b) is_equal(SPLAT(a), SPLAT(b))
#define CHOOSE(condition, if_true, if_false) \
  ((real)choose(condition, SPLAT(if_true), SPLAT(if_false)))

/* A number that is the same in all lanes, but may have derivatives: an operand, or what follows
 * from operands. */
typedef double scalar;
#define OP_WORD union sxl_word

/* These macros change only derivatives, and here they do not even compile their second argument.
 *
 *   VALUE_OF           has no derivatives. It serves to choose a cell or a branch.
 *   DIFFERENTIATED_AS  has the derivatives of `smooth`, where a shortcut gives the value.
 *   SERIES_OF          likewise, for a polynomial that gives three derivatives of `exact`. */
#define VALUE_OF(a) (a)
#define DIFFERENTIATED_AS(shortcut, smooth) (shortcut)
#define SERIES_OF(series, exact) (series)

union lanes {
  real all;
  double lane[SXL_LANES];
};

union bit_lanes {
  real_bits all;
  int64_t lane[SXL_LANES];
};

INLINE double lane_of(real value, int lane) {
  union lanes lanes;
  lanes.all = value;
  return lanes.lane[lane];
}

INLINE double first_lane(real value) {
  return lane_of(value, 0);
}

INLINE real larger(real a, real b) {
  return CHOOSE(LESS(a, b), b, a);
}

INLINE mask is_finite(real a) {
  return LESS(magnitude(a), (double)INFINITY);
}

#endif
