/* Sums of finite, non-negative doubles without rounding, held in integers. Such a sum does not
 * depend on the order of its terms, and two are merged by adding their words. */
#ifndef SXL_BASE_EXACT_SUM_H
#define SXL_BASE_EXACT_SUM_H

#include "base/error.h"

#include <stdbool.h>

/* The span of binary digits that a sum's terms lie in. */
struct sxl_sum_format {
  int lowest; /* The exponent of the last digit. */
  int words;
};

/* Enough words for any doubles. */
enum { SXL_MOST_SUM_WORDS = 92 };

/* A format for up to 2^58 terms, none of which lies outside the range of the positive `values`. */
struct sxl_sum_format sxl_sum_format_for(const double *values, int64_t count);

/* Whether the format has a place for each digit of the term. */
bool sxl_sum_holds(struct sxl_sum_format format, double term);

void sxl_sum_add(struct sxl_sum_format format, int64_t *sum, double term, int32_t times);

/* Rounds a sum to the nearest double. */
double sxl_sum_round(struct sxl_sum_format format, const int64_t *sum);

/* Sums whose terms are not known beforehand. With all members but `count` zeroed, each sum is 0.
 * Their owner frees `words`. */
struct sxl_sums {
  int64_t count;
  double range[2]; /* The least and the greatest positive term. The format follows from them. */
  struct sxl_sum_format format;
  int64_t *words;
};

/* Widens the format for a term, if need be. */
int32_t sxl_sums_admit(struct sxl_sums *sums, double term);

int32_t sxl_sums_add(struct sxl_sums *sums, int64_t index, double term, int32_t times);
double sxl_sums_round(const struct sxl_sums *sums, int64_t index);
void sxl_sums_clear(struct sxl_sums *sums);

#endif
