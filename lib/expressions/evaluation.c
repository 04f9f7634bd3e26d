#include "expressions/evaluation.h"

#include <math.h>

static int32_t refuse(const struct sxl_evaluation *evaluation, const struct sxl_term *term,
                      double x, double y) {
  const struct sxl_operation_row *row = &sxl_operations[term->operation];
  if (term->operation == TERM_LOAD || term->operation == TERM_TABLE) {
    return SXL_FAIL(SXL_ERROR_ARGUMENT, "what it reads of '%s' has no finite value",
                    sxl_graph_text(evaluation->graph, evaluation->graph->nodes[term->node].name));
  }
  return row->operands == 2
             ? SXL_FAIL(SXL_ERROR_ARGUMENT, "%g %s %g has no finite value", x, row->name, y)
             : SXL_FAIL(SXL_ERROR_ARGUMENT, "%s(%g) has no finite value", row->name, x);
}

/* An operand that does not vary adds nothing, even where the operation has no derivative. */
static double chain(enum sxl_operation operation, int operand, struct sxl_dual x,
                    struct sxl_dual y) {
  const double slope = operand == 0 ? x.slope : y.slope;
  return slope != 0.0 ? slope * sxl_operation_slope(operation, operand, x.value, y.value) : 0.0;
}

static struct sxl_dual apply(const struct sxl_evaluation *evaluation, const struct sxl_term *term,
                             struct sxl_dual x, struct sxl_dual y) {
  struct sxl_dual result = {0.0, 0.0};
  if (term->operation == TERM_NUMBER) {
    result.value = term->number;
  } else if (term->operation == TERM_LOAD) {
    result.value = evaluation->values[term->node];
    result.slope = evaluation->slopes != NULL ? evaluation->slopes[term->node] : 0.0;
  } else if (term->operation == TERM_TABLE) {
    result.value = sxl_graph_interpolate(evaluation->graph, term->node, x.value, &result.slope);
    result.slope *= x.slope;
  } else {
    result.value = sxl_operate(term->operation, x.value, y.value);
    result.slope = chain(term->operation, 0, x, y) + chain(term->operation, 1, x, y);
  }
  return result;
}

int32_t sxl_evaluate(const struct sxl_evaluation *evaluation, const struct sxl_term *terms,
                     int64_t count, struct sxl_dual *result) {
  static const struct sxl_dual none = {0.0, 0.0};
  struct sxl_dual stack[SXL_DEEPEST_STACK];
  int depth = 0;
  *result = none;
  for (const struct sxl_term *term = terms; term < terms + count; ++term) {
    const int operands = sxl_operations[term->operation].operands;
    SXL_CHECK(depth >= operands && depth - operands < SXL_DEEPEST_STACK, SXL_ERROR_UNSUPPORTED,
              "it is nested too deeply");
    const struct sxl_dual y = operands > 1 ? stack[--depth] : none;
    const struct sxl_dual x = operands > 0 ? stack[--depth] : none;
    *result = stack[depth++] = apply(evaluation, term, x, y);
    if (!isfinite(result->value)) {
      return refuse(evaluation, term, x.value, y.value);
    }
  }
  return SXL_OK;
}
