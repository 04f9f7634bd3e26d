/* Each word holds one digit in base 2^24, and has room for the carries, which wait until the end.
 */
#include "studies/exact_sum.h"

#include <float.h>
#include <limits.h>
#include <math.h>

enum { DIGIT_BITS = 24, DIGIT_MASK = (1 << DIGIT_BITS) - 1, MANTISSA_DIGITS = 3, CARRY_DIGITS = 2 };

struct term {
  int64_t mantissa;
  int exponent;
};

static struct term split(double value) {
  int exponent = 0;
  const double fraction = frexp(value, &exponent);
  return (struct term){(int64_t)ldexp(fraction, DBL_MANT_DIG), exponent - DBL_MANT_DIG};
}

struct sxl_sum_format sxl_sum_format_for(const double *values, int64_t count) {
  int lowest = INT_MAX;
  int highest = INT_MIN;
  for (int64_t i = 0; i < count; ++i) {
    if (values[i] > 0.0 && isfinite(values[i])) {
      const int exponent = split(values[i]).exponent;
      lowest = exponent < lowest ? exponent : lowest;
      highest = exponent > highest ? exponent : highest;
    }
  }
  return lowest > highest ? (struct sxl_sum_format){0, 0}
                          : (struct sxl_sum_format){lowest, (highest - lowest) / DIGIT_BITS +
                                                                MANTISSA_DIGITS + 1};
}

void sxl_sum_add(struct sxl_sum_format format, union sxl_word *sum, double term) {
  if (term == 0.0) {
    return;
  }
  const struct term parts = split(term);
  const int shift = parts.exponent - format.lowest;
  for (int digit = 0; digit < MANTISSA_DIGITS; ++digit) {
    const int64_t part = (parts.mantissa >> digit * DIGIT_BITS & DIGIT_MASK) << shift % DIGIT_BITS;
    sum[shift / DIGIT_BITS + digit].integer += part & DIGIT_MASK;
    sum[shift / DIGIT_BITS + digit + 1].integer += part >> DIGIT_BITS;
  }
}

double sxl_sum_round(struct sxl_sum_format format, const union sxl_word *sum) {
  int64_t digits[SXL_MOST_SUM_WORDS + CARRY_DIGITS] = {0};
  const int count = format.words + CARRY_DIGITS;
  int64_t carry = 0;
  for (int digit = 0; digit < count; ++digit) {
    carry += digit < format.words ? sum[digit].integer : 0;
    digits[digit] = carry & DIGIT_MASK;
    carry >>= DIGIT_BITS;
  }
  /* The leading 63 bits, the last of which also stands for all below it, round as the whole does.
   */
  int64_t leading = 0;
  int dropped = 0;
  for (int place = count * DIGIT_BITS - 1; place >= 0; --place) {
    const int64_t bit = digits[place / DIGIT_BITS] >> place % DIGIT_BITS & 1;
    const int is_full = leading >= INT64_C(1) << 62;
    leading = (is_full ? leading : 2 * leading) | bit;
    dropped += is_full;
  }
  return ldexp((double)leading, format.lowest + dropped);
}
