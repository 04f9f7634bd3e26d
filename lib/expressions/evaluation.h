/* The value of an expression, and its derivative. */
#ifndef SXL_EXPRESSIONS_EVALUATION_H
#define SXL_EXPRESSIONS_EVALUATION_H

#include "expressions/graph.h"

/* The most operands that may wait for their operation at once. */
enum { SXL_DEEPEST_STACK = 512 };

struct sxl_evaluation {
  const struct sxl_graph *graph;
  const double *values; /* For each node. */
  const double *slopes; /* Likewise, their derivatives by one parameter; or NULL. */
};

struct sxl_dual {
  double value, slope;
};

/* Fails if any step has no finite value. The slope may not be finite. */
int32_t sxl_evaluate(const struct sxl_evaluation *evaluation, const struct sxl_term *terms,
                     int64_t count, struct sxl_dual *result);

#endif
