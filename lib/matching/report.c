#include "matching/report.h"

#include "base/memory.h"
#include "matching/step.h"

#include <string.h>

enum { DIGITS = 10, FEW_DIGITS = 3, MAX_LISTED = 20, MAX_COLUMNS = 6 };

enum { NEAR_MISS = 1000 }; /* In tolerances. */

static void add_variables(struct sxl_table_builder *table, const struct sxl_problem *problem) {
  const struct sxl_shape shape = SXL_SHAPE(problem->variables.count);
  const int64_t names = sxl_table_add_texts(table, "variable", problem->variables.count);
  double *starts = sxl_table_add_reals(table, "start", shape);
  double *values = sxl_table_add_reals(table, "value", shape);
  double *minima = sxl_table_add_reals(table, "minimum", shape);
  double *maxima = sxl_table_add_reals(table, "maximum", shape);
  for (int64_t j = 0; table->status == SXL_OK && j < problem->variables.count; ++j) {
    const struct sxl_variable *variable = &problem->variables.items[j];
    starts[j] = variable->start;
    values[j] = problem->x[j];
    minima[j] = variable->minimum;
    maxima[j] = variable->maximum;
    sxl_table_set_text(table, names, j, variable->name);
  }
}

void sxl_add_match_columns(struct sxl_table_builder *table, const struct sxl_problem *problem) {
  add_variables(table, problem);
  const struct sxl_shape shape = SXL_SHAPE(problem->values.count);
  sxl_add_value_names(table, "target", &problem->values);
  double *values = sxl_table_add_reals(table, "reached", shape);
  double *goals = sxl_table_add_reals(table, "goal", shape);
  double *tolerances = sxl_table_add_reals(table, "tolerance", shape);
  double *residuals = sxl_table_add_reals(table, "residual", shape);
  int64_t *met = sxl_table_add_integers(table, "met", shape);
  for (int64_t i = 0; table->status == SXL_OK && i < problem->values.count; ++i) {
    const struct sxl_condition *condition = &problem->conditions[i];
    values[i] = condition->value;
    goals[i] = condition->goal;
    tolerances[i] = condition->tolerance;
    residuals[i] =
        sxl_miss(sxl_residual_of(condition), condition->target->relation != RELATION_EQUAL);
    met[i] = sxl_excess_of(condition) <= 1.0;
  }
}

/* The conditions of one target in one line. People are shown the worst of them. */
struct group {
  int64_t end, count, missed;
  const struct sxl_condition *worst;
};

/* Says which integration steps the targets took, where the optics do not take those of tracking. */
static void append_steps(struct sxl_text *text, const struct sxl_values *values) {
  bool has_optics = false;
  bool has_normal_form = false;
  for (int64_t i = 0; i < values->table_count; ++i) {
    const struct sxl_value_table *table = &values->tables[i];
    double converges = 0.0;
    if (table->is_used &&
        sxl_elements_get_option(table->line->elements, "converged_optics", &converges) == SXL_OK &&
        converges != 0.0) {
      *(table->kind == &sxl_value_kinds[KIND_OPTICS] ? &has_optics : &has_normal_form) = true;
    }
  }
  if (has_optics) {
    sxl_text_append(
        text,
        "\nThe optics take converged steps, so tracking and Taylor maps have other values.\n");
  }
  if (has_normal_form) {
    sxl_text_append(text, "\nThe normal form takes the steps of tracking, and not the converged "
                          "ones of the optics.\n");
  }
}

static bool next_group(const struct sxl_problem *problem, struct group *group) {
  const int64_t first = group->end;
  if (first == problem->values.count) {
    return false;
  }
  *group = (struct group){.end = first, .worst = &problem->conditions[first]};
  for (; group->end < problem->values.count &&
         problem->conditions[group->end].target == group->worst->target &&
         problem->values.items[group->end].table == problem->values.items[first].table;
       ++group->end, ++group->count) {
    const struct sxl_condition *condition = &problem->conditions[group->end];
    group->missed += sxl_excess_of(condition) > 1.0;
    group->worst =
        sxl_excess_of(condition) > sxl_excess_of(group->worst) ? condition : group->worst;
  }
  return true;
}

static void append_worst(struct sxl_text *text, const struct sxl_problem *problem,
                         struct group group) {
  sxl_append_value_name(text, &problem->values.items[group.worst - problem->conditions]);
  if (group.count > 1) {
    sxl_text_append(text, " (the worst of %" PRId64 ")", group.count);
  }
}

static const char *sign_of(const struct sxl_condition *condition) {
  static const char *const signs[] = {
      [RELATION_EQUAL] = "", [RELATION_AT_MOST] = "< ", [RELATION_AT_LEAST] = "> "};
  return signs[condition->target->relation];
}

static const char *bound_of(const struct sxl_problem *problem, int64_t j) {
  const struct sxl_variable *variable = &problem->variables.items[j];
  return problem->x[j] == variable->minimum   ? "at its min"
         : problem->x[j] == variable->maximum ? "at its max"
                                              : NULL;
}

static bool is_idle(const struct sxl_search *search, int64_t j) {
  return search->jacobians > 0 && !search->has_effect[j];
}

static bool has_expression(const struct sxl_variables *variables, int64_t j) {
  for (int64_t line = 0; line < variables->line_count; ++line) {
    for (int64_t i = 0; i < variables->lines[line].count; ++i) {
      const struct sxl_parameter *parameter = &variables->lines[line].parameters[i];
      if (parameter->variable == j && parameter->expression != NULL) {
        return true;
      }
    }
  }
  return false;
}

/* Appends rows whose cells end in tabs, with blanks that align the columns. Frees the rows. */
static void append_aligned(struct sxl_text *text, struct sxl_text *rows) {
  text->status = text->status == SXL_OK ? rows->status : text->status;
  int widths[MAX_COLUMNS + 1] = {0};
  for (int is_printing = 0; is_printing < 2 && text->status == SXL_OK; ++is_printing) {
    int column = 0;
    int padding = 0;
    for (const char *cell = rows->data; *cell != '\0';) {
      const int length = (int)strcspn(cell, "\t\n");
      widths[column] = length > widths[column] ? length : widths[column];
      if (is_printing) {
        sxl_text_append(text, "%*s%.*s%s", length > 0 ? padding : 0, "", length, cell,
                        cell[length] == '\n' ? "\n" : "");
      }
      padding = cell[length] == '\n' ? 0 : (length > 0 ? 0 : padding) + widths[column] - length + 2;
      column = cell[length] == '\n' ? 0 : column + (column < MAX_COLUMNS);
      cell += length + 1;
    }
  }
  free(rows->data);
}

static void append_number(struct sxl_text *row, double value, int digits) {
  sxl_text_append(row, "%s%s\t", signbit(value) ? "" : " ", sxl_round_real(value, digits).text);
}

static void append_targets(struct sxl_text *text, const struct sxl_problem *problem) {
  struct sxl_text rows = {0};
  sxl_text_append(&rows, "Target\t Before\t After\t Goal\t Tolerance\n");
  for (struct group group = {0}; next_group(problem, &group);) {
    const struct sxl_condition *worst = group.worst;
    append_worst(&rows, problem, group);
    sxl_text_append(&rows, "\t");
    append_number(&rows, worst->start, DIGITS);
    append_number(&rows, worst->value, DIGITS);
    sxl_text_append(&rows, "%.1s", sign_of(worst));
    append_number(&rows, worst->goal, DIGITS);
    append_number(&rows, worst->tolerance, FEW_DIGITS);
    sxl_text_append(&rows, "%s\n", group.missed > 0 ? "missed" : "");
  }
  append_aligned(text, &rows);
}

static void append_variables(struct sxl_text *text, const struct sxl_problem *problem,
                             const struct sxl_search *search) {
  struct sxl_text rows = {0};
  sxl_text_append(&rows, "Variable\t Before\t After\t Change\n");
  for (int64_t j = 0; j < problem->variables.count; ++j) {
    const struct sxl_variable *variable = &problem->variables.items[j];
    sxl_text_append(&rows, "%s\t", variable->name);
    append_number(&rows, variable->start, DIGITS);
    append_number(&rows, problem->x[j], DIGITS);
    append_number(&rows, problem->x[j] - variable->start, FEW_DIGITS);
    const bool is_trimmed =
        problem->x[j] != variable->start && has_expression(&problem->variables, j);
    const char *notes[] = {bound_of(problem, j), is_idle(search, j) ? "has no effect" : NULL,
                           is_trimmed ? "keeps its expression" : NULL};
    for (int64_t i = 0, listed = 0; i < SXL_COUNT_OF(notes); ++i) {
      if (notes[i] != NULL) {
        sxl_text_append(&rows, "%s%s", listed++ > 0 ? ", " : "", notes[i]);
      }
    }
    sxl_text_append(&rows, "\n");
  }
  append_aligned(text, &rows);
}

void sxl_add_match_report(struct sxl_table_builder *table, const struct sxl_problem *problem,
                          const struct sxl_search *search, const char *knob) {
  sxl_table_add_integer(table, "trials", search->trials);
  sxl_table_add_integer(table, "jacobians", search->jacobians);
  struct sxl_text text = {0};
  sxl_text_append(&text, "%s after %" PRId64 " trial%s%s%s.\n\n",
                  search->ending == ENDING_MET ? "Matched" : "Found the best fit", search->trials,
                  search->trials == 1 ? "" : "s", knob != NULL ? ", as the knob " : "",
                  knob != NULL ? knob : "");
  append_targets(&text, problem);
  sxl_text_append(&text, "\n");
  append_variables(&text, problem, search);
  append_steps(&text, &problem->values);
  table->status = table->status == SXL_OK ? text.status : table->status;
  sxl_table_set_text(table, sxl_table_add_texts(table, "report", 1), 0, text.data);
  free(text.data);
}

/* Starts a list's next item, and tells whether there is room for it. */
static bool begins_item(struct sxl_text *text, const char *heading, int64_t *listed) {
  if (*listed <= MAX_LISTED) {
    sxl_text_append(text, "%s",
                    *listed == 0           ? heading
                    : *listed < MAX_LISTED ? "; "
                                           : "; and more");
  }
  return (*listed)++ < MAX_LISTED;
}

int32_t sxl_explain_failure(const struct sxl_problem *problem, const struct sxl_search *search) {
  static const char *const causes[] = {
      [ENDING_MINIMUM] = "no change of the variables comes closer (best_fit accepts that)",
      [ENDING_BARRED] = "each change that would come closer leaves no stable optics",
      [ENDING_EXHAUSTED] = "it has reached max_trials"};
  struct sxl_text text = {0};
  int64_t listed = 0;
  double excess = 0.0;
  for (struct group group = {0}; next_group(problem, &group);) {
    excess = fmax(excess, sxl_excess_of(group.worst));
    if (group.missed > 0 && begins_item(&text, ". Missed: ", &listed)) {
      append_worst(&text, problem, group);
      sxl_text_append(&text, " reached %s, not %s%s",
                      sxl_round_real(group.worst->value, DIGITS + 2).text, sign_of(group.worst),
                      sxl_round_real(group.worst->goal, DIGITS + 2).text);
    }
  }
  listed = 0;
  for (int64_t j = 0; j < problem->variables.count; ++j) {
    if (bound_of(problem, j) != NULL && begins_item(&text, ". At bounds: ", &listed)) {
      sxl_text_append(&text, "%s is %s, %s", problem->variables.items[j].name, bound_of(problem, j),
                      sxl_format_real(problem->x[j]).text);
    }
  }
  listed = 0;
  for (int64_t j = 0; j < problem->variables.count; ++j) {
    if (is_idle(search, j) && begins_item(&text, ". Without effect on any target: ", &listed)) {
      sxl_text_append(&text, "%s", problem->variables.items[j].name);
    }
  }
  if (search->ending == ENDING_MINIMUM && excess < NEAR_MISS) {
    sxl_text_append(&text, ". A miss this small may be the optics' own error: give a wider tol");
  }
  SXL_TRY(text.status != SXL_OK ? SXL_FAIL_WITH(&text, text.status, "out of memory") : SXL_OK);
  return SXL_FAIL_WITH(&text, SXL_ERROR_NO_SOLUTION, "the match failed, and changed nothing: %s",
                       causes[search->ending]);
}
