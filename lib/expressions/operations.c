/* The functions are built on maths.h, so that they give the same bits on every host. */
#include "expressions/operations.h"

#include "kernels/math/maths.h"

#include <stdbool.h>

#define ROW(id, name, operands, precedence) {name, operands, BINDS_##precedence},
const struct sxl_operation_row sxl_operations[TERM_KINDS] = {SXL_OPERATIONS(ROW)};

#define LOG_TEN 2.302585092994046
#define TWO_OVER_ROOT_PI 1.1283791670955126

static bool is_whole(double x) {
  return x == floor(x) && fabs(x) <= 0x1p53;
}

static struct phasor phasor_of(double x) {
  return fabs(x) <= 1e9 ? sxl_phasor(x) : (struct phasor){NAN, NAN};
}

/* sxl_atan2() takes a limited range, so both sides are scaled by one power of two. */
static double angle_of(double y, double x) {
  int exponent = 0;
  (void)frexp(fmax(fabs(x), fabs(y)), &exponent);
  return copysign(sxl_atan2(fabs(ldexp(y, -exponent)), ldexp(x, -exponent)), y);
}

/* A number as the sum of two doubles, so that repeated products round only once. */
struct wide {
  double high, low;
};

static struct wide multiply(struct wide a, struct wide b) {
  const double high = a.high * b.high;
  const double low = fma(a.high, b.high, -high) + (a.high * b.low + a.low * b.high);
  return (struct wide){high, isfinite(high) ? low : 0.0};
}

static double whole_power(double x, int64_t exponent) {
  struct wide result = {1.0, 0.0};
  struct wide square = {x, 0.0};
  for (int64_t left = exponent < 0 ? -exponent : exponent; left > 0; left /= 2) {
    result = left % 2 != 0 ? multiply(result, square) : result;
    square = multiply(square, square);
  }
  return exponent < 0 ? 1.0 / (result.high + result.low) : result.high + result.low;
}

static double power(double x, double y) {
  if (is_whole(y) && fabs(y) <= 1e6) {
    return whole_power(x, (int64_t)y);
  }
  if (y == 0.5) {
    return sqrt(x);
  }
  if (x == 0.0 || (x < 0.0 && !is_whole(y))) {
    return x == 0.0 && y > 0.0 ? 0.0 : NAN;
  }
  /* exp() would magnify the rounding of its argument, so it gets only the fraction of the exponent,
   * and the errors of the logarithm and of the product are put back. */
  const double whole = fabs(y) <= 1e6 ? trunc(y) : 0.0;
  const double rest = y - whole;
  const double logarithm = sxl_log(fabs(x));
  const double log_error = fma(fabs(x), sxl_exp(-logarithm), -1.0);
  const double product = rest * logarithm;
  const double error = fabs(logarithm) > 1.0 && fabs(logarithm) < 700.0 ? rest * log_error : 0.0;
  const double size = sxl_exp(product);
  return (x < 0.0 && fmod(y, 2.0) != 0.0 ? -1.0 : 1.0) * whole_power(fabs(x), (int64_t)whole) *
         fma(size, fma(rest, logarithm, -product) + error, size);
}

static double decimal_log(double x) {
  const double estimate = sxl_log(x) / LOG_TEN;
  const double whole = rint(estimate);
  return fabs(whole) <= 22.0 && whole_power(10.0, (int64_t)whole) == x ? whole : estimate;
}

/* Python's remainder, which has the sign of the divisor. */
static double modulo(double x, double y) {
  const double rest = fmod(x, y);
  return rest != 0.0 && (rest < 0.0) != (y < 0.0) ? rest + y : rest;
}

static double floor_divide(double x, double y) {
  return rint((x - modulo(x, y)) / y);
}

static double hyperbolic_cos(double x) {
  const double rising = sxl_exp(fabs(x));
  return 0.5 * (rising + 1.0 / rising);
}

static double hyperbolic_sin(double x) {
  if (fabs(x) >= 1.0) {
    const double rising = sxl_exp(fabs(x));
    return copysign(0.5 * (rising - 1.0 / rising), x);
  }
  double sum = 1.0;
  for (int n = 20; n > 0; n -= 2) {
    sum = fma(sum, x * x / (n * (n + 1)), 1.0);
  }
  return x * sum;
}

/* exp(-x^2) */
static double bell(double x) {
  const double square = x * x;
  return square < 1e3 ? sxl_exp(-square) * (1.0 - fma(x, x, -square)) : 0.0;
}

/* For |x| < 1, by Abramowitz and Stegun's 7.1.6. */
static double near_erf(double x) {
  double sum = 1.0;
  for (int n = 41; n > 1; n -= 2) {
    sum = fma(sum, 2.0 * x * x / n, 1.0);
  }
  return TWO_OVER_ROOT_PI * x * sum * bell(x);
}

/* For x >= 1, by their continued fraction 7.1.14. */
static double far_erfc(double x) {
  double fraction = x;
  for (int n = 240; n > 0; --n) {
    fraction = x + 0.5 * n / fraction;
  }
  return 0.5 * TWO_OVER_ROOT_PI * bell(x) / fraction;
}

static double complementary_erf(double x) {
  return fabs(x) < 1.0 ? 1.0 - near_erf(x) : x > 0.0 ? far_erfc(x) : 2.0 - far_erfc(-x);
}

/* The series avoids the cancellation near 0. */
static double sinc_slope(double x) {
  if (fabs(x) >= 1.0) {
    return (phasor_of(x).cos - phasor_of(x).sin / x) / x;
  }
  double sum = 1.0;
  for (int n = 18; n > 0; n -= 2) {
    sum = fma(-sum, x * x / (n * (n + 3)), 1.0);
  }
  return -x * sum / 3.0;
}

static double operate_on_bits(enum sxl_operation operation, double x, double y) {
  if (!is_whole(x) || !is_whole(y)) {
    return NAN;
  }
  const int64_t left = (int64_t)x;
  const int64_t right = (int64_t)y;
  switch (operation) {
  case TERM_AND:
    return (double)(left & right);
  case TERM_OR:
    return (double)(left | right);
  case TERM_XOR:
    return (double)(left ^ right);
  case TERM_INVERT:
    return (double)~left;
  default:
    return right < 0 || right > 1000
               ? NAN
               : floor(ldexp(x, (int)(operation == TERM_SHIFT_LEFT ? right : -right)));
  }
}

/* The cosine of the angle whose sine is x. */
static double other_leg(double x) {
  return sqrt((1.0 - x) * (1.0 + x));
}

static double call(enum sxl_operation operation, double x) {
  switch (operation) {
  case TERM_SQRT:
    return sqrt(x);
  case TERM_EXP:
    return sxl_exp(x);
  case TERM_LOG:
    return sxl_log(x);
  case TERM_LOG10:
    return decimal_log(x);
  case TERM_SIN:
    return phasor_of(x).sin;
  case TERM_COS:
    return phasor_of(x).cos;
  case TERM_TAN:
    return phasor_of(x).sin / phasor_of(x).cos;
  case TERM_ASIN:
    return fabs(x) <= 1.0 ? angle_of(x, other_leg(x)) : NAN;
  case TERM_ACOS:
    return fabs(x) <= 1.0 ? angle_of(other_leg(x), x) : NAN;
  case TERM_ATAN:
    return angle_of(x, 1.0);
  case TERM_SINH:
    return hyperbolic_sin(x);
  case TERM_COSH:
    return hyperbolic_cos(x);
  case TERM_TANH:
    return fabs(x) < 20.0 ? hyperbolic_sin(x) / hyperbolic_cos(x) : copysign(1.0, x);
  case TERM_SINC:
    return x != 0.0 ? phasor_of(x).sin / x : 1.0;
  case TERM_ERF:
    return fabs(x) < 1.0 ? near_erf(x) : copysign(1.0 - far_erfc(fabs(x)), x);
  case TERM_ERFC:
    return complementary_erf(x);
  case TERM_ABS:
    return fabs(x);
  case TERM_FLOOR:
    return floor(x);
  case TERM_CEIL:
    return ceil(x);
  case TERM_ROUND:
    return rint(x);
  default:
    return modulo(x, 1.0);
  }
}

double sxl_operate(enum sxl_operation operation, double x, double y) {
  switch (operation) {
  case TERM_ADD:
    return x + y;
  case TERM_SUBTRACT:
    return x - y;
  case TERM_MULTIPLY:
    return x * y;
  case TERM_DIVIDE:
    return x / y;
  case TERM_NEGATE:
    return -x;
  case TERM_POWER:
    return power(x, y);
  case TERM_FLOOR_DIVIDE:
    return floor_divide(x, y);
  case TERM_MODULO:
    return modulo(x, y);
  case TERM_AT_MOST:
    return x <= y;
  case TERM_AT_LEAST:
    return x >= y;
  case TERM_BELOW:
    return x < y;
  case TERM_ABOVE:
    return x > y;
  case TERM_ATAN2:
    return angle_of(x, y);
  default:
    return operation < TERM_SQRT ? operate_on_bits(operation, x, y) : call(operation, x);
  }
}

static double slope_of_call(enum sxl_operation operation, double x) {
  switch (operation) {
  case TERM_SQRT:
    return 0.5 / sqrt(x);
  case TERM_EXP:
    return sxl_exp(x);
  case TERM_LOG:
    return 1.0 / x;
  case TERM_LOG10:
    return 1.0 / (LOG_TEN * x);
  case TERM_SIN:
    return phasor_of(x).cos;
  case TERM_COS:
    return -phasor_of(x).sin;
  case TERM_TAN:
    return whole_power(phasor_of(x).cos, -2);
  case TERM_ASIN:
    return 1.0 / other_leg(x);
  case TERM_ACOS:
    return -1.0 / other_leg(x);
  case TERM_ATAN:
    return 1.0 / fma(x, x, 1.0);
  case TERM_SINH:
    return hyperbolic_cos(x);
  case TERM_COSH:
    return hyperbolic_sin(x);
  case TERM_TANH:
    return whole_power(hyperbolic_cos(x), -2);
  case TERM_SINC:
    return sinc_slope(x);
  case TERM_ERF:
    return TWO_OVER_ROOT_PI * bell(x);
  case TERM_ERFC:
    return -TWO_OVER_ROOT_PI * bell(x);
  case TERM_ABS:
    return x < 0.0 ? -1.0 : 1.0;
  default:
    return operation == TERM_FRAC;
  }
}

static double slope_of_power(int operand, double x, double y) {
  if (operand == 0) {
    return y != 0.0 ? y * power(x, y - 1.0) : 0.0;
  }
  return x != 0.0 ? power(x, y) * sxl_log(x) : 0.0;
}

double sxl_operation_slope(enum sxl_operation operation, int operand, double x, double y) {
  switch (operation) {
  case TERM_ADD:
    return 1.0;
  case TERM_SUBTRACT:
    return operand == 0 ? 1.0 : -1.0;
  case TERM_MULTIPLY:
    return operand == 0 ? y : x;
  case TERM_DIVIDE:
    return operand == 0 ? 1.0 / y : -(x / y) / y;
  case TERM_NEGATE:
    return -1.0;
  case TERM_POWER:
    return slope_of_power(operand, x, y);
  case TERM_MODULO:
    return operand == 0 ? 1.0 : -floor_divide(x, y);
  case TERM_ATAN2:
    return (operand == 0 ? y : -x) / fma(x, x, y * y);
  default:
    return slope_of_call(operation, x);
  }
}
