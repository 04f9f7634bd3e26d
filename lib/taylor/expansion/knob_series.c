#include "taylor/expansion/knob_series.h"

#include "base/memory.h"
#include "derivatives/tape.h"
#include "expressions/evaluation.h"
#include "expressions/printer.h"
#include "taylor/series/functions.h"

#include <math.h>

/* An operation puts its result in the first of these, and works in the others. */
enum { RESULT, FIRST, SECOND, WORKING_SERIES };

struct evaluation {
  sxl_elements *line;
  struct sxl_parameter_array parameters;
  struct sxl_algebra algebra;
  struct sxl_series *work;
  struct sxl_series *stack[SXL_DEEPEST_STACK]; /* Each is made when it is first needed. */
  struct sxl_series **of_node; /* NULL for a constant, and for what nothing reads. */
};

/* x^y for a constant y. A whole power has no terms beyond it, even at x = 0. */
static void expand_power(double x, double y, int order, double *coefficients) {
  double binomial = 1.0;
  for (int n = 0; n <= order; ++n) {
    coefficients[n] = binomial != 0.0 ? binomial * sxl_operate(TERM_POWER, x, y - n) : 0.0;
    binomial *= (y - n) / (n + 1);
  }
}

static void expand_hyperbolic(bool is_sine, double x, int order, double *coefficients) {
  double weight = 1.0;
  for (int n = 0; n <= order; ++n) {
    coefficients[n] = weight * sxl_operate((n % 2 == 0) == is_sine ? TERM_SINH : TERM_COSH, x, 0.0);
    weight /= n + 1;
  }
}

/* The slope g of either error function obeys g' = -2 x g. */
static void expand_error_function(enum sxl_operation operation, double x, int order,
                                  double *coefficients) {
  double before = 0.0;
  double slope = sxl_operation_slope(operation, 0, x, 0.0);
  for (int n = 1; n <= order; ++n) {
    coefficients[n] = slope / n;
    const double next = -2.0 * (x * slope + before) / n;
    before = slope;
    slope = next;
  }
}

static void call(const struct sxl_algebra *algebra, struct sxl_series *out,
                 enum sxl_operation operation, const struct sxl_series *x, double y) {
  double coefficients[SXL_MOST_SERIES_DEGREE + 1] = {0.0};
  const int order = algebra->knobs.order;
  const double at = x->terms[0];
  switch (operation) {
  case TERM_POWER:
    expand_power(at, y, order, coefficients);
    break;
  case TERM_SINH:
  case TERM_COSH:
    expand_hyperbolic(operation == TERM_SINH, at, order, coefficients);
    break;
  case TERM_ERF:
  case TERM_ERFC:
    expand_error_function(operation, at, order, coefficients);
    break;
  case TERM_SINC: /* Here x is the square of the argument. */
    sxl_expand_function(NODE_STUMPFF_1, at, order, coefficients);
    break;
  case TERM_EXP:
    sxl_expand_function(NODE_EXP, at, order, coefficients);
    break;
  case TERM_ATAN:
    sxl_expand_function(NODE_ATAN, at, order, coefficients);
    break;
  default:
    sxl_expand_function(operation == TERM_SIN ? NODE_SIN : NODE_COS, at, order, coefficients);
  }
  sxl_series_expand(algebra, out, coefficients, x);
}

static void raise_to(const struct sxl_algebra *algebra, struct sxl_series *work,
                     const struct sxl_series *x, const struct sxl_series *y) {
  if (!y->has_knobs) {
    call(algebra, &work[RESULT], TERM_POWER, x, y->terms[0]);
    return;
  }
  sxl_series_log(algebra, &work[FIRST], x);
  sxl_series_multiply(algebra, &work[SECOND], y, &work[FIRST]);
  call(algebra, &work[RESULT], TERM_EXP, &work[SECOND], 0.0);
}

static void find_arc(const struct sxl_algebra *algebra, struct sxl_series *work, bool is_sine,
                     const struct sxl_series *x) {
  sxl_series_set(algebra, &work[FIRST], 1.0);
  sxl_series_add_product(algebra, &work[FIRST], -1.0, x, x);
  sxl_series_root(algebra, &work[SECOND], &work[FIRST]);
  sxl_series_atan2(algebra, &work[RESULT], is_sine ? x : &work[SECOND],
                   is_sine ? &work[SECOND] : x);
}

static double slope_by(enum sxl_operation operation, int operand, const struct sxl_series *x,
                       const struct sxl_series *y) {
  return (operand == 0 ? x : y)->has_knobs
             ? sxl_operation_slope(operation, operand, x->terms[0], y->terms[0])
             : 0.0;
}

/* Sets all terms of work[RESULT] but its value. */
static void operate(const struct sxl_algebra *algebra, struct sxl_series *work,
                    enum sxl_operation operation, const struct sxl_series *x,
                    const struct sxl_series *y) {
  struct sxl_series *out = &work[RESULT];
  switch (operation) {
  case TERM_MULTIPLY:
    sxl_series_multiply(algebra, out, x, y);
    break;
  case TERM_DIVIDE:
    sxl_series_divide(algebra, out, x, y);
    break;
  case TERM_POWER:
    raise_to(algebra, work, x, y);
    break;
  case TERM_SQRT:
    sxl_series_root(algebra, out, x);
    break;
  case TERM_LOG:
  case TERM_LOG10:
    sxl_series_log(algebra, out, x);
    sxl_series_scale(algebra, out, sxl_operation_slope(operation, 0, 1.0, 0.0), out);
    break;
  case TERM_TAN:
  case TERM_TANH:
    call(algebra, &work[FIRST], operation == TERM_TAN ? TERM_SIN : TERM_SINH, x, 0.0);
    call(algebra, &work[SECOND], operation == TERM_TAN ? TERM_COS : TERM_COSH, x, 0.0);
    sxl_series_divide(algebra, out, &work[FIRST], &work[SECOND]);
    break;
  case TERM_ASIN:
  case TERM_ACOS:
    find_arc(algebra, work, operation == TERM_ASIN, x);
    break;
  case TERM_ATAN2:
    sxl_series_atan2(algebra, out, x, y);
    break;
  case TERM_SINC:
    sxl_series_multiply(algebra, &work[FIRST], x, x);
    call(algebra, out, operation, &work[FIRST], 0.0);
    break;
  case TERM_EXP:
  case TERM_SIN:
  case TERM_COS:
  case TERM_ATAN:
  case TERM_SINH:
  case TERM_COSH:
  case TERM_ERF:
  case TERM_ERFC:
    call(algebra, out, operation, x, 0.0);
    break;
  default: /* The rest are linear, at least piecewise. */
    sxl_series_combine(algebra, out, slope_by(operation, 0, x, y), x,
                       x != y ? slope_by(operation, 1, x, y) : 0.0, y);
  }
}

/* The operands start at `x`, which receives the result. */
static void apply(const struct evaluation *evaluation, const struct sxl_term *term,
                  struct sxl_series *const *operands) {
  const struct sxl_algebra *algebra = &evaluation->algebra;
  struct sxl_series *x = operands[0];
  if (term->operation == TERM_NUMBER) {
    sxl_series_set(algebra, x, term->number);
  } else if (term->operation == TERM_LOAD && evaluation->of_node[term->node] != NULL) {
    sxl_series_copy(algebra, x, evaluation->of_node[term->node]);
  } else if (term->operation == TERM_LOAD) {
    sxl_series_set(algebra, x, sxl_knobs_get(evaluation->line, term->node));
  } else if (term->operation == TERM_TABLE) {
    double slope = 0.0;
    const double value =
        sxl_graph_interpolate(evaluation->line->knobs.graph, term->node, x->terms[0], &slope);
    sxl_series_scale(algebra, x, slope, x);
    x->terms[0] = value;
  } else {
    const struct sxl_series *y = operands[sxl_operations[term->operation].operands - 1];
    const double value = sxl_operate(term->operation, x->terms[0], x != y ? y->terms[0] : 0.0);
    if (x->has_knobs || y->has_knobs) {
      operate(algebra, evaluation->work, term->operation, x, y);
      sxl_series_copy(algebra, x, &evaluation->work[RESULT]);
    }
    x->terms[0] = value;
  }
}

static int32_t make_once(const struct sxl_algebra *algebra, struct sxl_series **series) {
  struct sxl_series *made = *series;
  SXL_TRY(made == NULL ? sxl_series_create(algebra, 1, &made) : SXL_OK);
  *series = made;
  return SXL_OK;
}

/* Leaves the series of one item at the bottom of the stack. */
static int32_t evaluate(struct evaluation *evaluation, const struct sxl_reached *item,
                        const int32_t *nodes) {
  const struct sxl_algebra *algebra = &evaluation->algebra;
  struct sxl_series **stack = evaluation->stack;
  SXL_TRY(make_once(algebra, &stack[0]));
  sxl_series_set(algebra, stack[0], 0.0);
  for (int64_t i = 0; item->term_count == 0 && i < evaluation->parameters.count; ++i) {
    const struct sxl_parameter *parameter = &evaluation->parameters.items[i];
    sxl_series_add_term(algebra, stack[0], 0, (int32_t)(1 + parameter->variable),
                        nodes[i] == item->node ? parameter->sign : 0.0);
  }
  int depth = 0;
  for (const struct sxl_term *term = item->terms; term < item->terms + item->term_count; ++term) {
    depth -= sxl_operations[term->operation].operands;
    SXL_CHECK(depth >= 0 && depth < SXL_DEEPEST_STACK, SXL_ERROR_UNSUPPORTED,
              "it is nested too deeply");
    SXL_TRY(make_once(algebra, &stack[depth]));
    apply(evaluation, term, &stack[depth++]);
  }
  stack[0]->terms[0] = item->value;
  for (int32_t monomial = 1; monomial < algebra->knobs.count; ++monomial) {
    SXL_CHECK(isfinite(sxl_series_term(algebra, stack[0], 0, monomial)), SXL_ERROR_NO_SOLUTION,
              "its expression has no finite derivative at the present values");
  }
  return SXL_OK;
}

static int32_t visit_all(struct evaluation *evaluation, const struct sxl_reach *reach,
                         const int32_t *nodes, sxl_knob_term_visitor *visit, void *context) {
  const struct sxl_algebra *algebra = &evaluation->algebra;
  const struct sxl_graph *graph = evaluation->line->knobs.graph;
  SXL_NEW(evaluation->of_node, graph->count);
  SXL_TRY(sxl_series_create(algebra, WORKING_SERIES, &evaluation->work));
  for (struct sxl_reached *item = reach->items; item < reach->items + reach->count; ++item) {
    const int32_t status = evaluate(evaluation, item, nodes);
    if (status != SXL_OK) {
      return sxl_node_prefix_error(graph, item->node, status);
    }
    for (int32_t monomial = 1; monomial < algebra->knobs.count; ++monomial) {
      item->derivative = sxl_series_term(algebra, evaluation->stack[0], 0, monomial);
      SXL_TRY(item->derivative != 0.0 ? visit(context, item, monomial) : SXL_OK);
    }
    if (graph->nodes[item->node].first_reader != SXL_NO_NODE) {
      evaluation->of_node[item->node] = evaluation->stack[0];
      evaluation->stack[0] = NULL;
    }
  }
  return SXL_OK;
}

int32_t sxl_visit_knob_terms(sxl_elements *line, const struct sxl_monomials *knobs,
                             struct sxl_parameter_array parameters, const int32_t *nodes,
                             sxl_knob_term_visitor *visit, void *context) {
  struct evaluation evaluation = {.line = line, .parameters = parameters};
  struct sxl_reach reach = {0};
  int32_t status =
      sxl_algebra_open(&evaluation.algebra,
                       (struct sxl_orders){.knobs = knobs->variables, .knob_order = knobs->order});
  status = status == SXL_OK ? sxl_knobs_reach(line, parameters.count, nodes, &reach) : status;
  status = status == SXL_OK ? visit_all(&evaluation, &reach, nodes, visit, context) : status;
  for (int64_t i = 0; evaluation.of_node != NULL && i < reach.count; ++i) {
    free(evaluation.of_node[reach.items[i].node]);
  }
  for (int depth = 0; depth < SXL_DEEPEST_STACK; ++depth) {
    free(evaluation.stack[depth]);
  }
  free((void *)evaluation.of_node);
  free(evaluation.work);
  free(reach.items);
  sxl_algebra_close(&evaluation.algebra);
  return status;
}
