/* A match, with its names looked up in the lines as they are now. */
#ifndef SXL_MATCHING_PROBLEM_H
#define SXL_MATCHING_PROBLEM_H

#include "matching/values.h"

/* A match as it was asked for. */
struct sxl_match_request {
  struct sxl_lines lines;
  struct sxl_variation *variations;
  int64_t variation_count;
  struct sxl_target *targets;
  int64_t target_count;
};

/* What a target asks of one value. */
struct sxl_condition {
  const struct sxl_target *target;
  double goal, tolerance;
  double start, value;
};

/* It starts zeroed, and is to be freed even after a failure. */
struct sxl_problem {
  struct sxl_variables variables;
  struct sxl_values values;
  struct sxl_condition *conditions; /* One for each value. */
  int64_t condition_capacity;
  double *numbers; /* Room for each value. */
  double *x;       /* The variables, as the tables have them if `is_current`. */
  bool is_current;
};

/* Finds the variables. */
int32_t sxl_problem_open(struct sxl_problem *problem, const struct sxl_match_request *request);

/* Finds the targets' values, and takes them for those of the start. */
int32_t sxl_problem_add_targets(struct sxl_problem *problem,
                                const struct sxl_match_request *request);

/* Restores the lines, unless their changes were kept. */
void sxl_problem_free(struct sxl_problem *problem);

/* Sets the variables, and brings the conditions' values up to date. */
int32_t sxl_problem_move(struct sxl_problem *problem, const double *x);

/* The weighted miss, in tolerances. That of a one-sided condition is negative where it is met. */
double sxl_residual_of(const struct sxl_condition *condition);

/* The miss in tolerances, which is met up to 1. */
double sxl_excess_of(const struct sxl_condition *condition);

/* The Jacobian of the residuals, at the last move. */
int32_t sxl_problem_differentiate(const struct sxl_problem *problem, double *jacobian);

#endif
