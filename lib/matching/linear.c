/* A complete orthogonal decomposition by Householder's reflections; see Golub and Van Loan, Matrix
 * Computations, chapter 5. */
#include "matching/linear.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

double sxl_dot(int64_t count, const double *left, const double *right) {
  /* Four sums hide the latency of addition. Their order is fixed, and so are the bits. */
  double sums[4] = {0};
  int64_t i = 0;
  for (; i + 4 <= count; i += 4) {
    for (int lane = 0; lane < 4; ++lane) {
      sums[lane] += left[i + lane] * right[i + lane];
    }
  }
  for (; i < count; ++i) {
    sums[0] += left[i] * right[i];
  }
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

double sxl_norm(int64_t count, const double *values) {
  return sqrt(sxl_dot(count, values, values));
}

/* Replaces a vector by the unit normal of the mirror that takes it to the first axis, and returns
 * its image there. */
static double make_reflection(int64_t count, double *vector) {
  const double image = -copysign(sxl_norm(count, vector), vector[0]);
  vector[0] -= image;
  const double length = sxl_norm(count, vector);
  for (int64_t i = 0; i < count; ++i) {
    vector[i] /= length;
  }
  return image;
}

static void reflect(int64_t count, const double *normal, double *vector) {
  const double twice = 2.0 * sxl_dot(count, normal, vector);
  for (int64_t i = 0; i < count; ++i) {
    vector[i] -= twice * normal[i];
  }
}

static void swap_columns(struct sxl_linear_system system, int64_t *order, int64_t a, int64_t b) {
  for (int64_t row = 0; row < system.rows; ++row) {
    const double entry = system.entries[a * system.rows + row];
    system.entries[a * system.rows + row] = system.entries[b * system.rows + row];
    system.entries[b * system.rows + row] = entry;
  }
  const int64_t column = order[a];
  order[a] = order[b];
  order[b] = column;
}

/* Makes the first rows of A upper triangular, with the columns in `order`, and returns their
 * number. The rows below them hold only rounding. */
static int64_t triangulate(struct sxl_linear_system system, int64_t *order) {
  const int64_t rows = system.rows;
  double threshold = 0.0;
  int64_t rank = 0;
  for (; rank < rows && rank < system.columns; ++rank) {
    int64_t pivot = rank;
    double largest = 0.0;
    for (int64_t column = rank; column < system.columns; ++column) {
      const double size = sxl_norm(rows - rank, system.entries + column * rows + rank);
      pivot = size > largest ? column : pivot;
      largest = fmax(size, largest);
    }
    threshold = rank == 0 ? SXL_RANK_THRESHOLD * largest : threshold;
    if (largest <= threshold) {
      break;
    }
    swap_columns(system, order, rank, pivot);
    double *normal = system.entries + rank * rows + rank;
    const double diagonal = make_reflection(rows - rank, normal);
    for (int64_t column = rank + 1; column <= system.columns; ++column) {
      reflect(rows - rank, normal, system.entries + column * rows + rank);
    }
    memset(normal, 0, (size_t)(rows - rank) * sizeof *normal);
    normal[0] = diagonal;
  }
  return rank;
}

/* The damped solution of R x = c is the start of the shortest y with [R, damping I] y = c. That
 * matrix is made lower triangular from the right, row by row. */
static void solve_shortest(struct sxl_linear_system system, int64_t rank, double damping,
                           double *wide, double *y) {
  const int64_t width = system.columns + rank;
  for (int64_t row = 0; row < rank; ++row) {
    double *entries = wide + row * width;
    for (int64_t column = 0; column < system.columns; ++column) {
      entries[column] = system.entries[column * system.rows + row];
    }
    entries[system.columns + row] = damping;
    for (int64_t above = 0; above < row; ++above) {
      reflect(system.columns + 1, wide + above * width + above, entries + above);
    }
    const double side = system.entries[system.columns * system.rows + row];
    y[row] = (side - sxl_dot(row, entries, y)) / make_reflection(system.columns + 1, entries + row);
  }
  for (int64_t row = rank - 1; row >= 0; --row) {
    reflect(system.columns + 1, wide + row * width + row, y + row);
  }
}

int32_t sxl_solve_linear(struct sxl_linear_system system, double damping, double *x,
                         int64_t *rank) {
  int64_t *order = NULL;
  SXL_NEW(order, system.columns);
  for (int64_t column = 0; column < system.columns; ++column) {
    order[column] = column;
  }
  *rank = triangulate(system, order);
  const int64_t width = system.columns + *rank;
  double *y = sxl_allocate((*rank + 1) * width, sizeof *y);
  const int32_t status = y != NULL ? SXL_OK : SXL_ERROR_MEMORY;
  if (status == SXL_OK) {
    solve_shortest(system, *rank, damping, y + width, y);
    for (int64_t column = 0; column < system.columns; ++column) {
      x[order[column]] = y[column];
    }
  }
  free(y);
  free(order);
  return status;
}
