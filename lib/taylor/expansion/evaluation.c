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

static inline int32_t take(struct sxl_registers *registers, struct sxl_series **series) {
  if (registers->unused_count == 0) {
    return add_register(registers, series);
  }
  *series = registers->unused[--registers->unused_count];
  return SXL_OK;
}

int32_t sxl_registers_take(struct sxl_registers *registers, struct sxl_series **series) {
  return take(registers, series);
}

static inline void give_back(struct sxl_registers *registers, struct sxl_series *series) {
  registers->unused[registers->unused_count++] = series;
}

/* Gives back the series of a node's first two arguments, if no later node reads them. They keep
 * their terms until they are taken again. */
static inline void use_up(struct sxl_registers *registers, const struct sxl_node *nodes,
                          int32_t index) {
  const int32_t a = nodes[index].arguments[0];
  const int32_t b = nodes[index].arguments[1];
  if (b != SXL_NONE && b != a && nodes[b].last_use == index) {
    give_back(registers, registers->of_node[b]);
  }
  if (nodes[a].last_use == index && nodes[a].kind != NODE_CONSTANT) {
    give_back(registers, registers->of_node[a]);
  }
}

/* A sum may take the place of an argument. */
static inline int32_t add(struct sxl_registers *registers, const struct sxl_node *nodes,
                          int32_t index, struct sxl_series **out) {
  const struct sxl_node *node = &nodes[index];
  const struct sxl_series *a = registers->of_node[node->arguments[0]];
  use_up(registers, nodes, index);
  SXL_TRY(take(registers, out));
  if (node->arguments[1] != SXL_NONE) {
    sxl_series_combine(registers->algebra, *out, node->factors[0], a, node->factors[1],
                       registers->of_node[node->arguments[1]]);
  } else if (*out != a || node->factors[0] != 1.0) {
    sxl_series_scale(registers->algebra, *out, node->factors[0], a);
  }
  return SXL_OK;
}

static int32_t multiply(struct sxl_registers *registers, const struct sxl_node *nodes,
                        int32_t index, struct sxl_series **out) {
  const int32_t *arguments = nodes[index].arguments;
  const struct sxl_series *a = registers->of_node[arguments[0]];
  const struct sxl_series *b = registers->of_node[arguments[1]];
  if (arguments[2] == SXL_NONE) {
    SXL_TRY(take(registers, out));
    sxl_series_multiply(registers->algebra, *out, a, b);
    return SXL_OK;
  }
  struct sxl_series *c = *out = registers->of_node[arguments[2]];
  if (nodes[arguments[2]].last_use != index || c == a || c == b) {
    SXL_TRY(take(registers, out));
    sxl_series_copy(registers->algebra, *out, c);
  }
  sxl_series_add_product(registers->algebra, *out, 1.0, a, b);
  return SXL_OK;
}

static void apply_function(const struct sxl_registers *registers, const struct sxl_node *nodes,
                           const struct sxl_node *node, struct sxl_series *out) {
  const struct sxl_algebra *algebra = registers->algebra;
  const struct sxl_node *source = &nodes[node->arguments[0]];
  const struct sxl_series *a = registers->of_node[node->arguments[0]];
  if (node->kind == NODE_ROOT) {
    sxl_series_root(algebra, out, a);
  } else if (node->kind != NODE_QUOTIENT) {
    double coefficients[SXL_MOST_SERIES_DEGREE + 1];
    sxl_expand_function(node->kind, source->value, sxl_series_degree(algebra, a), coefficients);
    sxl_series_expand(algebra, out, coefficients, a);
  } else if (source->kind == NODE_CONSTANT) {
    sxl_series_invert(algebra, out, source->value, registers->of_node[node->arguments[1]]);
  } else {
    sxl_series_divide(algebra, out, a, registers->of_node[node->arguments[1]]);
  }
}

/* Sets all terms of a node's series but its value. */
static inline int32_t evaluate_node(struct sxl_registers *registers, const struct sxl_node *nodes,
                                    int32_t index, struct sxl_series **out) {
  if (nodes[index].kind == NODE_SUM) {
    return add(registers, nodes, index, out);
  }
  if (nodes[index].kind == NODE_PRODUCT) {
    SXL_TRY(multiply(registers, nodes, index, out));
  } else {
    SXL_TRY(take(registers, out));
    apply_function(registers, nodes, &nodes[index], *out);
  }
  use_up(registers, nodes, index);
  return SXL_OK;
}

static int32_t evaluate_nodes(struct sxl_registers *registers, const struct sxl_step_tape *tape) {
  const struct sxl_node *nodes = tape->nodes;
  struct sxl_watch *watch = registers->algebra->watch;
  for (int32_t index = tape->inputs, count = (int32_t)tape->count; index < count; ++index) {
    if (nodes[index].kind != NODE_CONSTANT) {
      struct sxl_series *out = NULL;
      SXL_TRY(evaluate_node(registers, nodes, index, &out));
      out->terms[0] = nodes[index].value;
      registers->of_node[index] = out;
      SXL_TRY(sxl_watch_count(watch, registers->algebra->size));
    }
  }
  return SXL_OK;
}

/* It stands in for an argument that is absent or a constant. */
static const double no_terms[SXL_MOST_SHORT_TERMS];

static inline void multiply_short(const struct sxl_short_loops *loops, double *out, double value,
                                  const struct sxl_series *a, const struct sxl_series *b,
                                  const double *c) {
  enum { LAST_VARIABLE = 1U << (SXL_SHORT_VARIABLES - 1) };
  if (a == b) {
    loops->square(out, value, a->terms, c);
  } else if (a->coordinates == LAST_VARIABLE) {
    loops->sparse_product(out, value, a->terms, b->terms, c);
  } else if (b->coordinates == LAST_VARIABLE) {
    loops->sparse_product(out, value, b->terms, a->terms, c);
  } else {
    loops->product(out, value, a->terms, b->terms, c);
  }
}

/* Gives back the series of an argument that the node reads for the last time. */
static inline void release(struct sxl_registers *registers, const struct sxl_node *nodes,
                           int32_t index, int32_t argument) {
  if (nodes[argument].last_use == index) {
    give_back(registers, registers->of_node[argument]);
  }
}

static inline void evaluate_short_node(struct sxl_registers *registers,
                                       const struct sxl_short_loops *loops,
                                       const struct sxl_node *nodes, int32_t index,
                                       struct sxl_series *out) {
  const struct sxl_node *node = &nodes[index];
  const int32_t *arguments = node->arguments;
  struct sxl_series *const *of_node = registers->of_node;
  if (node->kind == NODE_SUM) {
    const struct sxl_series *a = of_node[arguments[0]];
    const struct sxl_series *b = arguments[1] != SXL_NONE ? of_node[arguments[1]] : NULL;
    out->coordinates = a->coordinates | (b != NULL ? b->coordinates : 0);
    loops->sum(out->terms, node->value, node->factors, a->terms, b != NULL ? b->terms : no_terms);
  } else if (node->kind == NODE_PRODUCT) {
    const struct sxl_series *a = of_node[arguments[0]];
    const struct sxl_series *b = of_node[arguments[1]];
    const struct sxl_series *c = arguments[2] != SXL_NONE ? of_node[arguments[2]] : NULL;
    out->coordinates = a->coordinates | b->coordinates | (c != NULL ? c->coordinates : 0);
    multiply_short(loops, out->terms, node->value, a, b, c != NULL ? c->terms : no_terms);
    if (c != NULL && c != a && c != b) {
      release(registers, nodes, index, arguments[2]);
    }
  } else if (node->kind == NODE_QUOTIENT) {
    const struct sxl_series *a =
        nodes[arguments[0]].kind != NODE_CONSTANT ? of_node[arguments[0]] : NULL;
    const struct sxl_series *b = of_node[arguments[1]];
    out->coordinates = b->coordinates | (a != NULL ? a->coordinates : 0);
    loops->quotient(out->terms, node->value, a != NULL ? a->terms : no_terms, b->terms);
  } else if (node->kind == NODE_ROOT) {
    out->coordinates = of_node[arguments[0]]->coordinates;
    loops->root(out->terms, node->value, of_node[arguments[0]]->terms);
  } else {
    apply_function(registers, nodes, node, out);
    out->terms[0] = node->value;
  }
}

/* On short series the fixed cost of a node is as great as its arithmetic. So each node is one call,
 * and the work is counted once for the tape. */
static int32_t evaluate_short_nodes(struct sxl_registers *registers,
                                    const struct sxl_step_tape *tape) {
  const struct sxl_algebra *algebra = registers->algebra;
  const struct sxl_short_loops *loops =
      &algebra->loops->of_short_order[algebra->coordinates.order - SXL_LEAST_SHORT_ORDER];
  const struct sxl_node *nodes = tape->nodes;
  for (int32_t index = tape->inputs, count = (int32_t)tape->count; index < count; ++index) {
    if (nodes[index].kind != NODE_CONSTANT) {
      SXL_TRY(take(registers, &registers->of_node[index]));
      evaluate_short_node(registers, loops, nodes, index, registers->of_node[index]);
      use_up(registers, nodes, index);
    }
  }
  return sxl_watch_count(algebra->watch, tape->count * algebra->size);
}

/* Each output needs a series of its own, even one that is a constant or equals an earlier one. */
static int32_t collect_outputs(struct sxl_registers *registers, const struct sxl_step_tape *tape,
                               struct sxl_series **series) {
  for (int i = 0; i < SXL_PHASE_SPACE; ++i) {
    const struct sxl_node *node = &tape->nodes[tape->outputs[i]];
    if (node->kind == NODE_CONSTANT) {
      SXL_TRY(take(registers, &series[i]));
      sxl_series_set(registers->algebra, series[i], node->value);
      continue;
    }
    const struct sxl_series *held = series[i] = registers->of_node[tape->outputs[i]];
    for (int earlier = 0; earlier < i; ++earlier) {
      if (series[earlier] == held) {
        SXL_TRY(take(registers, &series[i]));
        sxl_series_copy(registers->algebra, series[i], held);
      }
    }
  }
  return SXL_OK;
}

int32_t sxl_evaluate_tape(struct sxl_registers *registers, const struct sxl_step_tape *tape,
                          struct sxl_series **series) {
  const struct sxl_node *nodes = tape->nodes;
  SXL_RESERVE(registers->of_node, registers->node_capacity, tape->count);
  for (int32_t index = 0; index < tape->inputs; ++index) {
    series[index]->terms[0] = nodes[index].value;
    registers->of_node[index] = series[index];
    if (nodes[index].last_use == SXL_NONE) {
      give_back(registers, series[index]);
    }
  }
  SXL_TRY(registers->algebra->is_short ? evaluate_short_nodes(registers, tape)
                                       : evaluate_nodes(registers, tape));
  return collect_outputs(registers, tape, series);
}
