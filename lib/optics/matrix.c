#include "optics/matrix.h"

#include <math.h>

enum { N = SXL_PHASE_SPACE };

const char *sxl_plane_name(int plane) {
  static const char *const names[SXL_PLANES] = {"horizontal", "vertical", "longitudinal"};
  return names[plane];
}

struct sxl_matrix sxl_identity(void) {
  struct sxl_matrix identity = {0};
  for (int i = 0; i < N; ++i) {
    identity.at[i][i] = 1.0;
  }
  return identity;
}

struct sxl_matrix sxl_product(const struct sxl_matrix *left, const struct sxl_matrix *right) {
  struct sxl_matrix product = {0};
  for (int i = 0; i < N; ++i) {
    for (int k = 0; k < N; ++k) {
      for (int j = 0; j < N; ++j) {
        product.at[i][j] += left->at[i][k] * right->at[k][j];
      }
    }
  }
  return product;
}

struct sxl_vector sxl_apply(const struct sxl_matrix *matrix, struct sxl_vector vector) {
  struct sxl_vector image = {0};
  for (int i = 0; i < N; ++i) {
    for (int j = 0; j < N; ++j) {
      image.at[i] += matrix->at[i][j] * vector.at[j];
    }
  }
  return image;
}

static void swap_rows(struct sxl_matrix *matrix, int first, int second) {
  for (int j = 0; j < N; ++j) {
    const double kept = matrix->at[first][j];
    matrix->at[first][j] = matrix->at[second][j];
    matrix->at[second][j] = kept;
  }
}

/* Gauss-Jordan elimination, with partial pivoting. */
struct sxl_matrix sxl_inverse(struct sxl_matrix matrix) {
  struct sxl_matrix inverse = sxl_identity();
  for (int k = 0; k < N; ++k) {
    int best = k;
    for (int i = k + 1; i < N; ++i) {
      best = fabs(matrix.at[i][k]) > fabs(matrix.at[best][k]) ? i : best;
    }
    swap_rows(&matrix, k, best);
    swap_rows(&inverse, k, best);
    const double pivot = matrix.at[k][k];
    for (int j = 0; j < N; ++j) {
      matrix.at[k][j] /= pivot;
      inverse.at[k][j] /= pivot;
    }
    for (int i = 0; i < N; ++i) {
      const double factor = matrix.at[i][k];
      for (int j = 0; i != k && j < N; ++j) {
        matrix.at[i][j] -= factor * matrix.at[k][j];
        inverse.at[i][j] -= factor * inverse.at[k][j];
      }
    }
  }
  return inverse;
}

struct sxl_vector sxl_solve_periodic(const struct sxl_matrix *turn, int planes,
                                     struct sxl_vector right) {
  struct sxl_matrix system = sxl_identity();
  struct sxl_vector known = {0};
  for (int i = 0; i < 2 * planes; ++i) {
    known.at[i] = right.at[i];
    for (int j = 0; j < 2 * planes; ++j) {
      system.at[i][j] = turn->at[i][j] - system.at[i][j];
    }
  }
  const struct sxl_matrix inverse = sxl_inverse(system);
  return sxl_apply(&inverse, known);
}

bool sxl_vector_is_finite(struct sxl_vector vector) {
  bool finite = true;
  for (int i = 0; i < N; ++i) {
    finite = finite && isfinite(vector.at[i]);
  }
  return finite;
}
