/* Each word holds one digit in base 2^24, the lowest first. The last word also takes all carries.
 * Checkpoints hold these words, so the layout must stay. */
#include "base/exact_sum.h"

#include "base/memory.h"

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
  if (lowest > highest) {
    return (struct sxl_sum_format){0, 0};
  }
  /* The digits of all formats line up. */
  lowest -= (lowest % DIGIT_BITS + DIGIT_BITS) % DIGIT_BITS;
  return (struct sxl_sum_format){lowest, (highest - lowest) / DIGIT_BITS + MANTISSA_DIGITS + 1};
}

bool sxl_sum_holds(struct sxl_sum_format format, double term) {
  if (!(term > 0.0 && isfinite(term))) {
    return term == 0.0;
  }
  const int shift = split(term).exponent - format.lowest;
  return shift >= 0 && shift / DIGIT_BITS + MANTISSA_DIGITS < format.words;
}

void sxl_sum_add(struct sxl_sum_format format, int64_t *sum, double term, int32_t times) {
  if (term == 0.0) {
    return;
  }
  const struct term parts = split(term);
  const int shift = parts.exponent - format.lowest;
  /* Unsigned, since a file may have given the words any value. */
  uint64_t left = (uint64_t)parts.mantissa;
  uint64_t spread = 0;
  uint64_t carry = 0;
  for (int digit = shift / DIGIT_BITS; digit < format.words && (left | spread | carry) != 0;
       ++digit) {
    spread += (left & DIGIT_MASK) << shift % DIGIT_BITS;
    carry += (spread & DIGIT_MASK) * (uint64_t)times + (uint64_t)sum[digit];
    sum[digit] = (int64_t)(digit < format.words - 1 ? carry & DIGIT_MASK : carry);
    left >>= DIGIT_BITS;
    spread >>= DIGIT_BITS;
    carry >>= DIGIT_BITS;
  }
}

double sxl_sum_round(struct sxl_sum_format format, const int64_t *sum) {
  int64_t digits[SXL_MOST_SUM_WORDS + CARRY_DIGITS] = {0};
  const int count = format.words + CARRY_DIGITS;
  uint64_t carry = 0;
  for (int digit = 0; digit < count; ++digit) {
    carry += digit < format.words ? (uint64_t)sum[digit] : 0;
    digits[digit] = (int64_t)(carry & DIGIT_MASK);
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

static int32_t lay_out(struct sxl_sums *sums, struct sxl_sum_format format) {
  const struct sxl_sum_format old = sums->format;
  int64_t *words = NULL;
  SXL_NEW(words, sums->count * format.words);
  const int lower_digits = (old.lowest - format.lowest) / DIGIT_BITS;
  for (int64_t i = 0; i < sums->count * old.words; ++i) {
    words[i / old.words * format.words + lower_digits + i % old.words] = sums->words[i];
  }
  free(sums->words);
  sums->words = words;
  sums->format = format;
  return SXL_OK;
}

int32_t sxl_sums_admit(struct sxl_sums *sums, double term) {
  if (term == 0.0 || (term >= sums->range[0] && term <= sums->range[1])) {
    return SXL_OK;
  }
  const double range[] = {sums->range[0] > 0.0 ? fmin(sums->range[0], term) : term,
                          fmax(sums->range[1], term)};
  const struct sxl_sum_format format = sxl_sum_format_for(range, 2);
  SXL_TRY(format.words > sums->format.words ? lay_out(sums, format) : SXL_OK);
  sums->range[0] = range[0];
  sums->range[1] = range[1];
  return SXL_OK;
}

int32_t sxl_sums_add(struct sxl_sums *sums, int64_t index, double term, int32_t times) {
  SXL_TRY(sxl_sums_admit(sums, term));
  if (sums->words != NULL) {
    sxl_sum_add(sums->format, sums->words + index * sums->format.words, term, times);
  }
  return SXL_OK;
}

double sxl_sums_round(const struct sxl_sums *sums, int64_t index) {
  return sums->words != NULL ? sxl_sum_round(sums->format, sums->words + index * sums->format.words)
                             : 0.0;
}

void sxl_sums_clear(struct sxl_sums *sums) {
  for (int64_t i = 0; i < sums->count * sums->format.words; ++i) {
    sums->words[i] = 0;
  }
}
