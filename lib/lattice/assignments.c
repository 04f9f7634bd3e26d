#include "lattice/assignments.h"

#include "base/memory.h"
#include "base/pattern.h"
#include "expressions/printer.h"
#include "lattice/knob_change.h"
#include "lattice/knob_order.h"
#include "lattice/knobs.h"

#include <string.h>

/* Those that no plain parameter has, as "mq.knl[1]" has its bracket. */
#define PATTERN_SIGNS "*+?(|"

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

static bool reads_any(const struct sxl_graph *graph, int32_t node, const bool *is_among) {
  const struct sxl_term *terms = graph->terms + graph->nodes[node].first_term;
  bool reads = false;
  for (int32_t i = 0; i < graph->nodes[node].term_count; ++i) {
    reads |= terms[i].operation == TERM_LOAD && is_among[terms[i].node];
  }
  return reads;
}

static int32_t find_follower(const sxl_elements *line, const struct sxl_order *order, int64_t count,
                             int32_t *follower) {
  const struct sxl_graph *graph = line->knobs.graph;
  bool *changes = NULL;
  SXL_NEW(changes, graph->count);
  for (int64_t i = 0; i < order->count; ++i) {
    changes[order->steps[i].node] = true;
  }
  for (int64_t i = 0; i < count && *follower == SXL_NO_NODE; ++i) {
    const int32_t node = order->steps[i].node;
    *follower =
        sxl_node_follows(line, node) && reads_any(graph, node, changes) ? node : SXL_NO_NODE;
  }
  free(changes);
  return SXL_OK;
}

static int32_t check_independent(sxl_elements *line, int64_t count, const int32_t *nodes) {
  struct sxl_order order = {0};
  int32_t follower = SXL_NO_NODE;
  int32_t status = sxl_find_order(line, count, nodes, &order);
  status = status == SXL_OK ? find_follower(line, &order, count, &follower) : status;
  free(order.steps);
  return follower == SXL_NO_NODE
             ? status
             : sxl_node_prefix_error(line->knobs.graph, follower,
                                     SXL_FAIL(SXL_ERROR_ARGUMENT,
                                              "it follows from another of those that are changed, "
                                              "and so would change twice; leave it out"));
}

int32_t sxl_assign_to_nodes(sxl_elements *line, int64_t count, const int32_t *nodes,
                            const char *text) {
  if (count == 1) {
    return assign_to_node(line, *nodes, text);
  }
  SXL_TRY(is_relative(text) ? check_independent(line, count, nodes) : SXL_OK);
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
  const int32_t status = sxl_address_parse(line, element, attribute, &address);
  if (status != SXL_OK) {
    return status == SXL_ERROR_NOT_FOUND ? SXL_OK : sxl_element_prefix_error(element, status);
  }
  int32_t node = SXL_NO_NODE;
  SXL_TRY(sxl_knobs_resolve_address(line, address, &node));
  return sxl_nodes_push(nodes, node);
}

int32_t sxl_look_up_numbers(sxl_elements *line, const char *name, bool takes_dots, int32_t *node,
                            struct sxl_selected_numbers *numbers) {
  *numbers = (struct sxl_selected_numbers){0};
  SXL_TRY(sxl_knobs_look_up(line, name, node));
  if (*node != SXL_NO_NODE &&
      (sxl_node_address(line, *node).element == NULL || strstr(name, "->") != NULL)) {
    return SXL_OK;
  }
  SXL_TRY(sxl_select_numbers(line, name, takes_dots, numbers));
  *node = numbers->is_family ? SXL_NO_NODE : *node;
  return SXL_OK;
}

static int32_t push_numbers(sxl_elements *line, const struct sxl_selected_numbers *numbers,
                            struct sxl_nodes *nodes) {
  for (int64_t i = 0; i < numbers->selection.count; ++i) {
    SXL_TRY(push_number(line, numbers->selection.elements[i], numbers->attribute, nodes));
  }
  return SXL_OK;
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

static int32_t find_parameters(sxl_elements *line, const char *name,
                               struct sxl_selected_numbers *numbers, struct sxl_nodes *nodes) {
  int32_t node = SXL_NO_NODE;
  SXL_TRY(sxl_look_up_numbers(line, name, false, &node, numbers));
  if (node != SXL_NO_NODE) {
    return sxl_nodes_push(nodes, node);
  }
  SXL_TRY(push_numbers(line, numbers, nodes));
  return nodes->count == 0 && sxl_is_pattern(name) ? find_knobs(line, name, nodes) : SXL_OK;
}

/* Says why a name stands for no parameter. */
static int32_t refuse(sxl_elements *line, const char *name,
                      const struct sxl_selected_numbers *numbers) {
  if (numbers->selection.count > 0) {
    struct sxl_element *first = numbers->selection.elements[0];
    struct sxl_address address;
    SXL_TRY(sxl_element_prefix_error(first,
                                     sxl_address_parse(line, first, numbers->attribute, &address)));
  }
  const bool is_pattern = strpbrk(name, PATTERN_SIGNS) != NULL;
  int32_t node = SXL_NO_NODE;
  SXL_TRY(is_pattern ? SXL_OK : sxl_knobs_resolve(line, name, &node));
  return SXL_FAIL(SXL_ERROR_NOT_FOUND, "'%.200s' matches no knob, and no element's attribute",
                  name);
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
  struct sxl_selected_numbers numbers;
  struct sxl_nodes nodes = {0};
  int32_t status = find_parameters(line, name, &numbers, &nodes);
  if (status == SXL_OK && nodes.count > 0) {
    status = text != NULL ? sxl_assign_to_nodes(line, nodes.count, nodes.items, text)
                          : assign_value(line, &nodes, value);
  } else if (status == SXL_OK) {
    int32_t node = SXL_NO_NODE;
    /* A new knob would hide that elegant's parameter of that name stays as it is. */
    const bool is_parameter = numbers.selection.count > 0 && line->knobs.graph != NULL &&
                              line->knobs.graph->matches_case && *numbers.attribute >= 'A' &&
                              *numbers.attribute <= 'Z';
    status = defines && !is_parameter && text != NULL && !is_relative(text) &&
                     strpbrk(name, PATTERN_SIGNS) == NULL
                 ? sxl_knobs_define(line, name, text, &node)
                 : refuse(line, name, &numbers);
  }
  sxl_selection_free(&numbers.selection);
  free(nodes.items);
  return status;
}

static int32_t read_common(const sxl_elements *line, const char *name,
                           const struct sxl_nodes *nodes, double *value) {
  const double first = sxl_knobs_get(line, nodes->items[0]);
  for (int64_t i = 1; i < nodes->count; ++i) {
    SXL_CHECK(sxl_knobs_get(line, nodes->items[i]) == first, SXL_ERROR_NOT_FOUND,
              "'%.200s' has no one value, since its elements differ; read a selection of them, or "
              "assign a text such as \"+= 1e-3\" to change them all",
              name);
  }
  *value = first;
  return SXL_OK;
}

int32_t sxl_read_parameter(sxl_elements *line, const char *name, double *value) {
  int32_t node = SXL_NO_NODE;
  SXL_TRY(sxl_knobs_look_up(line, name, &node));
  if (node != SXL_NO_NODE) {
    *value = sxl_knobs_get(line, node);
    return SXL_OK;
  }
  struct sxl_selected_numbers numbers;
  struct sxl_nodes nodes = {0};
  int32_t status = sxl_select_numbers(line, name, false, &numbers);
  status = status == SXL_OK ? push_numbers(line, &numbers, &nodes) : status;
  if (status == SXL_OK) {
    status =
        nodes.count > 0 ? read_common(line, name, &nodes, value) : refuse(line, name, &numbers);
  }
  sxl_selection_free(&numbers.selection);
  free(nodes.items);
  return status;
}
