#include "matching/run.h"

#include "base/memory.h"
#include "base/options.h"
#include "matching/report.h"

#include <float.h>
#include <math.h>
#include <string.h>

struct solving {
  struct sxl_problem problem;
  const struct sxl_match_run *run;
  struct sxl_search search;
  double *numbers;
  bool *flags;
};

static int32_t evaluate(void *context, const double *x, double *residuals) {
  struct solving *solving = context;
  struct sxl_problem *problem = &solving->problem;
  const int32_t status = sxl_problem_move(problem, x);
  for (int64_t i = 0; status == SXL_OK && i < problem->values.count; ++i) {
    residuals[i] = sxl_residual_of(&problem->conditions[i]);
  }
  /* A step may also take an attribute out of its range, or an expression out of its domain. */
  return status == SXL_ERROR_ARGUMENT && solving->search.trials > 0 ? SXL_ERROR_NO_SOLUTION
                                                                    : status;
}

static int32_t differentiate(void *context, const double *x, double *jacobian) {
  struct sxl_problem *problem = &((struct solving *)context)->problem;
  SXL_TRY(sxl_problem_move(problem, x));
  return sxl_problem_differentiate(problem, jacobian);
}

static int32_t report(void *context, int64_t trials, int64_t missed) {
  const struct sxl_match_run *run = ((struct solving *)context)->run;
  SXL_CHECK(run->progress == NULL || run->progress(run->user, trials, run->max_trials, missed) == 0,
            SXL_CANCELLED, "the match was cancelled, and changed nothing");
  return SXL_OK;
}

/* A tune's fraction alone is a common slip, and the search might well find such a ring. */
static int32_t check_tunes(const struct sxl_problem *problem) {
  for (int64_t i = 0; i < problem->values.count; ++i) {
    const struct sxl_condition *tune = &problem->conditions[i];
    const char *name = problem->values.items[i].column;
    SXL_CHECK(
        (strcmp(name, "qx") != 0 && strcmp(name, "qy") != 0) || tune->target->is_change ||
            tune->target->relation == RELATION_AT_LEAST || tune->goal >= 1.0 || tune->start < 2.0,
        SXL_ERROR_ARGUMENT, "the goal of %s is %s, but tunes have integer parts: it is now %s",
        name, sxl_format_real(tune->goal).text, sxl_round_real(tune->start, 6).text);
  }
  return SXL_OK;
}

static int32_t search(struct solving *solving) {
  const struct sxl_problem *problem = &solving->problem;
  const int64_t rows = problem->values.count;
  const int64_t columns = problem->variables.count;
  SXL_NEW(solving->numbers, 4 * columns + rows);
  SXL_NEW(solving->flags, columns + rows);
  double *x = solving->numbers;
  double *lower = x + columns;
  double *upper = lower + columns;
  double *scales = upper + columns;
  double *allowances = scales + columns;
  bool *is_one_sided = solving->flags + columns;
  for (int64_t j = 0; j < columns; ++j) {
    const struct sxl_variable *variable = &problem->variables.items[j];
    lower[j] = variable->minimum;
    upper[j] = variable->maximum;
    x[j] = fmin(fmax(variable->start, lower[j]), upper[j]);
    scales[j] = variable->scale > 0.0 ? variable->scale : fmax(fabs(x[j]), 1.0);
  }
  for (int64_t i = 0; i < rows; ++i) {
    allowances[i] = problem->conditions[i].target->weight;
    is_one_sided[i] = problem->conditions[i].target->relation != RELATION_EQUAL;
  }
  solving->search = (struct sxl_search){.x = x, .has_effect = solving->flags};
  const struct sxl_least_squares squares = {.rows = rows,
                                            .columns = columns,
                                            .is_one_sided = is_one_sided,
                                            .allowances = allowances,
                                            .lower = lower,
                                            .upper = upper,
                                            .scales = scales,
                                            .max_trials = solving->run->max_trials,
                                            .needs_minimum = solving->run->accepts_best_fit,
                                            .context = solving,
                                            .evaluate = evaluate,
                                            .differentiate = differentiate,
                                            .report = report};
  return sxl_minimize(&squares, &solving->search);
}

static bool has_succeeded(const struct solving *solving) {
  bool has_effect = false;
  for (int64_t j = 0; j < solving->problem.variables.count; ++j) {
    has_effect = has_effect || solving->search.has_effect[j];
  }
  return solving->search.ending == ENDING_MET ||
         (solving->search.ending == ENDING_MINIMUM && solving->run->accepts_best_fit && has_effect);
}

static int32_t solve(struct solving *solving, const struct sxl_match_request *request,
                     sxl_table **result) {
  struct sxl_problem *problem = &solving->problem;
  const struct sxl_new_knob knob = solving->run->knob;
  SXL_TRY(sxl_problem_open(problem, request));
  SXL_TRY(knob.name != NULL ? sxl_check_new_knob(&problem->variables, knob) : SXL_OK);
  SXL_TRY(sxl_problem_add_targets(problem, request));
  SXL_TRY(check_tunes(problem));
  SXL_TRY(search(solving));
  SXL_TRY(sxl_problem_move(problem, solving->search.x));
  /* The caller may have asked to stop during the last step. */
  SXL_TRY(report(solving, solving->search.trials, solving->search.missed));
  SXL_TRY(has_succeeded(solving) ? SXL_OK : sxl_explain_failure(problem, &solving->search));
  SXL_TRY(knob.name != NULL ? sxl_make_knob(&problem->variables, knob)
                            : sxl_trim_expressions(&problem->variables));
  struct sxl_table_builder table = {0};
  sxl_add_match_columns(&table, problem);
  sxl_add_match_report(&table, problem, &solving->search, knob.name);
  SXL_TRY(sxl_table_finish(&table, result));
  sxl_keep_changes(&problem->variables);
  return SXL_OK;
}

int32_t sxl_solve_match(const struct sxl_match_request *request, const struct sxl_match_run *run,
                        sxl_table **result) {
  struct solving solving = {.run = run};
  const int32_t status = solve(&solving, request, result);
  sxl_problem_free(&solving.problem);
  free(solving.numbers);
  free(solving.flags);
  return status;
}

static int32_t check_values(const struct sxl_variables *variables, int64_t count,
                            const double *values) {
  SXL_CHECK(count == variables->count, SXL_ERROR_ARGUMENT,
            "there are %" PRId64 " values for %" PRId64 " variables", count, variables->count);
  for (int64_t j = 0; j < count; ++j) {
    SXL_TRY(sxl_check_range(variables->items[j].name, values[j], -DBL_MAX, DBL_MAX, false));
  }
  return SXL_OK;
}

/* A one-sided target that is met has a residual of 0, and so no slope. */
static int32_t add_jacobian(struct sxl_table_builder *table, const struct sxl_problem *problem) {
  const int64_t columns = problem->variables.count;
  double *jacobian =
      sxl_table_add_reals(table, "jacobian", SXL_SHAPE(problem->values.count, columns));
  SXL_TRY(table->status);
  SXL_TRY(sxl_problem_differentiate(problem, jacobian));
  for (int64_t i = 0; i < problem->values.count; ++i) {
    if (sxl_excess_of(&problem->conditions[i]) < 0.0) {
      memset(jacobian + i * columns, 0, (size_t)columns * sizeof *jacobian);
    }
  }
  return SXL_OK;
}

static int32_t move_to(struct sxl_problem *problem, const struct sxl_match_request *request,
                       int64_t count, const double *values) {
  SXL_TRY(sxl_problem_open(problem, request));
  SXL_TRY(count != 0 ? check_values(&problem->variables, count, values) : SXL_OK);
  const double *x = count != 0 ? values : problem->x;
  /* Only a goal that counts from the present needs the optics of the present. */
  bool needs_present = false;
  for (int64_t i = 0; i < request->target_count; ++i) {
    needs_present = needs_present || request->targets[i].is_change;
  }
  SXL_TRY(needs_present ? SXL_OK : sxl_problem_move(problem, x));
  SXL_TRY(sxl_problem_add_targets(problem, request));
  return needs_present ? sxl_problem_move(problem, x) : SXL_OK;
}

int32_t sxl_evaluate_match(const struct sxl_match_request *request, int64_t count,
                           const double *values, bool with_jacobian, sxl_table **result) {
  struct sxl_problem problem = {0};
  struct sxl_table_builder table = {.status = move_to(&problem, request, count, values)};
  sxl_add_match_columns(&table, &problem);
  if (with_jacobian && table.status == SXL_OK) {
    table.status = add_jacobian(&table, &problem);
  }
  sxl_problem_free(&problem);
  return sxl_table_finish(&table, result);
}

static int32_t apply(struct sxl_problem *problem, const struct sxl_match_request *request,
                     int64_t count, const double *values) {
  SXL_TRY(sxl_problem_open(problem, request));
  SXL_TRY(check_values(&problem->variables, count, values));
  SXL_TRY(sxl_problem_move(problem, values));
  SXL_TRY(sxl_trim_expressions(&problem->variables));
  sxl_keep_changes(&problem->variables);
  return SXL_OK;
}

int32_t sxl_apply_match(const struct sxl_match_request *request, int64_t count,
                        const double *values) {
  struct sxl_problem problem = {0};
  const int32_t status = apply(&problem, request, count, values);
  sxl_problem_free(&problem);
  return status;
}
