/* A `real` whose every lane carries a derivative by some z, and the first SXL_TERMS terms of both
 * in some e. The lanes are independent, so they may be the columns of one Jacobian, or particles.
 */
#ifndef SXL_DERIVATIVES_TANGENT_HPP
#define SXL_DERIVATIVES_TANGENT_HPP

#include "derivatives/expansions.hpp"

static_assert(SXL_TERMS == 1 || SXL_TERMS == 3, "compose() knows no other number of terms");

/* The macro declares `k`. NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define EACH_TERM(k) UNROLLED for (int k = 0; k < SXL_TERMS; ++k)

namespace {

/* The sum over k of e^k (value[k] + slope[k] z). */
struct real {
  plain::real value[SXL_TERMS], slope[SXL_TERMS];

  real() = default;
  template <class Constant>
  __attribute__((always_inline)) real(Constant constant)
      : value{plain::splat(+constant)}, slope{} {}

#ifdef SXL_VARIED_OPERANDS
  /* Counts and indices are operands too. */
  explicit operator double() const {
    return plain::first_lane(value[0]);
  }
  explicit operator int() const {
    return (int)(double)*this;
  }
  explicit operator int64_t() const {
    return (int64_t)(double)*this;
  }
#endif
};

/* A constant is a double, an integer or a plain real. Sums of enumerators are not for us. */
template <bool> struct only_if;
template <> struct only_if<true> {};
#define FOR_CONSTANT template <class Constant, int = sizeof(only_if<!__is_enum(Constant)>)>

OPERATOR plain::real value_of(const real &a) {
  return a.value[0];
}

template <class Constant> OPERATOR plain::real value_of(Constant a) {
  return plain::splat(a);
}

OPERATOR real with_value(real a, plain::real value) {
  a.value[0] = value;
  return a;
}

OPERATOR real operator-(real a) {
  EACH_TERM(k) {
    a.value[k] = -a.value[k];
    a.slope[k] = -a.slope[k];
  }
  return a;
}

OPERATOR real operator+(real a, real b) {
  EACH_TERM(k) {
    a.value[k] += b.value[k];
    a.slope[k] += b.slope[k];
  }
  return a;
}

OPERATOR real operator-(real a, real b) {
  return a + -b;
}

FOR_CONSTANT OPERATOR real operator+(real a, Constant b) {
  return with_value(a, a.value[0] + value_of(b));
}

FOR_CONSTANT OPERATOR real operator+(Constant a, real b) {
  return b + a;
}

FOR_CONSTANT OPERATOR real operator-(real a, Constant b) {
  return a + -b;
}

FOR_CONSTANT OPERATOR real operator-(Constant a, real b) {
  return -b + a;
}

/* Adds term k of the product of two series to `sum`. The terms that come last are those that the
 * processor must wait longest for. */
OPERATOR plain::real convolve(const plain::real *low, const plain::real *high, int k,
                              plain::real sum) {
  UNROLLED for (int i = 0; i <= k; ++i) {
    sum = plain::multiply_add(low[k - i], high[i], sum);
  }
  return sum;
}

OPERATOR real multiply_add(real a, real b, real c) {
  EACH_TERM(k) {
    c.value[k] = convolve(a.value, b.value, k, c.value[k]);
    c.slope[k] = convolve(b.value, a.slope, k, convolve(a.value, b.slope, k, c.slope[k]));
  }
  return c;
}

template <class Constant> OPERATOR real multiply_add(real a, Constant b, real c) {
  EACH_TERM(k) {
    c.value[k] = plain::multiply_add(a.value[k], value_of(b), c.value[k]);
    c.slope[k] = plain::multiply_add(a.slope[k], value_of(b), c.slope[k]);
  }
  return c;
}

template <class Constant> OPERATOR real multiply_add(Constant a, real b, real c) {
  return multiply_add(b, a, c);
}

template <class A, class B> OPERATOR real multiply_add(A a, B b, real c) {
  return with_value(c, plain::multiply_add(value_of(a), value_of(b), c.value[0]));
}

OPERATOR real operator*(real a, real b) {
  return with_value(multiply_add(a, b, 0.0), a.value[0] * b.value[0]);
}

FOR_CONSTANT OPERATOR real operator*(real a, Constant b) {
  EACH_TERM(k) {
    a.value[k] *= value_of(b);
    a.slope[k] *= value_of(b);
  }
  return a;
}

FOR_CONSTANT OPERATOR real operator*(Constant a, real b) {
  return b * a;
}

/* Finishes dividing a series by `divisor`, whose first term has this inverse, from a term on. */
OPERATOR void divide_terms(plain::real *terms, int first, const plain::real *divisor,
                           plain::real inverse) {
  UNROLLED for (int k = first; k < SXL_TERMS; ++k) {
    UNROLLED for (int i = 0; i < k; ++i) {
      terms[k] = plain::multiply_add(-divisor[k - i], terms[i], terms[k]);
    }
    terms[k] *= inverse;
  }
}

OPERATOR real operator/(real a, real b) {
  const plain::real inverse = 1.0 / b.value[0];
  a.value[0] /= b.value[0];
  divide_terms(a.value, 1, b.value, inverse);
  EACH_TERM(k) {
    a.slope[k] = -convolve(a.value, b.slope, k, -a.slope[k]);
  }
  divide_terms(a.slope, 0, b.value, inverse);
  return a;
}

FOR_CONSTANT OPERATOR real operator/(real a, Constant b) {
  return with_value(a * (1.0 / value_of(b)), a.value[0] / value_of(b));
}

/* The function of x that has the Taylor coefficients f, up to f[SXL_TERMS]. */
OPERATOR real compose(const plain::real *f, real x) {
  real y;
  plain::real derivative[SXL_TERMS] = {f[1]};
  y.value[0] = f[0];
#if SXL_TERMS == 3
  const plain::real square = x.value[1] * x.value[1];
  const plain::real second = f[2] + f[2];
  y.value[1] = f[1] * x.value[1];
  y.value[2] = plain::multiply_add(f[1], x.value[2], f[2] * square);
  derivative[1] = second * x.value[1];
  derivative[2] = plain::multiply_add(second, x.value[2], 3.0 * f[3] * square);
#endif
  EACH_TERM(k) {
    y.slope[k] = convolve(derivative, x.slope, k, plain::splat(0.0));
  }
  return y;
}

OPERATOR real function_of(enum sxl_node_kind kind, real x, plain::real value) {
  plain::real f[SXL_TERMS + 1];
  plain::expand(kind, x.value[0], SXL_TERMS, f);
  return with_value(compose(f, x), value);
}

OPERATOR real root(real a) {
  plain::real f[4] = {plain::square_root(a.value[0])};
  f[1] = 0.5 / f[0];
#ifdef SXL_VARIED_OPERANDS
  /* The root of an operand that stays 0 is a constant too. */
  f[1] = plain::chosen(plain::equal(a.slope[0], plain::splat(0.0)), plain::splat(0.0), f[1]);
#endif
  f[2] = -f[1] * (f[1] * f[1]);
  f[3] = -2.0 * f[2] * (f[1] * f[1]);
  return compose(f, a);
}

/* Horner's scheme gives the Taylor coefficients too, with less work than products of reals. */
OPERATOR real polynomial(real x, const double *coefficients, int count) {
  plain::real f[SXL_TERMS + 1] = {plain::splat(coefficients[0])};
  UNROLLED for (int i = 1; i < count; ++i) {
    UNROLLED for (int k = SXL_TERMS; k > 0; --k) {
      f[k] = k >= i ? f[k - 1] : plain::multiply_add(f[k], x.value[0], f[k - 1]);
    }
    f[0] = plain::multiply_add(f[0], x.value[0], plain::splat(coefficients[i]));
  }
  return compose(f, x);
}

OPERATOR real chosen(plain::mask condition, real a, real b) {
  EACH_TERM(k) {
    a.value[k] = plain::chosen(condition, a.value[k], b.value[k]);
    a.slope[k] = plain::chosen(condition, a.slope[k], b.slope[k]);
  }
  return a;
}

FOR_CONSTANT OPERATOR real operator/(Constant a, real b) {
  return real(a) / b;
}

} // namespace

#ifdef SXL_VARIED_OPERANDS
#include "derivatives/varied_operand.hpp"
#else
typedef double scalar;
#endif

#define DIFFERENTIATED_AS(shortcut, smooth) with_value(smooth, value_of(shortcut))
#define SERIES_OF(series, exact) (series)

#endif
