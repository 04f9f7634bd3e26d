#include "taylor/series/matrices.h"

void sxl_series_matrix_set(const struct sxl_algebra *algebra, struct sxl_series *out,
                           const double *numbers) {
  for (int entry = 0; entry < SXL_MATRIX_ENTRIES; ++entry) {
    sxl_series_set(algebra, &out[entry], numbers != NULL ? numbers[entry] : 0.0);
  }
}

static bool is_number(const struct sxl_series *a) {
  return a->coordinates == 0 && !a->has_knobs;
}

void sxl_series_matrix_add_product(const struct sxl_algebra *algebra, int size,
                                   struct sxl_series *out, double factor,
                                   const struct sxl_series *a, const struct sxl_series *b) {
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j < size; ++j) {
      struct sxl_series *sum = SXL_ENTRY(out, i, j);
      for (int k = 0; k < size; ++k) {
        const struct sxl_series *left = SXL_ENTRY(a, i, k);
        const struct sxl_series *right = SXL_ENTRY(b, k, j);
        if (is_number(left)) {
          sxl_series_combine(algebra, sum, 1.0, sum, factor * left->terms[0], right);
        } else {
          sxl_series_add_product(algebra, sum, factor, left, right);
        }
      }
    }
  }
}
