#include "optics/mode_series.h"

static void add_product(struct sxl_matrix *sum, double sign, const struct sxl_matrix *left,
                        const struct sxl_matrix *right) {
  const struct sxl_matrix product = sxl_product(left, right);
  for (int i = 0; i < SXL_PHASE_SPACE; ++i) {
    for (int j = 0; j < SXL_PHASE_SPACE; ++j) {
      sum->at[i][j] += sign * product.at[i][j];
    }
  }
}

struct sxl_matrix_series sxl_carry_series(const struct sxl_expansion *map,
                                          const struct sxl_matrix_series *first) {
  struct sxl_matrix_series carried = {0};
  for (int term = 0; term < SXL_TERMS; ++term) {
    for (int k = 0; k <= term; ++k) {
      add_product(&carried.terms[term], 1.0, &map->terms[k].matrix, &first->terms[term - k]);
    }
  }
  return carried;
}

struct sxl_matrix_series sxl_carry_series_back(const struct sxl_expansion *map,
                                               const struct sxl_matrix_series *later) {
  const struct sxl_matrix inverse = sxl_inverse(map->terms[0].matrix);
  struct sxl_matrix_series first;
  for (int term = 0; term < SXL_TERMS; ++term) {
    struct sxl_matrix rest = later->terms[term];
    for (int k = 1; k <= term; ++k) {
      add_product(&rest, -1.0, &map->terms[k].matrix, &first.terms[term - k]);
    }
    first.terms[term] = sxl_product(&inverse, &rest);
  }
  return first;
}

static struct sxl_complex quotient(struct sxl_complex a, struct sxl_complex b) {
  const double square = b.re * b.re + b.im * b.im;
  return (struct sxl_complex){(a.re * b.re + a.im * b.im) / square,
                              (a.im * b.re - a.re * b.im) / square};
}

void sxl_logarithm_series(const struct sxl_complex series[SXL_TERMS],
                          struct sxl_complex logarithm[SXL_TERMS]) {
  const struct sxl_complex first = quotient(series[1], series[0]);
  const struct sxl_complex second = quotient(series[2], series[0]);
  logarithm[0] = (struct sxl_complex){0};
  logarithm[1] = first;
  logarithm[2] = (struct sxl_complex){second.re - 0.5 * (first.re * first.re - first.im * first.im),
                                      second.im - first.re * first.im};
}

void sxl_phase_series(const struct sxl_matrix_series *normalizer, int mode,
                      struct sxl_complex logarithm[SXL_TERMS]) {
  struct sxl_complex position[SXL_TERMS];
  for (int term = 0; term < SXL_TERMS; ++term) {
    const struct sxl_block own = sxl_get_block(&normalizer->terms[term], mode, mode);
    position[term] = (struct sxl_complex){own.a, own.b};
  }
  sxl_logarithm_series(position, logarithm);
}
