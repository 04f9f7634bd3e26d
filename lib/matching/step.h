/* The best step for a linear model of the residuals, within bounds and a trust region. */
#ifndef SXL_MATCHING_STEP_H
#define SXL_MATCHING_STEP_H

#include "base/error.h"

#include <math.h>
#include <stdbool.h>

/* The part of a residual that counts. A one-sided residual is met at any value up to 0. */
static inline double sxl_miss(double residual, bool is_one_sided) {
  return is_one_sided ? fmax(residual, 0.0) : residual;
}

/* After a step p, the residuals are `residuals` + `jacobian` p. */
struct sxl_model {
  int64_t rows, columns;
  const double *residuals;
  const double *jacobian; /* Row by row. */
  const bool *is_one_sided;
  const double *lower, *upper; /* The bounds of p, on either side of 0. */
};

/* The sum of the squared misses that the model predicts. */
double sxl_predict_cost(const struct sxl_model *model, const double *step);

/* Finds the step of the least cost that is no longer than `radius`, which may be infinite. Of
 * several such steps, it is the shortest. */
int32_t sxl_find_step(const struct sxl_model *model, double radius, double *step);

#endif
