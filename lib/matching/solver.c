#include "matching/solver.h"

#include "base/memory.h"
#include "matching/linear.h"
#include "matching/step.h"

#include <string.h>

/* A step is judged by the share of the predicted gain that it achieves. */
#define ACCEPTABLE 0.01
#define POOR 0.25
#define GOOD 0.75

/* While each step cuts the cost to this share, Broyden's update stands in for a new Jacobian. */
#define FAST_PROGRESS 0.05

/* At a minimum, no step is predicted to gain this share of the cost. */
#define NEGLIGIBLE_GAIN 1e-12

/* A variable has no effect if its whole scale moves no residual by this share of its allowance. */
#define NEGLIGIBLE_EFFECT 1e-4

/* A search that gains less than this share of the cost in so many trials is stuck. */
#define SLOW_PROGRESS 1e-3
enum { PATIENCE = 40 };

enum { MAX_DOUBLINGS = 8 };

/* Steps are measured in `units`, so the Jacobian is by x / units. */
struct solver {
  const struct sxl_least_squares *problem;
  struct sxl_search *search;
  double *residuals, *trial_residuals, *jacobian;
  double *units, *step, *trial, *lower, *upper;
  double cost, trial_cost, radius;
  bool is_determined; /* The equalities leave no freedom. */
  bool is_exact;      /* The Jacobian was computed at the present point. */
  bool was_barred;    /* The last step that was refused had no solution. */
  int64_t barred_steps;
  double milestone; /* The cost after the last gain that was not slow, and the trials by then. */
  int64_t milestone_trials;
};

static double miss_at(const struct solver *solver, const double *residuals, int64_t row) {
  return sxl_miss(residuals[row], solver->problem->is_one_sided[row]);
}

static int64_t count_missed(const struct solver *solver) {
  int64_t missed = 0;
  for (int64_t row = 0; row < solver->problem->rows; ++row) {
    missed += fabs(miss_at(solver, solver->residuals, row)) > solver->problem->allowances[row];
  }
  return missed;
}

static double cost_of(const struct solver *solver, const double *residuals) {
  double cost = 0.0;
  for (int64_t row = 0; row < solver->problem->rows; ++row) {
    cost += miss_at(solver, residuals, row) * miss_at(solver, residuals, row);
  }
  return cost;
}

/* The norm of a column of the Jacobian, as the problem gives it. */
static double effect_of(const struct solver *solver, int64_t column) {
  const struct sxl_least_squares *problem = solver->problem;
  double sum = 0.0;
  for (int64_t row = 0; row < problem->rows; ++row) {
    const double entry = solver->jacobian[row * problem->columns + column];
    sum += entry * entry;
  }
  return sqrt(sum);
}

static bool moves_any_residual(const struct solver *solver, int64_t column) {
  const struct sxl_least_squares *problem = solver->problem;
  bool moves = false;
  for (int64_t row = 0; row < problem->rows && !moves; ++row) {
    const double change =
        solver->jacobian[row * problem->columns + column] * problem->scales[column];
    moves = fabs(change) > NEGLIGIBLE_EFFECT * problem->allowances[row];
  }
  return moves;
}

/* An effect that is only rounding must not be followed, so its column becomes 0. */
static void note_effects(const struct solver *solver) {
  const struct sxl_least_squares *problem = solver->problem;
  double largest = 0.0;
  for (int64_t j = 0; j < problem->columns; ++j) {
    largest = fmax(largest, effect_of(solver, j) * problem->scales[j]);
  }
  for (int64_t j = 0; j < problem->columns; ++j) {
    const bool is_real = moves_any_residual(solver, j) &&
                         effect_of(solver, j) * problem->scales[j] > SXL_RANK_THRESHOLD * largest;
    solver->search->has_effect[j] = solver->search->has_effect[j] || is_real;
    for (int64_t row = 0; !is_real && row < problem->rows; ++row) {
      solver->jacobian[row * problem->columns + j] = 0.0;
    }
  }
}

static int32_t find_whether_determined(struct solver *solver) {
  const struct sxl_least_squares *problem = solver->problem;
  struct sxl_linear_system system = {problem->rows, 0, NULL};
  SXL_NEW(system.entries, problem->rows * (problem->columns + 1));
  for (int64_t j = 0; j < problem->columns; ++j) {
    const double effect = effect_of(solver, j);
    for (int64_t row = 0; effect > 0.0 && row < problem->rows; ++row) {
      system.entries[system.columns * system.rows + row] =
          problem->is_one_sided[row] ? 0.0 : solver->jacobian[row * problem->columns + j] / effect;
    }
    system.columns += effect > 0.0;
  }
  int64_t rank = 0;
  const int32_t status = sxl_solve_linear(system, 0.0, solver->step, &rank);
  solver->is_determined = rank == system.columns;
  free(system.entries);
  return status;
}

/* Where there is freedom, the problem's scales choose the solution. Where there is none, units of
 * equal effect make the search independent of the scales (Moré, 1978). */
static int32_t differentiate(struct solver *solver) {
  const struct sxl_least_squares *problem = solver->problem;
  SXL_TRY(problem->differentiate(problem->context, solver->search->x, solver->jacobian));
  note_effects(solver);
  if (++solver->search->jacobians == 1) {
    SXL_TRY(find_whether_determined(solver));
  }
  for (int64_t j = 0; j < problem->columns; ++j) {
    const double effect = effect_of(solver, j);
    if (!solver->is_determined) {
      solver->units[j] = problem->scales[j];
    } else if (effect > 0.0 && (solver->units[j] == 0.0 || effect * solver->units[j] > 1.0)) {
      solver->units[j] = 1.0 / effect;
    }
    for (int64_t row = 0; row < problem->rows; ++row) {
      solver->jacobian[row * problem->columns + j] *= solver->units[j];
    }
  }
  solver->is_exact = true;
  return SXL_OK;
}

/* Makes the Jacobian agree with the step just taken, by the least change (Broyden, 1965). */
static void update_jacobian(const struct solver *solver) {
  const int64_t columns = solver->problem->columns;
  const double square = sxl_dot(columns, solver->step, solver->step);
  for (int64_t row = 0; row < solver->problem->rows; ++row) {
    double *slopes = solver->jacobian + row * columns;
    const double error = solver->trial_residuals[row] - solver->residuals[row] -
                         sxl_dot(columns, slopes, solver->step);
    for (int64_t j = 0; j < columns; ++j) {
      slopes[j] += error * solver->step[j] / square;
    }
  }
}

/* Finds the next step, and the gain that is predicted for it. */
static int32_t propose(const struct solver *solver, double *gain) {
  const struct sxl_least_squares *problem = solver->problem;
  for (int64_t j = 0; j < problem->columns; ++j) {
    const double unit = solver->units[j];
    solver->lower[j] = unit > 0.0 ? (problem->lower[j] - solver->search->x[j]) / unit : 0.0;
    solver->upper[j] = unit > 0.0 ? (problem->upper[j] - solver->search->x[j]) / unit : 0.0;
  }
  const struct sxl_model model = {problem->rows,    problem->columns,      solver->residuals,
                                  solver->jacobian, problem->is_one_sided, solver->lower,
                                  solver->upper};
  SXL_TRY(sxl_find_step(&model, solver->radius, solver->step));
  *gain = solver->cost - sxl_predict_cost(&model, solver->step);
  return SXL_OK;
}

/* Evaluates a multiple of the step. The cost is infinite where that has no solution. */
static int32_t try_step(struct solver *solver, double multiple) {
  const struct sxl_least_squares *problem = solver->problem;
  for (int64_t j = 0; j < problem->columns; ++j) {
    const double step = multiple * solver->step[j];
    const double x = solver->search->x[j] + step * solver->units[j];
    solver->trial[j] = step < 0.0 && step <= solver->lower[j]   ? problem->lower[j]
                       : step > 0.0 && step >= solver->upper[j] ? problem->upper[j]
                                                                : x;
    solver->trial[j] = fmin(fmax(solver->trial[j], problem->lower[j]), problem->upper[j]);
  }
  SXL_TRY(problem->report(problem->context, solver->search->trials++, solver->search->missed));
  const int32_t status =
      problem->evaluate(problem->context, solver->trial, solver->trial_residuals);
  solver->trial_cost = status == SXL_OK ? cost_of(solver, solver->trial_residuals) : INFINITY;
  return status == SXL_ERROR_NO_SOLUTION ? SXL_OK : status;
}

static void accept(struct solver *solver) {
  const struct sxl_least_squares *problem = solver->problem;
  memcpy(solver->search->x, solver->trial, (size_t)problem->columns * sizeof(double));
  memcpy(solver->residuals, solver->trial_residuals, (size_t)problem->rows * sizeof(double));
  solver->cost = solver->trial_cost;
  solver->is_exact = false;
}

static bool has_trials_left(const struct solver *solver) {
  return solver->search->trials < solver->problem->max_trials;
}

/* Beside a stop band a tune is so steep that no predicted step crosses the band. So where steps
 * keep ending in one, they are lengthened until they come out on its other side. */
static int32_t try_longer_steps(struct solver *solver) {
  for (int doublings = 1;
       doublings <= MAX_DOUBLINGS && isinf(solver->trial_cost) && has_trials_left(solver);
       ++doublings) {
    SXL_TRY(try_step(solver, (double)(1 << doublings)));
  }
  return SXL_OK;
}

/* Tries the proposed step, and adapts the radius. `renews` tells whether a Jacobian is due. */
static int32_t take_step(struct solver *solver, double gain, bool *renews) {
  const double length = sxl_norm(solver->problem->columns, solver->step);
  SXL_TRY(try_step(solver, 1.0));
  const double quality = (solver->cost - solver->trial_cost) / gain;
  *renews = !solver->is_exact;
  if (quality > GOOD) {
    solver->radius = fmax(solver->radius, 2.0 * length);
  } else if (quality < POOR && solver->is_exact) {
    solver->radius = (quality > ACCEPTABLE ? 0.5 : 0.25) * length;
  }
  if (quality > ACCEPTABLE) {
    *renews = solver->trial_cost > FAST_PROGRESS * solver->cost;
    update_jacobian(solver);
    accept(solver);
  } else if (solver->is_exact) {
    solver->was_barred = isinf(solver->trial_cost);
    if (solver->was_barred && ++solver->barred_steps % 3 == 0) {
      SXL_TRY(try_longer_steps(solver));
      if (solver->trial_cost < solver->cost) {
        accept(solver);
        solver->radius = INFINITY;
        *renews = true;
      }
    }
  }
  return SXL_OK;
}

/* Whether the radius, which the last refusal has shortened, is what limits the step. */
static bool is_barred(const struct solver *solver) {
  return solver->was_barred &&
         sxl_norm(solver->problem->columns, solver->step) > 0.5 * solver->radius;
}

static bool is_stuck(struct solver *solver) {
  if (solver->cost < (1.0 - SLOW_PROGRESS) * solver->milestone) {
    solver->milestone = solver->cost;
    solver->milestone_trials = solver->search->trials;
  }
  return !solver->problem->needs_minimum &&
         solver->search->trials - solver->milestone_trials >= PATIENCE;
}

static int32_t iterate(struct solver *solver) {
  struct sxl_search *search = solver->search;
  SXL_TRY(solver->problem->evaluate(solver->problem->context, search->x, solver->residuals));
  solver->cost = cost_of(solver, solver->residuals);
  bool renews = true;
  while ((search->missed = count_missed(solver)) > 0) {
    if (!has_trials_left(solver)) {
      search->ending = ENDING_EXHAUSTED;
      return SXL_OK;
    }
    const int32_t status = renews ? differentiate(solver) : SXL_OK;
    if (status == SXL_ERROR_NO_SOLUTION && search->jacobians > 0) {
      /* A point may lie so near the edge of stability that it has no derivatives. */
      search->ending = ENDING_BARRED;
      return SXL_OK;
    }
    SXL_TRY(status);
    double gain = 0.0;
    SXL_TRY(propose(solver, &gain));
    if (gain > NEGLIGIBLE_GAIN * solver->cost && !is_stuck(solver)) {
      SXL_TRY(take_step(solver, gain, &renews));
    } else if (solver->is_exact) {
      search->ending = is_barred(solver) ? ENDING_BARRED : ENDING_MINIMUM;
      return SXL_OK;
    } else {
      renews = true;
    }
  }
  search->ending = ENDING_MET;
  return SXL_OK;
}

int32_t sxl_minimize(const struct sxl_least_squares *problem, struct sxl_search *search) {
  const int64_t rows = problem->rows;
  const int64_t columns = problem->columns;
  struct solver solver = {
      .problem = problem, .search = search, .radius = INFINITY, .milestone = INFINITY};
  SXL_NEW(solver.residuals, 2 * rows + 5 * columns + rows * columns);
  solver.trial_residuals = solver.residuals + rows;
  solver.units = solver.trial_residuals + rows;
  solver.step = solver.units + columns;
  solver.trial = solver.step + columns;
  solver.lower = solver.trial + columns;
  solver.upper = solver.lower + columns;
  solver.jacobian = solver.upper + columns;
  const int32_t status = iterate(&solver);
  free(solver.residuals);
  return status;
}
