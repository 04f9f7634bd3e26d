#include "lattice/knob_change.h"

#include "base/memory.h"
#include "expressions/evaluation.h"
#include "expressions/printer.h"
#include "lattice/knob_order.h"

#include <math.h>

struct outcome {
  double old_value;
  bool is_written; /* Its element has been changed. */
};

struct work {
  sxl_elements *line;
  struct sxl_knob_change change;
  struct sxl_order order;
  struct outcome *outcomes; /* For each step. */
  int64_t begun;            /* The steps that have an old value. */
  struct sxl_backups backups;
  bool redefines; /* An expression comes or goes. */
};

int32_t sxl_nodes_push(struct sxl_nodes *nodes, int32_t node) {
  SXL_RESERVE(nodes->items, nodes->capacity, nodes->count + 1);
  nodes->items[nodes->count++] = node;
  return SXL_OK;
}

int32_t sxl_check_not_fixed(const struct sxl_knob_node *node, double old, double value) {
  SXL_CHECK(node->kind != NODE_FIXED || value == old, SXL_ERROR_UNSUPPORTED,
            "it would change, but was fixed when the lattice was imported; change the knob in the "
            "lattice's own file");
  return SXL_OK;
}

static void mark_steps(const struct work *work, int32_t mark) {
  for (int64_t i = 0; i < work->order.count; ++i) {
    work->line->knobs.marks[work->order.steps[i].node] = mark;
  }
}

static int32_t check_for_circle(const struct work *work) {
  const struct sxl_terms *terms = work->change.terms;
  const struct sxl_knobs *knobs = &work->line->knobs;
  int32_t found = SXL_NO_NODE;
  mark_steps(work, 1);
  for (int64_t i = 0; i < terms->count; ++i) {
    const struct sxl_term *term = &terms->items[i];
    found = term->operation == TERM_LOAD && knobs->marks[term->node] != 0 ? term->node : found;
  }
  mark_steps(work, 0);
  if (found == SXL_NO_NODE) {
    return SXL_OK;
  }
  struct sxl_text text = {0};
  sxl_print_parameter(&text, knobs->graph, found);
  sxl_text_append(&text, found == work->change.nodes[0] ? " itself" : ", which follows from it");
  return SXL_FAIL_WITH(&text, SXL_ERROR_ARGUMENT, "the expression is circular: it reads ");
}

static int32_t find_value(const struct work *work, int64_t i, double *value) {
  const struct sxl_knobs *knobs = &work->line->knobs;
  const struct sxl_knob_node *node = &knobs->graph->nodes[work->order.steps[i].node];
  const struct sxl_terms *given = work->change.terms;
  const struct sxl_evaluation evaluation = {knobs->graph, knobs->values, NULL};
  struct sxl_dual result = {0};
  if (i >= work->change.count) {
    SXL_TRY(sxl_evaluate(&evaluation, knobs->graph->terms + node->first_term, node->term_count,
                         &result));
  } else if (given != NULL) {
    SXL_TRY(sxl_evaluate(&evaluation, given->items, given->count, &result));
  } else {
    result.value = work->change.values[i];
    SXL_CHECK(isfinite(result.value), SXL_ERROR_ARGUMENT, "its value must be finite, not %g",
              result.value);
  }
  *value = result.value;
  return SXL_OK;
}

static int32_t take_step(struct work *work, int64_t i) {
  const struct sxl_knob_step *step = &work->order.steps[i];
  double *held = &work->line->knobs.values[step->node];
  work->outcomes[work->begun++] = (struct outcome){*held, false};
  const bool is_done = work->change.values == NULL && work->change.terms == NULL;
  if (step->kind == STEP_READ || (step->kind == STEP_GIVEN && is_done)) {
    *held = sxl_knobs_get(work->line, step->node);
    return SXL_OK;
  }
  SXL_TRY(find_value(work, i, held));
  SXL_TRY(sxl_check_not_fixed(&work->line->knobs.graph->nodes[step->node],
                              work->outcomes[i].old_value, *held));
  if (step->address.element == NULL) {
    return SXL_OK;
  }
  /* A given number is stored even if it is the same, since that may lengthen its array, or end
   * k0_from_h. */
  const double present = sxl_address_get(step->address);
  if (step->kind == STEP_GIVEN || *held != present || signbit(*held) != signbit(present)) {
    SXL_TRY(sxl_backups_add(&work->backups, step->address.element));
    SXL_TRY(sxl_address_set(step->address, *held));
    work->outcomes[i].is_written = true;
  }
  *held = sxl_address_get(step->address);
  return SXL_OK;
}

static bool reads_anything(const struct sxl_terms *terms) {
  bool reads = false;
  for (int64_t i = 0; terms != NULL && i < terms->count; ++i) {
    reads |= terms->items[i].operation == TERM_LOAD || terms->items[i].operation == TERM_TABLE;
  }
  return reads;
}

static bool loses_expression(const struct work *work, const struct sxl_knob_step *step) {
  const bool is_replaced =
      step->kind == STEP_GIVEN || (step->kind == STEP_READ && step->address.element != NULL);
  return is_replaced && sxl_has_expression(&work->line->knobs.graph->nodes[step->node]);
}

static int32_t prepare(struct work *work) {
  const struct sxl_knob_change *change = &work->change;
  SXL_TRY(sxl_find_order(work->line, change->count, change->nodes, &work->order));
  SXL_TRY(change->terms != NULL ? check_for_circle(work) : SXL_OK);
  work->redefines = reads_anything(change->terms);
  for (int64_t i = 0; i < work->order.count; ++i) {
    work->redefines |= loses_expression(work, &work->order.steps[i]);
  }
  if (work->redefines) {
    SXL_TRY(sxl_knobs_own(&work->line->knobs, change->terms != NULL ? change->terms->count : 0, 0));
  }
  SXL_NEW(work->outcomes, work->order.count);
  return SXL_OK;
}

static int32_t take_steps(struct work *work) {
  for (int64_t i = 0; i < work->order.count; ++i) {
    const int32_t status = take_step(work, i);
    if (status != SXL_OK) {
      const bool is_named_later = i == 0 && work->change.count == 1;
      return is_named_later ? status
                            : sxl_node_prefix_error(work->line->knobs.graph,
                                                    work->order.steps[i].node, status);
    }
  }
  return SXL_OK;
}

static void commit(const struct work *work) {
  sxl_elements *line = work->line;
  const struct sxl_terms *terms = work->change.terms;
  const bool had_time = sxl_time_node(line) != SXL_NO_NODE;
  for (int64_t i = 0; i < work->order.count; ++i) {
    const struct sxl_knob_step *step = &work->order.steps[i];
    if (loses_expression(work, step)) {
      sxl_graph_define(line->knobs.graph, step->node, NULL, 0);
    }
    if (work->outcomes[i].is_written) {
      sxl_note_change(line, step->address.element, step->address.id, true);
    }
  }
  /* An expression of constants is only a number, to Xsuite too. */
  if (reads_anything(terms)) {
    sxl_graph_define(line->knobs.graph, work->change.nodes[0], terms->items, terms->count);
  }
  /* What follows the time may change on later turns, though no number changes now. */
  if (line->options[LINE_FREEZE_TIME] == 0.0 && (had_time || sxl_time_node(line) != SXL_NO_NODE)) {
    line->layout_revision = ++line->revision;
  }
}

int32_t sxl_apply_change(sxl_elements *line, struct sxl_knob_change change) {
  struct work work = {line, .change = change};
  int32_t status = change.count > 0 ? prepare(&work) : SXL_OK;
  status = status == SXL_OK ? take_steps(&work) : status;
  if (status == SXL_OK && change.count > 0) {
    commit(&work);
  } else if (status != SXL_OK) {
    for (int64_t i = 0; i < work.begun; ++i) {
      line->knobs.values[work.order.steps[i].node] = work.outcomes[i].old_value;
    }
    sxl_backups_restore(&work.backups, NULL);
  }
  sxl_backups_free(&work.backups);
  free(work.outcomes);
  free(work.order.steps);
  return change.count == 1 ? sxl_node_prefix_error(line->knobs.graph, change.nodes[0], status)
                           : status;
}

/* ---- Attributes that users set -------------------------------------------------------------- */

int32_t sxl_begin_edit(sxl_elements *line, struct sxl_element *element,
                       struct sxl_backups *backup) {
  return sxl_graph_namesake(line->knobs.graph, element->name) != SXL_NO_NODE
             ? sxl_backups_add(backup, element)
             : SXL_OK;
}

static bool is_replaced(const struct sxl_knob_node *node, struct sxl_address edited) {
  const bool is_whole = sxl_attributes[edited.id].kind == KIND_ARRAY && edited.entry < 0;
  edited.entry = edited.entry < 0 ? 0 : edited.entry;
  const struct sxl_address set = sxl_address_stored(edited);
  const struct sxl_address own =
      sxl_address_stored((struct sxl_address){edited.element, node->attribute, node->entry});
  return own.id == set.id && (is_whole || own.entry == set.entry);
}

static int32_t follow_edit(sxl_elements *line, struct sxl_address edited, struct sxl_nodes *nodes) {
  const struct sxl_graph *graph = line->knobs.graph;
  for (int32_t i = sxl_graph_namesake(graph, edited.element->name); i != SXL_NO_NODE;
       i = graph->nodes[i].next_namesake) {
    if (sxl_is_of_element(&graph->nodes[i]) &&
        (is_replaced(&graph->nodes[i], edited) || sxl_node_was_changed(line, i))) {
      SXL_TRY(sxl_nodes_push(nodes, i));
    }
  }
  return sxl_apply_change(line, (struct sxl_knob_change){nodes->count, .nodes = nodes->items});
}

int32_t sxl_end_edit(sxl_elements *line, struct sxl_address edited, struct sxl_backups *backup,
                     int32_t status) {
  struct sxl_nodes nodes = {0};
  status = status == SXL_OK ? follow_edit(line, edited, &nodes) : status;
  free(nodes.items);
  if (status != SXL_OK) {
    sxl_backups_restore(backup, NULL);
  }
  return status;
}
