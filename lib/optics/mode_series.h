/* Normalising matrices, and their phases, as Taylor series in delta. */
#ifndef SXL_OPTICS_MODE_SERIES_H
#define SXL_OPTICS_MODE_SERIES_H

#include "optics/passage.h"

struct sxl_matrix_series {
  struct sxl_matrix terms[SXL_TERMS];
};

struct sxl_complex {
  double re, im;
};

/* The normalising matrices at a row, from those at the start. */
struct sxl_matrix_series sxl_carry_series(const struct sxl_expansion *map,
                                          const struct sxl_matrix_series *first);

/* The normalising matrices at the start, from those at a row. */
struct sxl_matrix_series sxl_carry_series_back(const struct sxl_expansion *map,
                                               const struct sxl_matrix_series *later);

/* The terms 1 and 2 of the logarithm of a series. Its term 0 is left at 0. */
void sxl_logarithm_series(const struct sxl_complex series[SXL_TERMS],
                          struct sxl_complex logarithm[SXL_TERMS]);

/* As sxl_logarithm_series(), of a mode's position in its own plane: sqrt(beta) exp(i phase). */
void sxl_phase_series(const struct sxl_matrix_series *normalizer, int mode,
                      struct sxl_complex logarithm[SXL_TERMS]);

/* The second derivative by the local delta of a value with these terms 1 and 2. */
static inline double sxl_second_by_local_delta(const struct sxl_expansion *map, double first,
                                               double second) {
  const double slope = map->terms[1].point.at[FIELD_DELTA];
  const double bend = map->terms[2].point.at[FIELD_DELTA];
  return 2.0 * (second * slope - first * bend) / (slope * slope * slope);
}

#endif
