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

/* An argument of a node. A constant has no series. */
struct argument {
  struct sxl_series *series;
  double value;
  bool is_last; /* No later node reads it. */
};

/* Sets out = alpha a + beta b. A constant changes only the value, which the caller sets. */
static void add(const struct sxl_algebra *algebra, struct sxl_series *out, double alpha,
                const struct sxl_series *a, double beta, const struct sxl_series *b) {
  if (a != NULL && b != NULL) {
    sxl_series_combine(algebra, out, alpha, a, beta, b);
    return;
  }
  const struct sxl_series *only = a != NULL ? a : b;
  const double factor = a != NULL ? alpha : beta;
  if (only == NULL) {
    sxl_series_set(algebra, out, 0.0);
  } else if (only != out || factor != 1.0) {
    sxl_series_scale(algebra, out, factor, only);
  }
}

static void multiply_add(const struct sxl_algebra *algebra, struct sxl_series *out,
                         const struct argument *a, const struct argument *b,
                         const struct sxl_series *c) {
  if (a->series == NULL || b->series == NULL) {
    const bool is_first = a->series != NULL;
    add(algebra, out, is_first ? b->value : a->value, is_first ? a->series : b->series, 1.0, c);
  } else if (c == NULL) {
    sxl_series_multiply(algebra, out, a->series, b->series);
  } else {
    add(algebra, out, 1.0, c, 0.0, NULL);
    sxl_series_add_product(algebra, out, 1.0, a->series, b->series);
  }
}

static void divide(const struct sxl_algebra *algebra, struct sxl_series *out,
                   const struct argument *a, const struct argument *b) {
  if (b->series == NULL) {
    add(algebra, out, 1.0 / b->value, a->series, 0.0, NULL);
  } else if (a->series == NULL) {
    sxl_series_invert(algebra, out, a->value, b->series);
  } else {
    sxl_series_divide(algebra, out, a->series, b->series);
  }
}

static void apply_function(const struct sxl_algebra *algebra, struct sxl_series *out,
                           enum sxl_node_kind kind, const struct sxl_series *a) {
  double coefficients[SXL_MOST_SERIES_DEGREE + 1];
  if (a == NULL) {
    sxl_series_set(algebra, out, 0.0);
  } else if (kind == NODE_ROOT) {
    sxl_series_root(algebra, out, a);
  } else {
    sxl_expand_function(kind, a->terms[0], sxl_series_degree(algebra, a), coefficients);
    sxl_series_expand(algebra, out, coefficients, a);
  }
}

static void compute(const struct sxl_algebra *algebra, struct sxl_series *out,
                    enum sxl_node_kind kind, const struct argument *arguments) {
  const struct argument *a = &arguments[0];
  const struct argument *b = &arguments[1];
  switch (kind) {
  case NODE_COPY:
  case NODE_ADD:
    add(algebra, out, 1.0, a->series, 1.0, b->series);
    break;
  case NODE_NEGATE:
    add(algebra, out, -1.0, a->series, 0.0, NULL);
    break;
  case NODE_SUBTRACT:
    add(algebra, out, 1.0, a->series, -1.0, b->series);
    break;
  case NODE_MULTIPLY:
  case NODE_FMA:
    multiply_add(algebra, out, a, b, arguments[2].series);
    break;
  case NODE_DIVIDE:
    divide(algebra, out, a, b);
    break;
  default:
    apply_function(algebra, out, kind, a->series);
  }
}

/* The series of an argument that the result may overwrite, or NULL. */
static struct sxl_series *reusable(enum sxl_node_kind kind, const struct argument *arguments) {
  struct sxl_series *a = arguments[0].series;
  struct sxl_series *b = arguments[1].series;
  struct sxl_series *c = arguments[2].series;
  if (kind > NODE_FMA || (kind == NODE_DIVIDE && b != NULL)) {
    return NULL;
  }
  if ((kind == NODE_MULTIPLY || kind == NODE_FMA) && a != NULL && b != NULL) {
    return arguments[2].is_last && c != a && c != b ? c : NULL;
  }
  return arguments[2].is_last ? c : arguments[0].is_last ? a : arguments[1].is_last ? b : NULL;
}

static int32_t evaluate_node(struct sxl_registers *registers, const struct sxl_node *nodes,
                             int32_t index) {
  const struct sxl_node *node = &nodes[index];
  struct argument arguments[3] = {{0}};
  for (int i = 0; i < 3 && node->arguments[i] != SXL_NONE; ++i) {
    const struct sxl_node *source = &nodes[node->arguments[i]];
    struct sxl_series *series = registers->of_node[node->arguments[i]];
    arguments[i] =
        (struct argument){series, source->value, series != NULL && source->last_use == index};
  }
  struct sxl_series *out = reusable(node->kind, arguments);
  SXL_TRY(out == NULL ? sxl_registers_take(registers, &out) : SXL_OK);
  compute(registers->algebra, out, node->kind, arguments);
  out->terms[0] = node->value;
  registers->of_node[index] = out;
  for (int i = 0; i < 3; ++i) {
    if (arguments[i].is_last && arguments[i].series != out &&
        registers->of_node[node->arguments[i]] != NULL) {
      give_back(registers, arguments[i].series);
      registers->of_node[node->arguments[i]] = NULL;
    }
  }
  return SXL_OK;
}

/* Each output needs a series of its own, even one that is a constant or equals an earlier one. */
static int32_t collect_outputs(struct sxl_registers *registers, const struct sxl_step_tape *tape,
                               struct sxl_series **series) {
  for (int i = 0; i < SXL_PHASE_SPACE; ++i) {
    const struct sxl_series *held = series[i] = registers->of_node[tape->outputs[i]];
    bool is_own = held != NULL;
    for (int earlier = 0; earlier < i; ++earlier) {
      is_own &= series[earlier] != held;
    }
    if (!is_own) {
      SXL_TRY(sxl_registers_take(registers, &series[i]));
      add(registers->algebra, series[i], 1.0, held, 0.0, NULL);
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
    registers->of_node[index] = NULL;
    if (tape->nodes[index].kind != NODE_CONSTANT) {
      SXL_TRY(evaluate_node(registers, tape->nodes, index));
      SXL_TRY(sxl_watch_count(registers->algebra->watch, registers->algebra->size));
    }
  }
  return collect_outputs(registers, tape, series);
}
