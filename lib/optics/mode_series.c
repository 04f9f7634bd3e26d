#include "optics/mode_series.h"

static void subtract_product(struct sxl_matrix *sum, const struct sxl_matrix *left,
                             const struct sxl_matrix *right) {
  const struct sxl_matrix product = sxl_product(left, right);
  for (int i = 0; i < SXL_PHASE_SPACE; ++i) {
    for (int j = 0; j < SXL_PHASE_SPACE; ++j) {
      sum->at[i][j] -= product.at[i][j];
    }
  }
}

void sxl_divide_series(const struct sxl_expansion *left, struct sxl_expansion *right) {
  const struct sxl_matrix inverse = sxl_inverse(left->matrix[0]);
  for (int term = 0; term < SXL_TERMS; ++term) {
    for (int k = 1; k <= term; ++k) {
      subtract_product(&right->matrix[term], &left->matrix[k], &right->matrix[term - k]);
    }
    right->matrix[term] = sxl_product(&inverse, &right->matrix[term]);
  }
}

struct sxl_complex sxl_quotient(struct sxl_complex a, struct sxl_complex b) {
  const double square = b.re * b.re + b.im * b.im;
  return (struct sxl_complex){(a.re * b.re + a.im * b.im) / square,
                              (a.im * b.re - a.re * b.im) / square};
}

void sxl_logarithm_series(const struct sxl_complex series[SXL_TERMS],
                          struct sxl_complex logarithm[SXL_TERMS]) {
  const struct sxl_complex first = sxl_quotient(series[1], series[0]);
  const struct sxl_complex second = sxl_quotient(series[2], series[0]);
  logarithm[0] = (struct sxl_complex){0};
  logarithm[1] = first;
  logarithm[2] = (struct sxl_complex){second.re - 0.5 * (first.re * first.re - first.im * first.im),
                                      second.im - first.re * first.im};
}

void sxl_phase_series(const struct sxl_expansion *normalizer, int mode,
                      struct sxl_complex logarithm[SXL_TERMS]) {
  struct sxl_complex position[SXL_TERMS];
  for (int term = 0; term < SXL_TERMS; ++term) {
    const struct sxl_block own = sxl_get_block(&normalizer->matrix[term], mode, mode);
    position[term] = (struct sxl_complex){own.a, own.b};
  }
  sxl_logarithm_series(position, logarithm);
}
