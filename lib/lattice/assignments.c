#include "lattice/assignments.h"

#include "base/memory.h"
#include "base/pattern.h"
#include "expressions/printer.h"
#include "lattice/knob_change.h"
#include "lattice/knobs.h"
#include "lattice/selection.h"

#include <string.h>

static bool is_relative(const char *text) {
  return *text != '\0' && strchr("+-*/", *text) != NULL && text[1] == '=';
}

static int32_t assign_relative(sxl_elements *line, int32_t node, const char *text) {
  /* The operand must be an expression by itself, or its brackets could pair with those below. */
  struct sxl_terms terms = {0};
  int32_t status = sxl_knobs_parse(line, text + 2, &terms);
  free(terms.items);
  SXL_TRY(sxl_node_prefix_error(line->knobs.graph, node, status));
  struct sxl_text whole = {0};
  sxl_text_append(&whole, "(");
  if (sxl_node_follows(line, node)) {
    sxl_print_expression(&whole, line->knobs.graph, node, SYNTAX_OF_USERS);
  } else {
    sxl_text_append(&whole, "%s", sxl_format_real(sxl_knobs_get(line, node)).text);
  }
  sxl_text_append(&whole, ") %c (%s)", *text, text + 2);
  status = whole.status == SXL_OK ? sxl_knobs_set_expression(line, node, whole.data) : whole.status;
  free(whole.data);
  return status;
}

static int32_t assign_to_node(sxl_elements *line, int32_t node, const char *text) {
  return is_relative(text) ? assign_relative(line, node, text)
                           : sxl_knobs_set_expression(line, node, text);
}

int32_t sxl_assign_to_nodes(sxl_elements *line, int64_t count, const int32_t *nodes,
                            const char *text) {
  if (count == 1) {
    return assign_to_node(line, *nodes, text);
  }
  struct sxl_knob_state state = {0};
  int32_t status = sxl_knobs_save(line, count, nodes, &state);
  const bool is_saved = status == SXL_OK;
  for (int64_t i = 0; status == SXL_OK && i < count; ++i) {
    status = assign_to_node(line, nodes[i], text);
  }
  if (status != SXL_OK && is_saved) {
    sxl_knobs_restore(line, &state);
  }
  sxl_knob_state_free(&state);
  return status;
}

/* Passes over an element that lacks the attribute. */
static int32_t push_number(sxl_elements *line, struct sxl_element *element, const char *attribute,
                           struct sxl_nodes *nodes) {
  struct sxl_address address;
  const int32_t status = sxl_address_parse(element, attribute, &address);
  if (status != SXL_OK) {
    return status == SXL_ERROR_NOT_FOUND ? SXL_OK : sxl_element_prefix_error(element, status);
  }
  int32_t node = SXL_NO_NODE;
  SXL_TRY(sxl_knobs_resolve_address(line, address, &node));
  return sxl_nodes_push(nodes, node);
}

static int32_t find_numbers(sxl_elements *line, const char *name, struct sxl_nodes *nodes) {
  struct sxl_selected_numbers numbers;
  int32_t status = sxl_select_numbers(line, name, &numbers);
  for (int64_t i = 0; status == SXL_OK && !numbers.is_by_dots && i < numbers.selection.count; ++i) {
    status = push_number(line, numbers.selection.elements[i], numbers.attribute, nodes);
  }
  sxl_selection_free(&numbers.selection);
  return status;
}

static int32_t find_knobs(const sxl_elements *line, const char *text, struct sxl_nodes *nodes) {
  const struct sxl_graph *graph = line->knobs.graph;
  struct sxl_pattern pattern = {0};
  int32_t status = sxl_pattern_compile(&pattern, text);
  for (int32_t i = 0; status == SXL_OK && graph != NULL && i < graph->count; ++i) {
    const char *name = sxl_graph_text(graph, graph->nodes[i].name);
    if (graph->nodes[i].kind == NODE_KNOB && !graph->nodes[i].is_removed &&
        strcmp(name, SXL_TIME_KNOB) != 0 &&
        sxl_pattern_matches(&pattern, name, (int64_t)strlen(name))) {
      status = sxl_nodes_push(nodes, i);
    }
  }
  sxl_pattern_free(&pattern);
  return status;
}

static int32_t find_parameters(sxl_elements *line, const char *name, struct sxl_nodes *nodes) {
  int32_t node = SXL_NO_NODE;
  SXL_TRY(sxl_knobs_look_up(line, name, &node));
  if (node != SXL_NO_NODE) {
    return sxl_nodes_push(nodes, node);
  }
  SXL_TRY(find_numbers(line, name, nodes));
  return nodes->count == 0 && sxl_is_pattern(name) ? find_knobs(line, name, nodes) : SXL_OK;
}

static int32_t assign_value(sxl_elements *line, const struct sxl_nodes *nodes, double value) {
  double *values = NULL;
  SXL_NEW(values, nodes->count);
  for (int64_t i = 0; i < nodes->count; ++i) {
    values[i] = value;
  }
  const int32_t status = sxl_knobs_set(line, nodes->count, nodes->items, values);
  free(values);
  return status;
}

int32_t sxl_assign(sxl_elements *line, const char *name, const char *text, double value,
                   bool defines) {
  struct sxl_nodes nodes = {0};
  int32_t status = find_parameters(line, name, &nodes);
  if (status == SXL_OK && nodes.count > 0) {
    status = text != NULL ? sxl_assign_to_nodes(line, nodes.count, nodes.items, text)
                          : assign_value(line, &nodes, value);
  } else if (status == SXL_OK) {
    /* Resolving fails here, with a message that suggests near names. */
    int32_t node = SXL_NO_NODE;
    status = defines && text != NULL && !is_relative(text)
                 ? sxl_knobs_define(line, name, text, &node)
                 : sxl_knobs_resolve(line, name, &node);
  }
  free(nodes.items);
  return status;
}
