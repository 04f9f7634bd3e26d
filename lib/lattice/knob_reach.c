/* What parameters reach, with its derivatives; and its state, saved and restored. */
#include "base/memory.h"
#include "expressions/evaluation.h"
#include "expressions/printer.h"
#include "lattice/knob_order.h"
#include "lattice/knobs.h"

#include <math.h>

/* A number that its element works out has no expression to differentiate. It needs none unless
 * another expression reads it. */
static int32_t check_unread(const struct sxl_graph *graph, int32_t node) {
  int32_t cursor = graph->nodes[node].first_reader;
  const int32_t reader = sxl_graph_next_reader(graph, &cursor);
  return reader == SXL_NO_NODE
             ? SXL_OK
             : sxl_node_prefix_error(
                   graph, reader,
                   SXL_FAIL(SXL_ERROR_UNSUPPORTED,
                            "it has no derivative, since it reads %.100s, which '%.200s' works out "
                            "from another attribute; let it read that one",
                            sxl_graph_text(graph, graph->nodes[node].member),
                            sxl_graph_text(graph, graph->nodes[node].name)));
}

static int32_t list_steps(const sxl_elements *line, const struct sxl_order *order,
                          struct sxl_reach *reach) {
  const struct sxl_graph *graph = line->knobs.graph;
  free(reach->items);
  *reach = (struct sxl_reach){0};
  SXL_NEW(reach->items, order->count);
  for (const struct sxl_knob_step *step = order->steps; step < order->steps + order->count;
       ++step) {
    const struct sxl_knob_node *node = &graph->nodes[step->node];
    if (step->kind == STEP_READ) {
      SXL_TRY(check_unread(graph, step->node));
      continue;
    }
    reach->items[reach->count++] =
        (struct sxl_reached){step->node,
                             step->address,
                             sxl_knobs_get(line, step->node),
                             graph->terms + node->first_term,
                             step->kind == STEP_EVALUATED ? node->term_count : 0,
                             0.0};
  }
  return SXL_OK;
}

int32_t sxl_knobs_reach(sxl_elements *line, int64_t count, const int32_t *nodes,
                        struct sxl_reach *reach) {
  struct sxl_order order = {0};
  int32_t status = sxl_find_order(line, count, nodes, &order);
  status = status == SXL_OK ? list_steps(line, &order, reach) : status;
  free(order.steps);
  return status;
}

static int32_t differentiate(const struct sxl_knobs *knobs, int32_t parameter, double *slopes,
                             struct sxl_reached *item) {
  const struct sxl_evaluation evaluation = {knobs->graph, knobs->values, slopes};
  struct sxl_dual result = {0.0, item->node == parameter};
  SXL_TRY(item->term_count > 0 ? sxl_evaluate(&evaluation, item->terms, item->term_count, &result)
                               : SXL_OK);
  item->derivative = slopes[item->node] = result.slope;
  SXL_CHECK(isfinite(result.slope), SXL_ERROR_NO_SOLUTION,
            "its expression has no finite derivative at the present values");
  return SXL_OK;
}

int32_t sxl_knobs_differentiate(sxl_elements *line, int64_t count, const int32_t *nodes,
                                int64_t which, struct sxl_reach *reach) {
  SXL_TRY(sxl_knobs_reach(line, count, nodes, reach));
  double *slopes = NULL;
  SXL_NEW(slopes, line->knobs.graph->count);
  int32_t status = SXL_OK;
  for (int64_t i = 0; status == SXL_OK && i < reach->count; ++i) {
    status = differentiate(&line->knobs, nodes[which], slopes, &reach->items[i]);
    sxl_node_prefix_error(line->knobs.graph, reach->items[i].node, status);
  }
  free(slopes);
  return status;
}

/* ---- Saving and restoring ------------------------------------------------------------------- */

int32_t sxl_knobs_save(sxl_elements *line, int64_t count, const int32_t *nodes,
                       struct sxl_knob_state *state) {
  struct sxl_order order = {0};
  int32_t status = sxl_find_order(line, count, nodes, &order);
  for (int64_t i = 0; status == SXL_OK && i < order.count; ++i) {
    struct sxl_element *element = order.steps[i].address.element;
    status = element != NULL ? sxl_backups_add(&state->elements, element) : SXL_OK;
  }
  free(order.steps);
  return status == SXL_OK ? sxl_knobs_share(&line->knobs, &state->knobs) : status;
}

void sxl_knobs_restore(sxl_elements *line, struct sxl_knob_state *state) {
  const bool had_time = sxl_time_node(line) != SXL_NO_NODE;
  sxl_backups_restore(&state->elements, line);
  sxl_knobs_move(&state->knobs, &line->knobs);
  if (had_time || sxl_time_node(line) != SXL_NO_NODE) {
    line->layout_revision = ++line->revision;
  }
}

void sxl_knob_state_free(struct sxl_knob_state *state) {
  sxl_backups_free(&state->elements);
  sxl_knobs_free(&state->knobs);
}
