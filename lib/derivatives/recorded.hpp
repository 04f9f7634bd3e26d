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
  int32_t node; /* SXL_NONE for a constant. */

  real() = default;
  real(double constant) : value(constant), node(SXL_NONE) {}
  real(double initial, int32_t at) : value(initial), node(at) {}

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

OPERATOR int32_t node_of(real a) {
  return !is_constant(a) ? a.node : sxl_add_leaf(tape, NODE_CONSTANT, a.value);
}

template <class... Reals>
OPERATOR real record(enum sxl_node_kind kind, double value, Reals... arguments) {
  if ((is_constant(arguments) && ...)) {
    return value;
  }
  const int32_t nodes[] = {node_of(arguments)..., SXL_NONE, SXL_NONE};
  return {value, sxl_add_node(tape, kind, value, nodes[0], nodes[1], nodes[2])};
}

OUTLINE real with_value(real a, double value) {
  return a.value == value ? real(value, a.node) : record(NODE_COPY, value, a);
}

OUTLINE real operator-(real a) {
  return record(NODE_NEGATE, -a.value, a);
}

OUTLINE real operator+(real a, real b) {
  const double sum = a.value + b.value;
  return a == 0.0 || b == 0.0 ? with_value(a == 0.0 ? b : a, sum) : record(NODE_ADD, sum, a, b);
}

OUTLINE real operator-(real a, real b) {
  const double difference = a.value - b.value;
  return b == 0.0 ? with_value(a, difference) : record(NODE_SUBTRACT, difference, a, b);
}

OUTLINE real operator*(real a, real b) {
  const double product = a.value * b.value;
  if (a == 0.0 || b == 0.0) {
    return product;
  }
  return a == 1.0 || b == 1.0 ? with_value(a == 1.0 ? b : a, product)
                              : record(NODE_MULTIPLY, product, a, b);
}

OUTLINE real operator/(real a, real b) {
  const double quotient = a.value / b.value;
  if (a == 0.0) {
    return quotient;
  }
  return b == 1.0 ? with_value(a, quotient) : record(NODE_DIVIDE, quotient, a, b);
}

OUTLINE real multiply_add(real a, real b, real c) {
  const double value = fma(a.value, b.value, c.value);
  if (is_constant(a) && is_constant(b) && is_constant(c)) {
    return value;
  }
  if (a == 0.0 || b == 0.0 || c == 0.0) {
    return with_value(c == 0.0 ? a * b : c, value);
  }
  if (is_constant(a) && is_constant(b)) {
    const real product = a * b;
    return record(NODE_ADD, value, product, c);
  }
  if (a == 1.0 || b == 1.0) {
    return record(NODE_ADD, value, a == 1.0 ? b : a, c);
  }
  return record(NODE_FMA, value, a, b, c);
}

OUTLINE real function_of(enum sxl_node_kind kind, real x, double value) {
  return record(kind, value, x);
}

INLINE real root(real a) {
  return function_of(NODE_ROOT, a, sqrt(a.value));
}

OUTLINE real polynomial(real x, const double *coefficients, int count) {
  if (is_constant(x)) {
    return plain::polynomial(x.value, coefficients, count);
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
