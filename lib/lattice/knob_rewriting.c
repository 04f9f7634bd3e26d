/* Expressions that the library derives from others. */
#include "base/memory.h"
#include "expressions/printer.h"
#include "lattice/knob_change.h"
#include "lattice/knobs.h"

#include <math.h>

static int32_t check_transparent(const struct sxl_graph *graph, int32_t node) {
  return graph->nodes[node].is_opaque
             ? sxl_node_prefix_error(
                   graph, node,
                   SXL_FAIL(SXL_ERROR_UNSUPPORTED,
                            "we cannot follow its file's expression %.200s; set it to a number",
                            sxl_graph_text(graph, graph->nodes[node].source)))
             : SXL_OK;
}

static int32_t push_number(struct sxl_terms *terms, double number) {
  return sxl_terms_push(terms, (struct sxl_term){.operation = TERM_NUMBER, .number = number});
}

static int32_t push(struct sxl_terms *terms, enum sxl_operation operation, int32_t node) {
  return sxl_terms_push(terms, (struct sxl_term){.operation = operation, .node = node});
}

static int32_t push_expression(struct sxl_terms *terms, const struct sxl_graph *graph,
                               int32_t node) {
  for (int32_t i = 0; i < graph->nodes[node].term_count; ++i) {
    SXL_TRY(sxl_terms_push(terms, graph->terms[graph->nodes[node].first_term + i]));
  }
  return SXL_OK;
}

static int32_t add_term(sxl_elements *line, int32_t node, double factor, int32_t knob,
                        struct sxl_terms *terms) {
  SXL_CHECK(isfinite(factor), SXL_ERROR_ARGUMENT, "the factor %g is not finite", factor);
  SXL_TRY(check_transparent(line->knobs.graph, node));
  SXL_TRY(sxl_node_follows(line, node) ? push_expression(terms, line->knobs.graph, node)
                                       : push_number(terms, sxl_knobs_get(line, node)));
  SXL_TRY(push_number(terms, fabs(factor)));
  SXL_TRY(push(terms, TERM_LOAD, knob));
  SXL_TRY(push(terms, TERM_MULTIPLY, 0));
  SXL_TRY(push(terms, factor < 0.0 ? TERM_SUBTRACT : TERM_ADD, 0));
  return sxl_apply_change(line, (struct sxl_knob_change){1, &node, NULL, terms});
}

int32_t sxl_knobs_add_term(sxl_elements *line, int32_t node, double factor, int32_t knob) {
  struct sxl_terms terms = {0};
  const int32_t status = add_term(line, node, factor, knob, &terms);
  free(terms.items);
  return status;
}

static int32_t copy_expression(sxl_elements *line, int32_t node, struct sxl_element *copy,
                               struct sxl_terms *terms) {
  struct sxl_address address = sxl_node_address(line, node);
  if (address.element == NULL || !sxl_type_has(copy->type, address.id) ||
      !sxl_node_follows(line, node)) {
    return SXL_OK;
  }
  const double value = sxl_address_get(address);
  address.element = copy;
  if (sxl_address_get(address) != value) {
    return SXL_OK;
  }
  terms->count = 0;
  int32_t copied = SXL_NO_NODE;
  SXL_TRY(push_expression(terms, line->knobs.graph, node));
  SXL_TRY(sxl_knobs_resolve_address(line, address, &copied));
  SXL_TRY(sxl_knobs_own(&line->knobs, terms->count, 0));
  struct sxl_graph *graph = line->knobs.graph;
  sxl_graph_define(graph, copied, terms->items, terms->count);
  graph->nodes[copied].source = graph->nodes[node].source;
  graph->nodes[copied].is_opaque = graph->nodes[node].is_opaque;
  return SXL_OK;
}

int32_t sxl_knobs_copy_element(sxl_elements *line, const struct sxl_element *original,
                               struct sxl_element *copy) {
  struct sxl_terms terms = {0};
  int32_t status = SXL_OK;
  for (int32_t i = sxl_graph_namesake(line->knobs.graph, original->name);
       status == SXL_OK && i != SXL_NO_NODE; i = line->knobs.graph->nodes[i].next_namesake) {
    status = copy_expression(line, i, copy, &terms);
  }
  free(terms.items);
  return status;
}

/* ---- Moving and scaling numbers ------------------------------------------------------------- */

/* Where a node's number goes. A factor of 0 means that it stays as it is. */
struct move {
  int32_t to;
  double factor, offset;
};

struct transformation {
  sxl_elements *line;
  int64_t count;
  const struct sxl_address *from, *to;
  const double *factors, *offsets;
  struct sxl_knob_state old;
  struct move *moves; /* For each node of the old graph. */
  double *values;     /* For each pair. */
  struct sxl_terms terms;
};

static int32_t push_scaling(struct sxl_terms *terms, enum sxl_operation operation, double factor) {
  if (factor == -1.0 && terms->count > 0 &&
      terms->items[terms->count - 1].operation == TERM_NEGATE) {
    --terms->count;
    return SXL_OK;
  }
  if (fabs(factor) == 1.0 || factor == 0.0) {
    return factor < 0.0 ? push(terms, TERM_NEGATE, 0) : SXL_OK;
  }
  SXL_TRY(push_number(terms, factor));
  return push(terms, operation, 0);
}

static int32_t push_shift(struct sxl_terms *terms, double offset) {
  SXL_TRY(offset != 0.0 ? push_number(terms, fabs(offset)) : SXL_OK);
  return offset != 0.0 ? push(terms, offset < 0.0 ? TERM_SUBTRACT : TERM_ADD, 0) : SXL_OK;
}

static int32_t move_expression(struct transformation *work, int32_t node) {
  const struct sxl_graph *old = work->old.knobs.graph;
  const struct move own = work->moves[node];
  struct sxl_terms *terms = &work->terms;
  bool changes = own.factor != 0.0;
  terms->count = 0;
  for (int32_t i = 0; i < old->nodes[node].term_count; ++i) {
    struct sxl_term term = old->terms[old->nodes[node].first_term + i];
    const struct move read =
        term.operation == TERM_LOAD ? work->moves[term.node] : (struct move){0};
    changes |= read.factor != 0.0;
    term.node = read.factor != 0.0 ? read.to : term.node;
    SXL_TRY(sxl_terms_push(terms, term));
    SXL_TRY(push_shift(terms, -read.offset));
    SXL_TRY(push_scaling(terms, TERM_DIVIDE, read.factor));
  }
  if (!changes || !sxl_has_expression(&old->nodes[node])) {
    return SXL_OK;
  }
  SXL_TRY(check_transparent(old, node));
  SXL_TRY(push_scaling(terms, TERM_MULTIPLY, own.factor));
  SXL_TRY(push_shift(terms, own.offset));
  SXL_TRY(sxl_knobs_own(&work->line->knobs, terms->count, 0));
  sxl_graph_define(work->line->knobs.graph, own.factor != 0.0 ? own.to : node, terms->items,
                   terms->count);
  return SXL_OK;
}

static int32_t move_expressions(struct transformation *work) {
  sxl_elements *line = work->line;
  const int64_t nodes = work->old.knobs.graph->count;
  SXL_NEW(work->moves, nodes);
  for (int64_t i = 0; i < work->count; ++i) {
    const int32_t node = sxl_node_at(line, work->from[i]);
    if (node != SXL_NO_NODE && node < nodes) {
      work->moves[node].factor = work->factors[i];
      work->moves[node].offset = work->offsets != NULL ? work->offsets[i] : 0.0;
      SXL_TRY(sxl_knobs_resolve_address(line, work->to[i], &work->moves[node].to));
      SXL_TRY(sxl_knobs_own(&line->knobs, 0, 0));
      sxl_graph_define(line->knobs.graph, node, NULL, 0);
    }
  }
  for (int32_t node = 0; node < nodes; ++node) {
    SXL_TRY(move_expression(work, node));
  }
  return SXL_OK;
}

static int32_t transform(struct transformation *work) {
  sxl_elements *line = work->line;
  SXL_NEW(work->values, work->count);
  for (int64_t i = 0; i < work->count; ++i) {
    work->values[i] = work->factors[i] * sxl_address_get(work->from[i]);
    if (work->offsets != NULL && work->offsets[i] != 0.0) {
      work->values[i] += work->offsets[i];
    }
  }
  SXL_TRY(line->knobs.graph != NULL ? move_expressions(work) : SXL_OK);
  for (int64_t i = 0; i < work->count; ++i) {
    const struct sxl_address to = work->to[i];
    const int32_t node = sxl_node_at(line, to);
    const bool is_driven =
        node != SXL_NO_NODE && sxl_has_expression(&line->knobs.graph->nodes[node]);
    if (is_driven || work->values[i] != sxl_address_get(to)) {
      SXL_TRY(sxl_backups_add(&work->old.elements, to.element));
      SXL_TRY(sxl_element_prefix_error(to.element, sxl_address_set(to, work->values[i])));
      sxl_note_change(line, to.element, to.id, false);
    }
  }
  for (int32_t node = 0; line->knobs.graph != NULL && node < line->knobs.graph->count; ++node) {
    line->knobs.values[node] = sxl_knobs_get(line, node);
  }
  line->layout_revision = ++line->revision;
  return SXL_OK;
}

int32_t sxl_knobs_transform(sxl_elements *line, int64_t count, const struct sxl_address *from,
                            const struct sxl_address *to, const double *factors,
                            const double *offsets) {
  struct transformation work = {line, count, from, to, .factors = factors, .offsets = offsets};
  int32_t status = sxl_knobs_reconcile(line);
  status = status == SXL_OK ? sxl_knobs_share(&line->knobs, &work.old.knobs) : status;
  if (status == SXL_OK && (status = transform(&work)) != SXL_OK) {
    sxl_knobs_restore(line, &work.old);
  }
  sxl_knob_state_free(&work.old);
  free(work.moves);
  free(work.values);
  free(work.terms.items);
  return status;
}
