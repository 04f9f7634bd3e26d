#include "taylor/expansion/evaluation.h"

#include "base/memory.h"
#include "kernels/interface/stream.h"
#include "taylor/series/functions.h"

void sxl_registers_free(struct sxl_registers *registers) {
  for (int64_t i = 0; i < registers->count; ++i) {
    free(registers->all[i]);
  }
  free((void *)registers->all);
  free((void *)registers->unused);
  free((void *)registers->of_node);
}

static int32_t add_register(struct sxl_registers *registers, struct sxl_series **series) {
  SXL_RESERVE(registers->all, registers->capacity, registers->count + 1);
  SXL_RESERVE(registers->unused, registers->unused_capacity, registers->count + 1);
  SXL_TRY(sxl_series_create(registers->algebra, 1, series));
  registers->all[registers->count++] = *series;
  return SXL_OK;
}

int32_t sxl_registers_take(struct sxl_registers *registers, struct sxl_series **series) {
  if (registers->unused_count == 0) {
    return add_register(registers, series);
  }
  *series = registers->unused[--registers->unused_count];
  return SXL_OK;
}

static void give_back(struct sxl_registers *registers, struct sxl_series *series) {
  registers->unused[registers->unused_count++] = series;
}

/* An argument of a node. A constant has no series, and neither has one that the node lacks. */
struct argument {
  struct sxl_series *series;
  bool is_last; /* No later node reads it. */
};

static const struct argument no_argument = {NULL, false};

static inline struct argument argument_of(const struct sxl_registers *registers,
                                          const struct sxl_node *nodes, int32_t index, int which) {
  const int32_t source = nodes[index].arguments[which];
  struct sxl_series *series = source != SXL_NONE ? registers->of_node[source] : NULL;
  return (struct argument){series, series != NULL && nodes[source].last_use == index};
}

/* Gives alpha a + beta b, in the place of either if it can. A constant changes only the value,
 * which the caller sets. */
static inline int32_t add(struct sxl_registers *registers, double alpha, struct argument a,
                          double beta, struct argument b, struct sxl_series **out) {
  if (a.series != NULL && b.series != NULL) {
    *out = a.is_last ? a.series : b.series;
    SXL_TRY(a.is_last || b.is_last ? SXL_OK : sxl_registers_take(registers, out));
    sxl_series_combine(registers->algebra, *out, alpha, a.series, beta, b.series);
    if (b.is_last && b.series != *out) {
      give_back(registers, b.series);
    }
    return SXL_OK;
  }
  const struct argument only = a.series != NULL ? a : b;
  const double factor = a.series != NULL ? alpha : beta;
  *out = only.series;
  SXL_TRY(only.is_last ? SXL_OK : sxl_registers_take(registers, out));
  if (only.series == NULL) {
    sxl_series_set(registers->algebra, *out, 0.0);
  } else if (!only.is_last || factor != 1.0) {
    sxl_series_scale(registers->algebra, *out, factor, only.series);
  }
  return SXL_OK;
}

static inline void use_up(struct sxl_registers *registers, struct argument a, struct argument b) {
  if (a.is_last) {
    give_back(registers, a.series);
  }
  if (b.is_last && b.series != a.series) {
    give_back(registers, b.series);
  }
}

static int32_t multiply_add(struct sxl_registers *registers, struct argument a, struct argument b,
                            struct argument c, struct sxl_series **out) {
  if (c.series == NULL) {
    SXL_TRY(sxl_registers_take(registers, out));
    sxl_series_multiply(registers->algebra, *out, a.series, b.series);
  } else {
    c.is_last &= c.series != a.series && c.series != b.series;
    SXL_TRY(add(registers, 1.0, c, 0.0, no_argument, out));
    sxl_series_add_product(registers->algebra, *out, 1.0, a.series, b.series);
  }
  use_up(registers, a, b);
  return SXL_OK;
}

static int32_t divide(struct sxl_registers *registers, double numerator, struct argument a,
                      struct argument b, struct sxl_series **out) {
  SXL_TRY(sxl_registers_take(registers, out));
  if (a.series == NULL) {
    sxl_series_invert(registers->algebra, *out, numerator, b.series);
  } else {
    sxl_series_divide(registers->algebra, *out, a.series, b.series);
  }
  use_up(registers, a, b);
  return SXL_OK;
}

static int32_t apply_function(struct sxl_registers *registers, enum sxl_node_kind kind,
                              struct argument a, struct sxl_series **out) {
  const struct sxl_algebra *algebra = registers->algebra;
  double coefficients[SXL_MOST_SERIES_DEGREE + 1];
  SXL_TRY(sxl_registers_take(registers, out));
  if (a.series == NULL) {
    sxl_series_set(algebra, *out, 0.0);
  } else if (kind == NODE_ROOT) {
    sxl_series_root(algebra, *out, a.series);
  } else {
    sxl_expand_function(kind, a.series->terms[0], sxl_series_degree(algebra, a.series),
                        coefficients);
    sxl_series_expand(algebra, *out, coefficients, a.series);
  }
  use_up(registers, a, no_argument);
  return SXL_OK;
}

/* Sets all terms of a node's series but its value. */
static inline int32_t evaluate_node(struct sxl_registers *registers, const struct sxl_node *nodes,
                                    int32_t index, struct sxl_series **out) {
  const struct sxl_node *node = &nodes[index];
  struct argument a = argument_of(registers, nodes, index, 0);
  struct argument b = argument_of(registers, nodes, index, 1);
  double alpha = node->kind == NODE_NEGATE ? -1.0 : 1.0;
  if (node->kind == NODE_MULTIPLY || node->kind == NODE_FMA) {
    const struct argument c = argument_of(registers, nodes, index, 2);
    if (a.series != NULL && b.series != NULL) {
      return multiply_add(registers, a, b, c, out);
    }
    alpha = nodes[node->arguments[a.series != NULL]].value;
    a = a.series != NULL ? a : b;
    b = c;
  } else if (node->kind == NODE_DIVIDE) {
    if (b.series != NULL) {
      return divide(registers, nodes[node->arguments[0]].value, a, b, out);
    }
    alpha = 1.0 / nodes[node->arguments[1]].value;
  } else if (node->kind > NODE_FMA) {
    return apply_function(registers, node->kind, a, out);
  }
  return add(registers, alpha, a, node->kind == NODE_SUBTRACT ? -1.0 : 1.0, b, out);
}

/* Each output needs a series of its own, even one that is a constant or equals an earlier one. */
static int32_t collect_outputs(struct sxl_registers *registers, const struct sxl_step_tape *tape,
                               struct sxl_series **series) {
  for (int i = 0; i < SXL_PHASE_SPACE; ++i) {
    struct sxl_series *held = series[i] = registers->of_node[tape->outputs[i]];
    bool is_own = held != NULL;
    for (int earlier = 0; earlier < i; ++earlier) {
      is_own &= series[earlier] != held;
    }
    if (!is_own) {
      SXL_TRY(add(registers, 1.0, (struct argument){held, false}, 0.0, no_argument, &series[i]));
      series[i]->terms[0] = tape->nodes[tape->outputs[i]].value;
    }
  }
  return SXL_OK;
}

int32_t sxl_evaluate_tape(struct sxl_registers *registers, const struct sxl_step_tape *tape,
                          struct sxl_series **series) {
  SXL_RESERVE(registers->of_node, registers->node_capacity, tape->count);
  for (int32_t index = 0; index < tape->inputs; ++index) {
    series[index]->terms[0] = tape->nodes[index].value;
    registers->of_node[index] = series[index];
    if (tape->nodes[index].last_use == SXL_NONE) {
      give_back(registers, series[index]);
    }
  }
  for (int32_t index = tape->inputs; index < tape->count; ++index) {
    struct sxl_series *out = NULL;
    if (tape->nodes[index].kind != NODE_CONSTANT) {
      SXL_TRY(evaluate_node(registers, tape->nodes, index, &out));
      out->terms[0] = tape->nodes[index].value;
      SXL_TRY(sxl_watch_count(registers->algebra->watch, registers->algebra->size));
    }
    registers->of_node[index] = out;
  }
  return collect_outputs(registers, tape, series);
}
