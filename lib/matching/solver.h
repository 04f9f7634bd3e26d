/* Nonlinear least squares with bounds. docs/internals/methods.md describes the method. */
#ifndef SXL_MATCHING_SOLVER_H
#define SXL_MATCHING_SOLVER_H

#include "base/error.h"

#include <stdbool.h>

struct sxl_least_squares {
  int64_t rows, columns;
  const bool *is_one_sided;
  const double *allowances; /* The largest miss with which each residual is met. */
  const double *lower, *upper;
  const double *scales; /* Changes of the variables that count as equally large. */
  int64_t max_trials;
  bool needs_minimum; /* Otherwise the search ends as soon as it is clear that it is stuck. */

  void *context;
  /* SXL_ERROR_NO_SOLUTION makes the solver try another step. Any other failure ends the search. */
  int32_t (*evaluate)(void *context, const double *x, double *residuals);
  int32_t (*differentiate)(void *context, const double *x, double *jacobian);
  int32_t (*report)(void *context, int64_t trials, int64_t missed);
};

enum sxl_ending {
  ENDING_MET,      /* Every residual is within its allowance. */
  ENDING_MINIMUM,  /* No small step lowers the cost. */
  ENDING_BARRED,   /* The steps that would lower it cannot be evaluated. */
  ENDING_EXHAUSTED /* The trials have run out. */
};

/* The arrays are the caller's. */
struct sxl_search {
  double *x;        /* The start, within the bounds; and then the best point found. */
  bool *has_effect; /* Whether any Jacobian has shown an effect of the variable. */
  enum sxl_ending ending;
  int64_t trials, jacobians, missed;
};

int32_t sxl_minimize(const struct sxl_least_squares *problem, struct sxl_search *search);

#endif
