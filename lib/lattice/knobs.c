/* Setting, defining and removing knobs. */
#include "lattice/knobs.h"

#include "base/memory.h"
#include "expressions/printer.h"
#include "lattice/knob_change.h"

#include <math.h>
#include <string.h>

enum { LONGEST_NAME = 255 };

static int32_t check_not_time(const sxl_elements *line, int32_t node) {
  SXL_CHECK(node != sxl_time_node(line) || line->options[LINE_FREEZE_TIME] != 0.0,
            SXL_ERROR_ARGUMENT,
            "knob '" SXL_TIME_KNOB "': it follows the turn. For the optics at a later time, take "
            "their option turn; to hold the time, set the line's option freeze_time");
  return SXL_OK;
}

int32_t sxl_knobs_set(sxl_elements *line, int64_t count, const int32_t *nodes,
                      const double *values) {
  for (int64_t i = 0; i < count; ++i) {
    SXL_TRY(check_not_time(line, nodes[i]));
  }
  return sxl_apply_change(line, (struct sxl_knob_change){count, nodes, values, NULL});
}

int32_t sxl_knobs_set_expression(sxl_elements *line, int32_t node, const char *expression) {
  SXL_TRY(check_not_time(line, node));
  struct sxl_terms terms = {0};
  int32_t status = sxl_knobs_parse(line, expression, &terms);
  status = sxl_node_prefix_error(line->knobs.graph, node, status);
  if (status == SXL_OK) {
    status = sxl_apply_change(line, (struct sxl_knob_change){1, &node, NULL, &terms});
  }
  free(terms.items);
  return status;
}

static int32_t check_new_name(const char *name, const char *what) {
  SXL_CHECK(sxl_is_plain_name(name) && strlen(name) <= LONGEST_NAME, SXL_ERROR_ARGUMENT,
            "'%.300s' cannot name a new %s: that takes up to %d letters, digits and _ . $ :, and "
            "starts with a letter or _",
            name, what, LONGEST_NAME);
  return SXL_OK;
}

int32_t sxl_knobs_define(sxl_elements *line, const char *name, const char *expression,
                         int32_t *node) {
  SXL_TRY(sxl_knobs_look_up(line, name, node));
  if (*node != SXL_NO_NODE) {
    return sxl_knobs_set_expression(line, *node, expression);
  }
  SXL_TRY(check_new_name(name, "knob"));
  char *own = sxl_knob_name_for(line, name);
  int32_t status =
      own != NULL ? sxl_knobs_add(&line->knobs, NODE_KNOB, own, "", 0.0, node) : SXL_ERROR_MEMORY;
  free(own);
  SXL_TRY(status);
  status = sxl_knobs_set_expression(line, *node, expression);
  line->knobs.graph->nodes[*node].is_removed = status != SXL_OK;
  return status;
}

int32_t sxl_knobs_remove(sxl_elements *line, int32_t node) {
  const struct sxl_graph *graph = line->knobs.graph;
  int32_t status =
      graph->nodes[node].kind == NODE_KNOB
          ? SXL_OK
          : SXL_FAIL(SXL_ERROR_ARGUMENT, "only a knob can be removed; a number ends an expression");
  int32_t cursor = graph->nodes[node].first_reader;
  const int32_t reader = sxl_graph_next_reader(graph, &cursor);
  if (status == SXL_OK && reader != SXL_NO_NODE) {
    struct sxl_text text = {0};
    sxl_print_parameter(&text, graph, reader);
    status = SXL_FAIL_WITH(&text, SXL_ERROR_ARGUMENT, "it cannot be removed while it drives ");
  }
  SXL_TRY(sxl_node_prefix_error(graph, node, status));
  SXL_TRY(sxl_knobs_own(&line->knobs, 0, 0));
  sxl_graph_define(line->knobs.graph, node, NULL, 0);
  line->knobs.graph->nodes[node].is_removed = true;
  return SXL_OK;
}

int32_t sxl_knobs_reconcile(sxl_elements *line) {
  struct sxl_nodes nodes = {0};
  int32_t status = SXL_OK;
  for (int32_t i = 0; status == SXL_OK && line->knobs.graph != NULL && i < line->knobs.graph->count;
       ++i) {
    status = sxl_node_was_changed(line, i) ? sxl_nodes_push(&nodes, i) : SXL_OK;
  }
  if (status == SXL_OK) {
    status = sxl_apply_change(line, (struct sxl_knob_change){nodes.count, .nodes = nodes.items});
  }
  free(nodes.items);
  return status;
}

/* ---- Functions ------------------------------------------------------------------------------ */

static int32_t check_knots(const char *name, int64_t count, const double *x, const double *y) {
  SXL_CHECK(count >= 1 && count <= SXL_MAX_PLACES, SXL_ERROR_ARGUMENT,
            "function '%.200s': it has %" PRId64 " points, but may have 1 to %d", name, count,
            SXL_MAX_PLACES);
  for (int64_t i = 0; i < count; ++i) {
    SXL_CHECK(isfinite(x[i]) && isfinite(y[i]), SXL_ERROR_ARGUMENT,
              "function '%.200s': its point %" PRId64 " is not finite", name, i);
    SXL_CHECK(i == 0 || x[i] >= x[i - 1], SXL_ERROR_ARGUMENT,
              "function '%.200s': x must ascend, but %g follows %g", name, x[i], x[i - 1]);
  }
  return SXL_OK;
}

int32_t sxl_knobs_add_function(sxl_elements *line, const char *name, int64_t count, const double *x,
                               const double *y) {
  int32_t node = SXL_NO_NODE;
  SXL_TRY(check_knots(name, count, x, y));
  SXL_TRY(sxl_knobs_own(&line->knobs, 0, count));
  SXL_TRY(sxl_knobs_add(&line->knobs, NODE_FUNCTION, name, "", 0.0, &node));
  sxl_graph_tabulate(line->knobs.graph, node, x, y, count);
  return SXL_OK;
}

int32_t sxl_knobs_define_function(sxl_elements *line, const char *name, int64_t count,
                                  const double *x, const double *y) {
  const int32_t node = sxl_graph_find(line->knobs.graph, NODE_FUNCTION, name, "");
  if (node == SXL_NO_NODE) {
    SXL_TRY(check_new_name(name, "function"));
    SXL_CHECK(sxl_function_named(name) == TERM_KINDS && strncmp(name, "f.", 2) != 0,
              SXL_ERROR_ARGUMENT, "the name '%s' is kept for a built-in function", name);
    return sxl_knobs_add_function(line, name, count, x, y);
  }
  SXL_TRY(check_knots(name, count, x, y));
  struct sxl_knobs old = {0};
  int32_t status = sxl_knobs_share(&line->knobs, &old);
  status = status == SXL_OK ? sxl_knobs_own(&line->knobs, 0, count) : status;
  if (status == SXL_OK) {
    sxl_graph_tabulate(line->knobs.graph, node, x, y, count);
    status = sxl_apply_change(line, (struct sxl_knob_change){1, .nodes = &node});
  }
  if (status != SXL_OK && old.graph != NULL) {
    sxl_knobs_move(&old, &line->knobs);
  }
  sxl_knobs_free(&old);
  return status;
}
