/* Sums of non-negative doubles without rounding, held in integers. Such a sum does not depend on
 * the order of its terms, and two are merged by adding their words. */
#ifndef SXL_STUDIES_EXACT_SUM_H
#define SXL_STUDIES_EXACT_SUM_H

#include "stream.h"

/* The span of binary digits that a sum's terms lie in. */
struct sxl_sum_format {
  int lowest; /* The exponent of the last digit. */
  int words;
};

/* Enough for any doubles. */
enum { SXL_MOST_SUM_WORDS = 92 };

/* A format for up to 2^38 terms, each of which is one of `values`. */
struct sxl_sum_format sxl_sum_format_for(const double *values, int64_t count);

void sxl_sum_add(struct sxl_sum_format format, union sxl_word *sum, double term);

/* The nearest double. */
double sxl_sum_round(struct sxl_sum_format format, const union sxl_word *sum);

#endif
