/* Linear least squares, for a matrix of any shape and rank. */
#ifndef SXL_MATCHING_LINEAR_H
#define SXL_MATCHING_LINEAR_H

#include "base/error.h"

/* A direction that is this much weaker than the strongest is taken for rounding. */
#define SXL_RANK_THRESHOLD 1e-11

/* The system A x = b. A lies column by column, and b follows it as one more column. */
struct sxl_linear_system {
  int64_t rows, columns;
  double *entries;
};

/* Finds the shortest x that minimises |A x - b|^2 + damping^2 |x|^2, and the rank of A. The system
 * is overwritten. */
int32_t sxl_solve_linear(struct sxl_linear_system system, double damping, double *x, int64_t *rank);

double sxl_dot(int64_t count, const double *left, const double *right);
double sxl_norm(int64_t count, const double *values);

#endif
