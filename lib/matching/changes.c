#include "matching/changes.h"

#include "base/memory.h"
#include "base/options.h"
#include "expressions/printer.h"
#include "lattice/knob_names.h"

#include <float.h>
#include <math.h>
#include <string.h>

static int32_t read_expression(const sxl_elements *line, struct sxl_parameter *parameter) {
  sxl_table *described = NULL;
  SXL_TRY(sxl_elements_describe_knobs(line, parameter->name, &described));
  const char *text = "";
  int32_t status = sxl_table_get_text(described, "expression", 0, &text);
  if (*text != '\0') {
    parameter->expression = sxl_duplicate(text);
    status = parameter->expression != NULL ? SXL_OK : SXL_ERROR_MEMORY;
  }
  sxl_table_release(described);
  return status;
}

static int32_t save(struct sxl_varied_line *varied) {
  SXL_NEW(varied->nodes, varied->count);
  SXL_NEW(varied->numbers, varied->count);
  for (int64_t i = 0; i < varied->count; ++i) {
    varied->nodes[i] = varied->parameters[i].node;
    SXL_TRY(read_expression(varied->line, &varied->parameters[i]));
  }
  sxl_elements_lock(varied->line);
  const int32_t status = sxl_knobs_save(varied->line, varied->count, varied->nodes, &varied->saved);
  varied->is_saved = status == SXL_OK;
  return sxl_elements_unlock(varied->line, status);
}

/* A parameter that starts at its variable's value keeps that value exactly, and so its bounds. */
static double value_at(const struct sxl_variables *variables, const struct sxl_parameter *parameter,
                       const double *x) {
  const double start = parameter->sign * variables->items[parameter->variable].start;
  const double value = 0.0 + parameter->sign * x[parameter->variable];
  return parameter->start == start ? value : parameter->start + (value - start);
}

int32_t sxl_set_variables(struct sxl_variables *variables, const double *x) {
  for (int64_t line = 0; line < variables->line_count; ++line) {
    struct sxl_varied_line *varied = &variables->lines[line];
    SXL_TRY(varied->is_saved ? SXL_OK : save(varied));
    for (int64_t i = 0; i < varied->count; ++i) {
      varied->numbers[i] = value_at(variables, &varied->parameters[i], x);
    }
    sxl_elements_lock(varied->line);
    SXL_TRY(sxl_elements_unlock(
        varied->line, sxl_knobs_set(varied->line, varied->count, varied->nodes, varied->numbers)));
  }
  return SXL_OK;
}

void sxl_restore_lines(struct sxl_variables *variables) {
  for (int64_t line = 0; line < variables->line_count; ++line) {
    struct sxl_varied_line *varied = &variables->lines[line];
    if (varied->is_saved) {
      sxl_elements_lock(varied->line);
      sxl_knobs_restore(varied->line, &varied->saved);
      sxl_elements_unlock(varied->line, SXL_OK);
    }
  }
  sxl_keep_changes(variables);
}

void sxl_keep_changes(struct sxl_variables *variables) {
  for (int64_t line = 0; line < variables->line_count; ++line) {
    variables->lines[line].is_saved = false;
  }
}

/* The functions below that take a varied line need its lock. */

/* Replaces each of `numbers` by its offset from what the parameter would be without the match: its
 * start, or its expression at the matched values of the others. */
static int32_t find_offsets(struct sxl_varied_line *varied) {
  for (int64_t i = 0; i < varied->count; ++i) {
    const struct sxl_parameter *parameter = &varied->parameters[i];
    double base = parameter->start;
    if (parameter->expression != NULL) {
      SXL_TRY(sxl_knobs_set_expression(varied->line, parameter->node, parameter->expression));
      base = sxl_knobs_get(varied->line, parameter->node);
      SXL_TRY(sxl_knobs_set(varied->line, 1, &parameter->node, &varied->numbers[i]));
    }
    varied->numbers[i] -= base;
  }
  return SXL_OK;
}

/* Whether a term can follow the expression with no brackets round that. */
static bool is_sum(const char *expression) {
  return strpbrk(expression, "<>&|^") == NULL;
}

static void append_expression(struct sxl_text *text, const char *expression, size_t length) {
  sxl_text_append(text, is_sum(expression) ? "%.*s" : "(%.*s)", (int)length, expression);
}

static void append_term(struct sxl_text *text, double number) {
  sxl_text_append(text, " %c %s", number < 0.0 ? '-' : '+', sxl_format_real(fabs(number)).text);
}

/* Takes any last term " + NUMBER" off a sum, so that matching again does not lengthen it. Returns
 * the length of the rest. */
static size_t take_constant(const char *expression, double *offset) {
  const char *blank = strrchr(expression, ' ');
  if (blank == NULL || blank - expression < 3 || !is_sum(expression) ||
      (strncmp(blank - 2, " +", 2) != 0 && strncmp(blank - 2, " -", 2) != 0) ||
      strchr("+-*/%~", blank[-3]) != NULL || blank[1] < '0' || blank[1] > '9') {
    return strlen(expression);
  }
  char *end = NULL;
  const double constant = sxl_parse_real(blank + 1, &end);
  *offset += *end != '\0' ? 0.0 : blank[-1] == '-' ? -constant : constant;
  return *end != '\0' ? strlen(expression) : (size_t)(blank - 2 - expression);
}

static int32_t set_expression(sxl_elements *line, int32_t node, struct sxl_text *text) {
  const int32_t status =
      text->status == SXL_OK ? sxl_knobs_set_expression(line, node, text->data) : text->status;
  free(text->data);
  return status;
}

static int32_t trim(struct sxl_varied_line *varied) {
  SXL_TRY(find_offsets(varied));
  for (int64_t i = 0; i < varied->count; ++i) {
    const char *expression = varied->parameters[i].expression;
    double offset = varied->numbers[i];
    struct sxl_text text = {0};
    if (expression != NULL && offset == 0.0) {
      sxl_text_append(&text, "%s", expression);
    } else if (expression != NULL) {
      append_expression(&text, expression, take_constant(expression, &offset));
      append_term(&text, offset);
    }
    SXL_TRY(expression != NULL ? set_expression(varied->line, varied->nodes[i], &text) : SXL_OK);
  }
  return SXL_OK;
}

int32_t sxl_trim_expressions(struct sxl_variables *variables) {
  for (int64_t line = 0; line < variables->line_count; ++line) {
    struct sxl_varied_line *varied = &variables->lines[line];
    sxl_elements_lock(varied->line);
    SXL_TRY(sxl_elements_unlock(varied->line, trim(varied)));
  }
  return SXL_OK;
}

int32_t sxl_check_new_knob(const struct sxl_variables *variables, struct sxl_new_knob knob) {
  SXL_TRY(sxl_check_range("the knob's start", knob.start, -DBL_MAX, DBL_MAX, false));
  SXL_TRY(sxl_check_range("the knob's end", knob.end, -DBL_MAX, DBL_MAX, false));
  SXL_CHECK(knob.start != knob.end, SXL_ERROR_ARGUMENT, "the knob's start and end are both %s",
            sxl_format_real(knob.start).text);
  for (int64_t line = 0; line < variables->line_count; ++line) {
    sxl_elements *elements = variables->lines[line].line;
    int32_t node = SXL_NO_NODE;
    sxl_elements_lock(elements);
    SXL_TRY(sxl_elements_unlock(elements, sxl_knobs_look_up(elements, knob.name, &node)));
    SXL_CHECK(node == SXL_NO_NODE, SXL_ERROR_ARGUMENT,
              "'%.100s' exists already, so the new knob needs another name", knob.name);
  }
  return SXL_OK;
}

static int32_t add_knob(struct sxl_varied_line *varied, struct sxl_new_knob knob) {
  SXL_TRY(find_offsets(varied));
  /* The terms are added at the knob's end, where the line is now, so that no step on the way takes
   * an expression out of its domain. */
  int32_t node = 0;
  SXL_TRY(sxl_knobs_define(varied->line, knob.name, "0", &node));
  SXL_TRY(sxl_knobs_set(varied->line, 1, &node, &knob.end));
  for (int64_t i = 0; i < varied->count; ++i) {
    const struct sxl_parameter *parameter = &varied->parameters[i];
    struct sxl_text text = {0};
    if (parameter->expression != NULL) {
      append_expression(&text, parameter->expression, strlen(parameter->expression));
    } else {
      sxl_text_append(&text, "%s", sxl_format_real(parameter->start).text);
    }
    if (varied->numbers[i] != 0.0) {
      append_term(&text, varied->numbers[i] / (knob.end - knob.start));
      sxl_text_append(&text, " * %s", knob.start != 0.0 ? "(" : "");
      sxl_print_reference(&text, varied->line->knobs.graph, node, SYNTAX_OF_USERS);
    }
    if (varied->numbers[i] != 0.0 && knob.start != 0.0) {
      append_term(&text, -knob.start);
      sxl_text_append(&text, ")");
    }
    SXL_TRY(set_expression(varied->line, parameter->node, &text));
  }
  return sxl_knobs_set(varied->line, 1, &node, &knob.start);
}

int32_t sxl_make_knob(struct sxl_variables *variables, struct sxl_new_knob knob) {
  for (int64_t line = 0; line < variables->line_count; ++line) {
    struct sxl_varied_line *varied = &variables->lines[line];
    sxl_elements_lock(varied->line);
    SXL_TRY(sxl_elements_unlock(varied->line, add_knob(varied, knob)));
  }
  return SXL_OK;
}
