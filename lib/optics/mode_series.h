/* Normalising matrices, and their phases, as Taylor series in delta. */
#ifndef SXL_OPTICS_MODE_SERIES_H
#define SXL_OPTICS_MODE_SERIES_H

#include "optics/passage.h"

struct sxl_complex {
  double re, im;
};

/* Replaces the matrices of `right` by those of left^-1 right. */
void sxl_divide_series(const struct sxl_expansion *left, struct sxl_expansion *right);

struct sxl_complex sxl_quotient(struct sxl_complex a, struct sxl_complex b);

/* The terms 1 and 2 of the logarithm of a series. Its term 0 is left at 0. */
void sxl_logarithm_series(const struct sxl_complex series[SXL_TERMS],
                          struct sxl_complex logarithm[SXL_TERMS]);

/* As sxl_logarithm_series(), of a mode's position in its own plane: sqrt(beta) exp(i phase). */
void sxl_phase_series(const struct sxl_expansion *normalizer, int mode,
                      struct sxl_complex logarithm[SXL_TERMS]);

/* The second derivative by the local delta of a value with these terms 1 and 2. */
static inline double sxl_second_by_local_delta(const struct sxl_expansion *map, double first,
                                               double second) {
  const double slope = map->point[1].at[FIELD_DELTA];
  const double bend = map->point[2].at[FIELD_DELTA];
  return 2.0 * (second * slope - first * bend) / (slope * slope * slope);
}

#endif
