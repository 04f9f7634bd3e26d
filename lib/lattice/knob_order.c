/* A depth-first search, on a stack of its own, so that a chain of knobs may have any length. */
#include "lattice/knob_order.h"

#include "base/memory.h"
#include "expressions/printer.h"

enum mark { UNSEEN, OPEN, CLOSED };

struct visit {
  struct sxl_knob_step step;
  int32_t reader, namesake; /* Cursors over what may follow from the node. */
};

struct search {
  sxl_elements *line;
  const struct sxl_graph *graph;
  int32_t *marks;
  struct sxl_order *order;
  struct visit *stack;
  int64_t depth, capacity;
};

static int32_t append(struct sxl_order *order, struct sxl_knob_step step) {
  SXL_RESERVE(order->steps, order->capacity, order->count + 1);
  order->steps[order->count++] = step;
  return SXL_OK;
}

static int32_t enter(struct search *search, struct sxl_knob_step step) {
  const struct sxl_graph *graph = search->graph;
  const struct sxl_element *element = step.address.element;
  SXL_RESERVE(search->stack, search->capacity, search->depth + 1);
  search->stack[search->depth++] =
      (struct visit){step, graph->nodes[step.node].first_reader,
                     element != NULL ? sxl_graph_namesake(graph, element->name) : SXL_NO_NODE};
  search->marks[step.node] = step.kind == STEP_GIVEN ? CLOSED : OPEN;
  return SXL_OK;
}

static int32_t refuse(const struct search *search, int32_t node) {
  const struct sxl_knob_node *reached = &search->graph->nodes[node];
  const int32_t status = SXL_FAIL(
      SXL_ERROR_UNSUPPORTED,
      "it would change with its file's expression %.200s, but %s. Go on without it by the line's "
      "option ignore_unsupported",
      sxl_graph_text(search->graph, reached->source),
      reached->kind == NODE_UNSUPPORTED ? "we cannot set it" : "we cannot evaluate that");
  return sxl_node_prefix_error(search->graph, node, status);
}

static int32_t visit_reader(struct search *search, int32_t node) {
  const struct sxl_knob_node *reader = &search->graph->nodes[node];
  if (search->marks[node] == CLOSED) {
    return SXL_OK;
  }
  if (search->marks[node] == OPEN) {
    return sxl_node_prefix_error(search->graph, node,
                                 SXL_FAIL(SXL_ERROR_ARGUMENT, "its expression is circular"));
  }
  const struct sxl_address address = sxl_node_address(search->line, node);
  if (reader->kind == NODE_NUMBER &&
      (address.element == NULL || sxl_node_was_changed(search->line, node))) {
    return SXL_OK;
  }
  if (reader->is_opaque || reader->kind == NODE_UNSUPPORTED) {
    return search->line->options[LINE_IGNORE_UNSUPPORTED] != 0.0 ? SXL_OK : refuse(search, node);
  }
  return enter(search, (struct sxl_knob_step){node, STEP_EVALUATED, address});
}

/* Visits another node of the same element, if the element works it out from `source`. */
static int32_t visit_namesake(struct search *search, struct sxl_address source, int32_t node) {
  const struct sxl_knob_node *other = &search->graph->nodes[node];
  if (search->marks[node] != UNSEEN || !sxl_is_of_element(other)) {
    return SXL_OK;
  }
  if (other->kind != NODE_NUMBER) {
    const struct sxl_knob_step step = {node, STEP_READ, {0}};
    const bool is_related = other->attribute == (int32_t)source.id ||
                            (other->attribute == ATTR_ANGLE && source.id == ATTR_LENGTH) ||
                            (other->attribute == ATTR_LENGTH_STRAIGHT && source.id == ATTR_ANGLE);
    return is_related ? enter(search, step) : SXL_OK;
  }
  const struct sxl_address address = {source.element, other->attribute, other->entry};
  const struct sxl_address stored = sxl_address_stored(address);
  const struct sxl_address changed = sxl_address_stored(source);
  if ((stored.id != changed.id || stored.entry != changed.entry) &&
      !sxl_address_follows(address, source)) {
    return SXL_OK;
  }
  /* An ATElement's k0 keeps to its expression when the angle changes. */
  const bool is_kept = address.id == ATTR_AT_K0 && stored.id != changed.id && !other->is_opaque &&
                       sxl_node_follows(search->line, node);
  return enter(search, (struct sxl_knob_step){node, is_kept ? STEP_EVALUATED : STEP_READ, address});
}

static int32_t explore(struct search *search, struct sxl_knob_step given) {
  SXL_TRY(enter(search, given));
  while (search->depth > 0) {
    struct visit *visit = &search->stack[search->depth - 1];
    const int32_t reader = sxl_graph_next_reader(search->graph, &visit->reader);
    const int32_t namesake = visit->namesake;
    if (reader != SXL_NO_NODE) {
      SXL_TRY(visit_reader(search, reader));
    } else if (namesake != SXL_NO_NODE) {
      visit->namesake = search->graph->nodes[namesake].next_namesake;
      SXL_TRY(visit_namesake(search, visit->step.address, namesake));
    } else {
      SXL_TRY(visit->step.kind != STEP_GIVEN ? append(search->order, visit->step) : SXL_OK);
      search->marks[visit->step.node] = CLOSED;
      --search->depth;
    }
  }
  return SXL_OK;
}

static int32_t search_from(struct search *search, int64_t count, const int32_t *nodes) {
  struct sxl_order *order = search->order;
  for (int64_t i = 0; i < count; ++i) {
    if (search->marks[nodes[i]] != UNSEEN) {
      return sxl_node_prefix_error(search->graph, nodes[i],
                                   SXL_FAIL(SXL_ERROR_ARGUMENT, "it is named twice"));
    }
    SXL_TRY(append(order, (struct sxl_knob_step){nodes[i], STEP_GIVEN,
                                                 sxl_node_address(search->line, nodes[i])}));
    search->marks[nodes[i]] = CLOSED;
  }
  for (int64_t i = 0; i < count; ++i) {
    SXL_TRY(explore(search, order->steps[i]));
  }
  /* A node is finished after all that follows from it. */
  for (int64_t low = count, high = order->count - 1; low < high; ++low, --high) {
    const struct sxl_knob_step step = order->steps[low];
    order->steps[low] = order->steps[high];
    order->steps[high] = step;
  }
  return SXL_OK;
}

int32_t sxl_find_order(sxl_elements *line, int64_t count, const int32_t *nodes,
                       struct sxl_order *order) {
  struct sxl_knobs *knobs = &line->knobs;
  if (count == 0) {
    return SXL_OK;
  }
  if (knobs->mark_count < knobs->graph->count) {
    int32_t *marks = NULL;
    SXL_NEW(marks, 2 * knobs->graph->count);
    free(knobs->marks);
    knobs->marks = marks;
    knobs->mark_count = 2 * knobs->graph->count;
  }
  struct search search = {line, knobs->graph, knobs->marks, .order = order};
  const int32_t status = search_from(&search, count, nodes);
  for (int64_t i = 0; i < order->count; ++i) {
    knobs->marks[order->steps[i].node] = UNSEEN;
  }
  for (int64_t i = 0; i < search.depth; ++i) {
    knobs->marks[search.stack[i].step.node] = UNSEEN;
  }
  free(search.stack);
  return status;
}
