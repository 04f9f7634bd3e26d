#include "matching/problem.h"

#include "base/memory.h"
#include "base/name_list.h"
#include "lattice/timed_knobs.h"
#include "matching/changes.h"
#include "optics/optics.h"

#include <math.h>
#include <string.h>

/* A trial replaces a variable's expression by a number, which must be its value on the turn. */
static int32_t check_timed(const struct sxl_varied_line *varied, struct sxl_timed_knobs *timed,
                           int64_t turn) {
  if (!sxl_follows_time(varied->line)) {
    return SXL_OK;
  }
  double time = 0.0;
  SXL_TRY(sxl_timed_knobs_collect(timed, varied->line));
  SXL_TRY(sxl_time_of_turn(timed, turn, &time));
  for (int64_t i = 0; time != timed->reach.items[0].value && i < timed->reach.count; ++i) {
    for (int64_t j = 0; j < varied->count; ++j) {
      SXL_CHECK(varied->parameters[j].node != timed->reach.items[i].node, SXL_ERROR_ARGUMENT,
                "%.200s follows the time, so it cannot be varied on turn %" PRId64
                "; vary a knob that its expression reads, or add one to it",
                varied->parameters[j].name, turn);
    }
  }
  return SXL_OK;
}

static int32_t check_turn(const struct sxl_variables *variables,
                          const struct sxl_named_line *line) {
  struct sxl_optics_order order;
  SXL_TRY(sxl_optics_describe(line->optics, &order));
  struct sxl_timed_knobs timed = {0};
  sxl_elements_lock(line->elements);
  const int32_t status =
      check_timed(sxl_varied_in(variables, line->elements), &timed, order.request.turn);
  sxl_timed_knobs_free(&timed);
  return sxl_elements_unlock(line->elements, status);
}

int32_t sxl_problem_open(struct sxl_problem *problem, const struct sxl_match_request *request) {
  SXL_CHECK(request->lines.count > 0, SXL_ERROR_ARGUMENT, "the match has no line");
  SXL_CHECK(request->variation_count > 0, SXL_ERROR_ARGUMENT, "the match has nothing to vary");
  SXL_TRY(sxl_variables_open(&problem->variables, request->lines));
  for (int64_t i = 0; i < request->variation_count; ++i) {
    SXL_TRY(sxl_variables_add(&problem->variables, request->lines, &request->variations[i]));
  }
  for (int64_t i = 0; i < request->lines.count; ++i) {
    SXL_TRY(check_turn(&problem->variables, &request->lines.items[i]));
  }
  SXL_NEW(problem->x, problem->variables.count);
  for (int64_t j = 0; j < problem->variables.count; ++j) {
    problem->x[j] = problem->variables.items[j].start;
  }
  return sxl_values_open(&problem->values, request->lines);
}

void sxl_problem_free(struct sxl_problem *problem) {
  sxl_values_free(&problem->values);
  sxl_restore_lines(&problem->variables);
  sxl_variables_free(&problem->variables);
  free(problem->conditions);
  free(problem->numbers);
  free(problem->x);
}

static int32_t add_target(struct sxl_problem *problem, struct sxl_lines lines,
                          const struct sxl_target *target) {
  const struct sxl_name_list names = SXL_NAMES_OF(lines.items, lines.count);
  const char *only = target->value.line;
  SXL_CHECK(only == NULL || *lines.items[0].name != '\0', SXL_ERROR_NOT_FOUND,
            "there is no line '%.100s', since the match's line has no name", only);
  SXL_CHECK_LISTING(only == NULL || sxl_index_of(names, only) < lines.count, names,
                    SXL_ERROR_NOT_FOUND, "there is no line '%.100s'; the lines are ", only);
  const int64_t first = problem->values.count;
  for (int64_t line = 0; line < lines.count; ++line) {
    if (only == NULL || strcmp(only, lines.items[line].name) == 0) {
      SXL_TRY(sxl_values_add(&problem->values, line, target->value));
    }
  }
  SXL_RESERVE(problem->conditions, problem->condition_capacity, problem->values.count);
  for (int64_t i = first; i < problem->values.count; ++i) {
    problem->conditions[i] = (struct sxl_condition){.target = target};
  }
  return SXL_OK;
}

static int32_t set_goal(struct sxl_condition *condition, const struct sxl_observable *value) {
  const struct sxl_target *target = condition->target;
  condition->goal = target->is_change ? condition->start + target->goal : target->goal;
  condition->tolerance = target->tolerance > 0.0
                             ? target->tolerance
                             : value->table->kind->tolerance(value->column, condition->goal);
  SXL_CHECK(condition->tolerance > 0.0, SXL_ERROR_ARGUMENT,
            "the default tolerance of %s is a share of its goal, so a goal of 0 needs a tol",
            value->column);
  return SXL_OK;
}

static int32_t read_values(struct sxl_problem *problem) {
  SXL_TRY(sxl_values_read(&problem->values, problem->numbers));
  for (int64_t i = 0; i < problem->values.count; ++i) {
    problem->conditions[i].value = problem->numbers[i];
  }
  problem->is_current = true;
  return SXL_OK;
}

int32_t sxl_problem_add_targets(struct sxl_problem *problem,
                                const struct sxl_match_request *request) {
  SXL_CHECK(request->target_count > 0, SXL_ERROR_ARGUMENT, "the match has no target");
  for (int64_t i = 0; i < request->target_count; ++i) {
    SXL_TRY(add_target(problem, request->lines, &request->targets[i]));
  }
  SXL_NEW(problem->numbers, problem->values.count);
  SXL_TRY(read_values(problem));
  for (int64_t i = 0; i < problem->values.count; ++i) {
    problem->conditions[i].start = problem->conditions[i].value;
    SXL_TRY(set_goal(&problem->conditions[i], &problem->values.items[i]));
  }
  return SXL_OK;
}

int32_t sxl_problem_move(struct sxl_problem *problem, const double *x) {
  const size_t bytes = (size_t)problem->variables.count * sizeof *x;
  const bool stays = problem->is_current && memcmp(x, problem->x, bytes) == 0;
  problem->is_current = false;
  memmove(problem->x, x, bytes);
  /* Even the same numbers are set, which takes the variables off their expressions. */
  SXL_TRY(sxl_set_variables(&problem->variables, x));
  if (problem->conditions == NULL) {
    return SXL_OK;
  }
  SXL_TRY(stays ? SXL_OK : sxl_values_compute(&problem->values));
  return read_values(problem);
}

static double slope_of(const struct sxl_condition *condition) {
  const double sign = condition->target->relation == RELATION_AT_LEAST ? -1.0 : 1.0;
  return sign * condition->target->weight / condition->tolerance;
}

double sxl_residual_of(const struct sxl_condition *condition) {
  return slope_of(condition) * (condition->value - condition->goal);
}

double sxl_excess_of(const struct sxl_condition *condition) {
  const double excess = sxl_residual_of(condition) / condition->target->weight;
  return condition->target->relation == RELATION_EQUAL ? fabs(excess) : excess;
}

int32_t sxl_problem_differentiate(const struct sxl_problem *problem, double *jacobian) {
  const int64_t columns = problem->variables.count;
  SXL_TRY(sxl_values_differentiate(&problem->values, &problem->variables, jacobian));
  for (int64_t i = 0; i < problem->values.count; ++i) {
    for (int64_t j = 0; j < columns; ++j) {
      jacobian[i * columns + j] *= slope_of(&problem->conditions[i]);
    }
  }
  return SXL_OK;
}
