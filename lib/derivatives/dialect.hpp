/* The rest of kernels/dialect/real.h and kernels/math/maths.h, for either kind of `real`. Values
 * come from the plain functions, and so keep their bits. Derivatives come from the true functions,
 * and not from the fits. */
#ifndef SXL_DERIVATIVES_DIALECT_HPP
#define SXL_DERIVATIVES_DIALECT_HPP

#ifdef SXL_TERMS
#include "derivatives/tangent.hpp"
#else
#include "derivatives/recorded.hpp"
#endif

#define SXL_DERIVATIVES 1

#define SPLAT(a) real(a)
#define VALUE_OF(a) value_of(a)
#define FMA(a, b, c) multiply_add(a, b, real(c))
#define LESS(a, b) plain::less(value_of(a), value_of(b))
#define EQUAL(a, b) plain::equal(value_of(a), value_of(b))
#define CHOOSE(condition, if_true, if_false) chosen(condition, if_true, if_false)
#define ANY_LANE(condition) plain::any(condition)

/* A table's kick has a kink at each node, and orbits often lie on one. Within this part of a cell
 * from a node, derivatives are the mean of those on both sides. */
#define NODE_WIDTH 0x1p-26

namespace {

using plain::atan_fit;
using plain::bit_lanes;
using plain::lanes;
using plain::mask;
using plain::real_bits;

template <class Number> OPERATOR void operator+=(real &a, const Number &b) {
  a = a + b;
}

template <class Number> OPERATOR void operator-=(real &a, const Number &b) {
  a = a - b;
}

template <class Number> OPERATOR void operator*=(real &a, const Number &b) {
  a = a * b;
}

OPERATOR real magnitude(real a) {
  return with_value(CHOOSE(LESS(a, 0.0), -a, a), plain::magnitude(value_of(a)));
}

OPERATOR real nearest(real a) {
  return plain::rounded(value_of(a));
}

OPERATOR real larger(real a, real b) {
  return CHOOSE(LESS(a, b), b, a);
}

OPERATOR double lane_of(real a, int lane) {
  return plain::lane_of(value_of(a), lane);
}

OPERATOR double first_lane(real a) {
  return lane_of(a, 0);
}

OPERATOR real_bits to_bits(real a) {
  return plain::to_bits(value_of(a));
}

OPERATOR real from_bits(real_bits bits) {
  return plain::from_bits(bits);
}

struct phasor {
  real cos, sin;
};

OPERATOR struct phasor phasor_of(real radians, plain::phasor value) {
  return {function_of(NODE_COS, radians, value.cos), function_of(NODE_SIN, radians, value.sin)};
}

OUTLINE struct phasor sxl_phasor(real radians) {
  return phasor_of(radians, plain::sxl_phasor(value_of(radians)));
}

OUTLINE struct phasor sxl_phasor_of_cycles(real cycles) {
  return phasor_of(TWO_PI * (cycles - nearest(cycles)),
                   plain::sxl_phasor_of_cycles(value_of(cycles)));
}

OUTLINE real sxl_exp(real x) {
  return function_of(NODE_EXP, x, plain::sxl_exp(value_of(x)));
}

OUTLINE real sxl_log(real x) {
  return function_of(NODE_LOG, x, plain::sxl_log(value_of(x)));
}

/* The angle changes by that between the point and its own value. */
OUTLINE real sxl_atan2(real y, real x) {
  const plain::real x0 = value_of(x);
  const plain::real y0 = value_of(y);
  return function_of(NODE_ATAN, (y * x0 - x * y0) / (x * x0 + y * y0), plain::sxl_atan2(y0, x0));
}

} // namespace

#endif
