/* The cost is convex, and quadratic between the places where a variable meets a bound or a
 * one-sided residual changes its sign. An active-set method goes from one such piece to the next.
 */
#include "matching/step.h"

#include "base/memory.h"
#include "matching/linear.h"

#include <string.h>

enum { MAX_HALVINGS = 40, MAX_BISECTIONS = 30 };

/* A step of at least this share of the radius is near enough to it. */
#define LONG_ENOUGH 0.8

/* The relative error of a cost. */
#define ROUNDING 1e-14

struct search {
  const struct sxl_model *model;
  double damping;
  double *step;
  double *goal, *trial, *gradient, *solution; /* Each has a value for each variable. */
  double *entries;
  bool *is_held; /* The variable stays at its bound. */
  bool has_one_sided;
};

static double predicted_residual(const struct sxl_model *model, int64_t row, const double *step) {
  return model->residuals[row] +
         sxl_dot(model->columns, model->jacobian + row * model->columns, step);
}

static double predicted_miss(const struct sxl_model *model, int64_t row, const double *step) {
  return sxl_miss(predicted_residual(model, row, step), model->is_one_sided[row]);
}

double sxl_predict_cost(const struct sxl_model *model, const double *step) {
  double cost = 0.0;
  for (int64_t row = 0; row < model->rows; ++row) {
    const double miss = predicted_miss(model, row, step);
    cost += miss * miss;
  }
  return cost;
}

static double damped_cost(const struct search *search, const double *step) {
  const double penalty = search->damping * sxl_norm(search->model->columns, step);
  return sxl_predict_cost(search->model, step) + penalty * penalty;
}

/* Half the gradient of the damped cost. */
static void find_gradient(const struct search *search) {
  const struct sxl_model *model = search->model;
  for (int64_t j = 0; j < model->columns; ++j) {
    search->gradient[j] = search->damping * search->damping * search->step[j];
  }
  for (int64_t row = 0; row < model->rows; ++row) {
    const double miss = predicted_miss(model, row, search->step);
    for (int64_t j = 0; miss != 0.0 && j < model->columns; ++j) {
      search->gradient[j] += miss * model->jacobian[row * model->columns + j];
    }
  }
}

/* A one-sided residual that the step has brought to 0 stays active, despite its rounding. */
static bool is_active(const struct search *search, int64_t row) {
  const struct sxl_model *model = search->model;
  return !model->is_one_sided[row] ||
         predicted_residual(model, row, search->step) > -1e-9 * fabs(model->residuals[row]);
}

/* The goal is the minimum of the present quadratic piece. */
static int32_t find_goal(const struct search *search) {
  const struct sxl_model *model = search->model;
  struct sxl_linear_system system = {.entries = search->entries};
  for (int64_t row = 0; row < model->rows; ++row) {
    system.rows += is_active(search, row);
  }
  for (int64_t j = 0; j < model->columns; ++j) {
    search->goal[j] = search->is_held[j] ? search->step[j] : 0.0;
  }
  for (int64_t row = 0, filled = 0; row < model->rows; ++row) {
    if (is_active(search, row)) {
      system.columns = 0;
      for (int64_t j = 0; j < model->columns; ++j) {
        if (!search->is_held[j]) {
          system.entries[system.columns++ * system.rows + filled] =
              model->jacobian[row * model->columns + j];
        }
      }
      system.entries[system.columns * system.rows + filled++] =
          -predicted_residual(model, row, search->goal);
    }
  }
  int64_t rank = 0;
  SXL_TRY(sxl_solve_linear(system, search->damping, search->solution, &rank));
  for (int64_t j = 0, solved = 0; j < model->columns && rank > 0; ++j) {
    search->goal[j] = search->is_held[j] ? search->step[j] : search->solution[solved++];
  }
  return SXL_OK;
}

/* The share of the way to the goal at which a variable meets a bound; infinite if it meets none. */
static double share_at_bound(const struct search *search, int64_t j) {
  const double goal = search->goal[j];
  const double bound = fmin(fmax(goal, search->model->lower[j]), search->model->upper[j]);
  return bound != goal ? (bound - search->step[j]) / (goal - search->step[j]) : INFINITY;
}

static double try_share(const struct search *search, double share) {
  for (int64_t j = 0; j < search->model->columns; ++j) {
    const double goal = search->goal[j];
    const double end = fmin(fmax(goal, search->model->lower[j]), search->model->upper[j]);
    const bool is_at_end = share >= fmin(share_at_bound(search, j), 1.0);
    search->trial[j] = is_at_end ? end : search->step[j] + share * (goal - search->step[j]);
  }
  return damped_cost(search, search->trial);
}

/* Moves towards the goal, and holds each variable that meets a bound. Returns whether that has led
 * to another piece. */
static bool advance(const struct search *search) {
  const struct sxl_model *model = search->model;
  const double cost = (1.0 + ROUNDING) * damped_cost(search, search->step);
  double first_bound = 1.0;
  for (int64_t j = 0; j < model->columns; ++j) {
    first_bound = fmin(first_bound, share_at_bound(search, j));
  }
  /* The whole way is tried first, since it can settle many bounds at once. */
  double share = 1.0;
  for (int halving = 0; try_share(search, share) > cost && share > 0.0; ++halving) {
    share = share > first_bound ? first_bound : halving < MAX_HALVINGS ? 0.5 * share : 0.0;
  }
  bool is_new = share > 0.0 && share < 1.0;
  for (int64_t j = 0; j < model->columns; ++j) {
    if (share_at_bound(search, j) <= share) {
      search->is_held[j] = is_new = true;
    }
  }
  for (int64_t row = 0; row < model->rows && !is_new; ++row) {
    is_new = model->is_one_sided[row] && !is_active(search, row) &&
             predicted_residual(model, row, search->trial) > 0.0;
  }
  memcpy(search->step, search->trial, (size_t)model->columns * sizeof *search->step);
  return is_new;
}

/* Frees the held variables that would lower the cost, or only the steepest. Tells if there is any.
 */
static bool release(const struct search *search, bool only_steepest) {
  const struct sxl_model *model = search->model;
  find_gradient(search);
  int64_t best = -1;
  double steepest = 0.0;
  for (int64_t j = 0; j < model->columns; ++j) {
    const double slope = search->gradient[j];
    const double bound = slope > 0.0 ? model->lower[j] : model->upper[j];
    if (search->is_held[j] && search->step[j] != bound && slope != 0.0) {
      search->is_held[j] = only_steepest;
      best = fabs(slope) > steepest ? j : best;
      steepest = fmax(fabs(slope), steepest);
    }
  }
  if (best >= 0) {
    search->is_held[best] = false;
  }
  return best >= 0;
}

static int32_t minimize(struct search *search, double damping) {
  const int64_t columns = search->model->columns;
  search->damping = damping;
  memset(search->step, 0, (size_t)columns * sizeof *search->step);
  memset(search->is_held, 0, (size_t)columns * sizeof *search->is_held);
  const double negligible = ROUNDING * damped_cost(search, search->step);
  double settled_cost = INFINITY;
  int stalls = 0;
  /* The limit only guards against a cycle, since the cost never rises. */
  for (int64_t piece = 0; piece < 100 + 10 * columns; ++piece) {
    SXL_TRY(find_goal(search));
    if (!advance(search)) {
      const double cost = damped_cost(search, search->step);
      /* Freeing many variables at once is faster, but only freeing one is sure to gain. */
      stalls = cost < settled_cost - negligible ? 0 : stalls + 1;
      settled_cost = cost;
      /* With one-sided residuals, the next piece may differ even if no variable is freed. */
      if (stalls > 1 || !(release(search, stalls > 0) || (search->has_one_sided && stalls == 0))) {
        break;
      }
    }
  }
  return SXL_OK;
}

/* The step shortens as the damping grows, and is at most |gradient| / damping^2 long. */
static int32_t fit_to_radius(struct search *search, double radius) {
  const int64_t columns = search->model->columns;
  SXL_TRY(minimize(search, 0.0));
  if (sxl_norm(columns, search->step) <= radius) {
    return SXL_OK;
  }
  memset(search->step, 0, (size_t)columns * sizeof *search->step);
  find_gradient(search);
  double high = sqrt(sxl_norm(columns, search->gradient) / radius);
  double low = SXL_RANK_THRESHOLD * high;
  for (int bisection = 0; bisection < MAX_BISECTIONS; ++bisection) {
    const double damping = sqrt(low * high);
    SXL_TRY(minimize(search, damping));
    const double length = sxl_norm(columns, search->step);
    if (length <= radius && length >= LONG_ENOUGH * radius) {
      return SXL_OK;
    }
    *(length > radius ? &low : &high) = damping;
  }
  return minimize(search, high);
}

int32_t sxl_find_step(const struct sxl_model *model, double radius, double *step) {
  const int64_t columns = model->columns;
  struct search search = {.model = model, .step = step};
  for (int64_t row = 0; row < model->rows; ++row) {
    search.has_one_sided = search.has_one_sided || model->is_one_sided[row];
  }
  SXL_NEW(search.is_held, columns);
  search.goal = sxl_allocate(4 * columns + model->rows * (columns + 1), sizeof *search.goal);
  int32_t status = SXL_ERROR_MEMORY;
  if (search.goal != NULL) {
    search.trial = search.goal + columns;
    search.gradient = search.trial + columns;
    search.solution = search.gradient + columns;
    search.entries = search.solution + columns;
    status = fit_to_radius(&search, radius);
  }
  free(search.goal);
  free(search.is_held);
  return status;
}
