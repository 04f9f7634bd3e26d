/* A `real` that carries its value, and writes on a tape how it came about. Operands are such
 * numbers too, so that they can depend on attributes. */
#ifndef SXL_DERIVATIVES_RECORDED_HPP
#define SXL_DERIVATIVES_RECORDED_HPP

#include "derivatives/expansions.hpp"

namespace {

/* The tape that this thread is recording. A `real` that pointed to it would not fit in registers.
 */
thread_local struct sxl_step_tape *tape;

struct real {
  double value;
  int64_t node; /* SXL_NONE for a constant. A narrower one would be masked at every return. */

  real() = default;
  real(double constant) : value(constant), node(SXL_NONE) {}
  real(double initial, int64_t at) : value(initial), node(at) {}

  /* Counts and indices are operands too. */
  explicit operator int() const {
    return (int)value;
  }
  explicit operator int64_t() const {
    return (int64_t)value;
  }
  explicit operator double() const {
    return value;
  }
};

typedef real scalar;

struct recorded_word {
  scalar number;
  int64_t integer;
  decltype(sxl_word::op) op;
};

INLINE double value_of(real a) {
  return a.value;
}

INLINE bool is_constant(real a) {
  return a.node == SXL_NONE;
}

/* Maps skip what an operand of 0 makes needless. That is right only if it is always 0. */
INLINE bool operator==(real a, double constant) {
  return is_constant(a) && a.value == constant;
}

INLINE bool operator!=(real a, double constant) {
  return !(a == constant);
}

INLINE bool operator<(real a, real b) {
  return a.value < b.value;
}

INLINE bool operator>(real a, real b) {
  return a.value > b.value;
}

INLINE bool operator<=(real a, real b) {
  return a.value <= b.value;
}

INLINE bool operator>=(real a, real b) {
  return a.value >= b.value;
}

OPERATOR int32_t index_of(real a) {
  return (int32_t)a.node;
}

OPERATOR int32_t node_of(real a) {
  return !is_constant(a) ? index_of(a) : sxl_add_leaf(tape, NODE_CONSTANT, a.value);
}

OPERATOR real sum_of(double value, double alpha, int32_t a, double beta, int32_t b) {
  return {value, sxl_add_sum(tape, value, alpha, a, beta, b)};
}

OPERATOR real product_of(double value, int32_t a, int32_t b, int32_t c) {
  return {value, sxl_add_node(tape, NODE_PRODUCT, value, a, b, c)};
}

OPERATOR real scaled(double value, double factor, real a) {
  if (is_constant(a) || factor == 0.0) {
    return value;
  }
  return factor == 1.0 && a.value == value ? real(value, a.node)
                                           : sum_of(value, factor, index_of(a), 0.0, SXL_NONE);
}

OUTLINE real with_value(real a, double value) {
  return scaled(value, 1.0, a);
}

/* alpha a + beta b, where beta is not 0. */
OPERATOR real combined(double value, double alpha, real a, double beta, real b) {
  if (is_constant(a) || alpha == 0.0) {
    return scaled(value, beta, b);
  }
  return is_constant(b) ? scaled(value, alpha, a)
                        : sum_of(value, alpha, index_of(a), beta, index_of(b));
}

OUTLINE real operator-(real a) {
  return scaled(-a.value, -1.0, a);
}

OUTLINE real operator+(real a, real b) {
  return combined(a.value + b.value, 1.0, a, 1.0, b);
}

OUTLINE real operator-(real a, real b) {
  return combined(a.value - b.value, 1.0, a, -1.0, b);
}

OUTLINE real record_product(double value, real a, real b, real c) {
  if (is_constant(a)) {
    return combined(value, a.value, b, 1.0, c);
  }
  return is_constant(b) ? combined(value, b.value, a, 1.0, c)
                        : product_of(value, index_of(a), index_of(b), index_of(c));
}

/* Maps do much of their work on constants, which need no registers saved and no tape found. */
OPERATOR real product_plus(double value, real a, real b, real c) {
  if ((a.node & b.node & c.node) == SXL_NONE) {
    return value;
  }
  return record_product(value, a, b, c);
}

OUTLINE real operator*(real a, real b) {
  return product_plus(a.value * b.value, a, b, 0.0);
}

/* On x86, fma() is a call unless the function is compiled for the instruction. Both give the same
 * bits. */
#if defined(__x86_64__) && !defined(__FMA__)
#define WITH_FMA __attribute__((target("fma")))
#define HAS_FMA __builtin_cpu_supports("fma")
#else
#define WITH_FMA
#define HAS_FMA true
#endif

WITH_FMA OUTLINE real multiply_add_by_instruction(real a, real b, real c) {
  return product_plus(__builtin_fma(a.value, b.value, c.value), a, b, c);
}

OUTLINE real multiply_add_by_call(real a, real b, real c) {
  return product_plus(fma(a.value, b.value, c.value), a, b, c);
}

OUTLINE real multiply_add(real a, real b, real c) {
  return HAS_FMA ? multiply_add_by_instruction(a, b, c) : multiply_add_by_call(a, b, c);
}

WITH_FMA OUTLINE double polynomial_by_instruction(double x, const double *coefficients, int count) {
  return plain::polynomial(x, coefficients, count);
}

OUTLINE real operator/(real a, real b) {
  const double value = a.value / b.value;
  if (a == 0.0 || is_constant(b)) {
    return scaled(value, 1.0 / b.value, a);
  }
  const int32_t numerator = node_of(a);
  return {value, sxl_add_node(tape, NODE_QUOTIENT, value, numerator, index_of(b), SXL_NONE)};
}

OUTLINE real function_of(enum sxl_node_kind kind, real x, double value) {
  return {value, is_constant(x) ? SXL_NONE
                                : sxl_add_node(tape, kind, value, index_of(x), SXL_NONE, SXL_NONE)};
}

INLINE real root(real a) {
  return function_of(NODE_ROOT, a, sqrt(a.value));
}

OUTLINE real polynomial(real x, const double *coefficients, int count) {
  if (is_constant(x)) {
    return HAS_FMA ? polynomial_by_instruction(x.value, coefficients, count)
                   : plain::polynomial(x.value, coefficients, count);
  }
  real sum = coefficients[0];
  for (int i = 1; i < count; ++i) {
    sum = multiply_add(sum, x, coefficients[i]);
  }
  return sum;
}

/* A shortcut differs only by rounding, so the node itself takes its value, which spares a copy. */
INLINE real with_rounding(real a, double value) {
  if (is_constant(a) || a.node < tape->inputs ||
      !(fabs(a.value - value) <= 0x1p-40 * fabs(value))) {
    return with_value(a, value);
  }
  tape->nodes[a.node].value = value;
  return {value, a.node};
}

INLINE real chosen(plain::mask condition, real if_true, real if_false) {
  return condition ? if_true : if_false;
}

/* SERIES_OF() gives these nodes their values. */
INLINE real exact_stumpff(int index, real z) {
  return function_of((enum sxl_node_kind)(NODE_STUMPFF_0 + index), z, 0.0);
}

INLINE real exact_atan_ratio(real square) {
  return function_of(NODE_ATAN_RATIO, square, 0.0);
}

} // namespace

#define SXL_TAPES 1
#define DIFFERENTIATED_AS(shortcut, smooth) with_rounding(smooth, value_of(shortcut))
#define SERIES_OF(series, exact) DIFFERENTIATED_AS(series, exact)
#undef OP_WORD
#define OP_WORD struct recorded_word

#endif
