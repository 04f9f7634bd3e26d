#include "io/xsuite/knob_writer.h"

#include "expressions/printer.h"
#include "io/xsuite/knob_reader.h"
#include "lattice/knob_names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct writing {
  const struct sxl_document *document;
  const sxl_elements *line;
  const struct sxl_graph *graph;
  bool is_alone; /* The document has no elements but those that the knobs need. */
  json_object *values, *functions;
  struct sxl_text text;
};

static bool holds(json_object *old, double value) {
  double number = NAN;
  return old != NULL && sxl_json_number(old, "", &number) == SXL_OK && number == value &&
         signbit(number) == signbit(value);
}

/* Python's operators on bits need an integer to stay one. */
static json_object *number_like(json_object *old, double value) {
  const bool is_whole = value == floor(value) && fabs(value) < 0x1p53 && !signbit(value);
  return is_whole && json_object_is_type(old, json_type_int) ? json_object_new_int64((int64_t)value)
                                                             : sxl_json_real(value);
}

static int32_t update(json_object *object, const char *key, double value) {
  json_object *old = sxl_json_get(object, key);
  return !isfinite(value) || holds(old, value) ? SXL_OK
                                               : sxl_json_set(object, key, number_like(old, value));
}

static int32_t find_list(json_object *object, const char *key, json_object **list) {
  *list = sxl_json_get_typed(object, key, json_type_array);
  return *list != NULL ? SXL_OK : sxl_json_set(object, key, *list = json_object_new_array());
}

static int32_t update_entry(json_object *description, const char *key, size_t entry, double value) {
  json_object *list = NULL;
  SXL_TRY(find_list(description, key, &list));
  while (json_object_array_length(list) <= entry) {
    SXL_TRY(sxl_json_push(list, sxl_json_real(0.0)));
  }
  if (holds(json_object_array_get_idx(list, entry), value)) {
    return SXL_OK;
  }
  json_object *number = sxl_json_real(value);
  if (number == NULL || json_object_array_put_idx(list, entry, number) != 0) {
    json_object_put(number);
    return sxl_json_fail_memory();
  }
  return SXL_OK;
}

static int32_t write_outside(const struct writing *writing, int32_t node) {
  const struct sxl_knob_node *outside = &writing->graph->nodes[node];
  const char *name = sxl_graph_text(writing->graph, outside->name);
  const double value = writing->line->knobs.values[node];
  json_object *elements = writing->document->elements;
  json_object *description = sxl_json_get_typed(elements, name, json_type_object);
  char key[SXL_LONGEST_KEY];
  int64_t entry = 0;
  if (!isfinite(value) || (description == NULL && !writing->is_alone) ||
      !sxl_split_member(sxl_graph_text(writing->graph, outside->member), key, &entry)) {
    return SXL_OK;
  }
  SXL_TRY(sxl_json_branch(elements, name, &description));
  if (!writing->is_alone && sxl_outside_value(description, key, entry) == value) {
    return SXL_OK;
  }
  if (strcmp(key, "k0") == 0 && sxl_json_get(description, "k0_from_h") != NULL) {
    SXL_TRY(sxl_json_set(description, "k0_from_h", json_object_new_boolean(false)));
  }
  return entry < 0 ? update(description, key, value)
                   : update_entry(description, key, (size_t)entry, value);
}

static int32_t write_knots(json_object *description, const char *key, const double *knots,
                           int64_t count) {
  json_object *list = json_object_new_array();
  SXL_TRY(sxl_json_set(description, key, list));
  for (int64_t i = 0; i < count; ++i) {
    SXL_TRY(sxl_json_push(list, sxl_json_real(knots[i])));
  }
  return SXL_OK;
}

static int32_t write_function(const struct writing *writing, const struct sxl_knob_node *function) {
  const double *x = writing->graph->knots + function->first_knot;
  json_object *description = NULL;
  SXL_TRY(sxl_json_branch(writing->functions, sxl_graph_text(writing->graph, function->name),
                          &description));
  SXL_TRY(write_knots(description, "x", x, function->knot_count));
  SXL_TRY(write_knots(description, "y", x + function->knot_count, function->knot_count));
  return sxl_json_set(description, "__class__", json_object_new_string(FUNCTION_CLASS));
}

/* Xsuite sees such an element as a Marker, and would fail on its attributes. */
static bool is_ours(const sxl_elements *line, int32_t node) {
  const struct sxl_element *element = sxl_node_address(line, node).element;
  return element != NULL && (element->type->traits & OURS) != 0;
}

static bool concerns_ours(const sxl_elements *line, int32_t node) {
  const struct sxl_graph *graph = line->knobs.graph;
  const struct sxl_term *terms = graph->terms + graph->nodes[node].first_term;
  bool found = is_ours(line, node);
  for (int32_t i = 0; i < graph->nodes[node].term_count; ++i) {
    found |= terms[i].operation == TERM_LOAD && is_ours(line, terms[i].node);
  }
  return found;
}

static int32_t push_text(json_object *pair, struct sxl_text *text) {
  SXL_TRY(text->status);
  json_object *string = json_object_new_string(text->length > 0 ? text->data : "");
  text->length = 0;
  return sxl_json_push(pair, string);
}

static int32_t find_own_list(const struct writing *writing, int32_t node, json_object **list) {
  const struct sxl_document *document = writing->document;
  if (writing->graph->nodes[node].kind == NODE_FIXED) {
    return find_list(document->environment, FIXED_KEY, list);
  }
  if (!concerns_ours(writing->line, node)) {
    return find_list(document->environment, EXPRESSIONS_KEY, list);
  }
  SXL_TRY(sxl_json_branch(document->line, "metadata", list));
  SXL_TRY(sxl_json_branch(*list, OUR_KEY, list));
  return find_list(*list, EXPRESSIONS_KEY, list);
}

static int32_t write_expression(struct writing *writing, int32_t node) {
  const struct sxl_graph *graph = writing->graph;
  json_object *list = NULL;
  SXL_TRY(find_own_list(writing, node, &list));
  json_object *pair = json_object_new_array();
  SXL_TRY(sxl_json_push(list, pair));
  const bool is_fixed = graph->nodes[node].kind == NODE_FIXED;
  if (!is_fixed) {
    sxl_print_reference(&writing->text, graph, node, SYNTAX_OF_XSUITE);
    SXL_TRY(push_text(pair, &writing->text));
  }
  sxl_print_expression(&writing->text, graph, node, SYNTAX_OF_XSUITE);
  SXL_TRY(push_text(pair, &writing->text));
  return is_fixed
             ? sxl_json_push(pair,
                             json_object_new_string(sxl_graph_text(graph, graph->nodes[node].name)))
             : SXL_OK;
}

static int32_t write_node(struct writing *writing, int32_t node) {
  const struct sxl_knob_node *written = &writing->graph->nodes[node];
  if (written->kind == NODE_KNOB) {
    SXL_TRY(update(writing->values, sxl_graph_text(writing->graph, written->name),
                   writing->line->knobs.values[node]));
  } else if (written->kind == NODE_FUNCTION) {
    SXL_TRY(write_function(writing, written));
  } else if (written->kind == NODE_OUTSIDE) {
    SXL_TRY(write_outside(writing, node));
  }
  return sxl_node_follows(writing->line, node) ? write_expression(writing, node) : SXL_OK;
}

/* Leaves only the entries that the graph does not hold. */
static int32_t empty_list(const sxl_elements *line, json_object *holder, const char *key) {
  json_object *old = sxl_json_get_typed(holder, key, json_type_array);
  if (old == NULL) {
    return SXL_OK;
  }
  json_object *list = json_object_new_array();
  json_object_get(old);
  int32_t status = sxl_json_set(holder, key, list);
  for (size_t i = 0; status == SXL_OK && i < json_object_array_length(old); ++i) {
    json_object *pair = json_object_array_get_idx(old, i);
    if (pair != NULL && sxl_is_skipped_pair(line, pair)) {
      status = sxl_json_push(list, json_object_get(pair));
    }
  }
  json_object_put(old);
  return status;
}

static void drop_removed_knobs(const struct writing *writing) {
  json_object_object_foreach (writing->values, name, value) {
    double number = NAN;
    if (value != NULL && sxl_graph_find(writing->graph, NODE_KNOB, name, "") == SXL_NO_NODE &&
        sxl_json_number(value, name, &number) == SXL_OK && isfinite(number)) {
      json_object_object_del(writing->values, name);
    }
  }
}

static int32_t write_time_switch(const struct writing *writing) {
  const sxl_elements *line = writing->line;
  const bool runs = line->options[LINE_FREEZE_TIME] == 0.0;
  json_object *extra = sxl_json_get(writing->document->line, "_extra_config");
  if (sxl_time_node(line) == SXL_NO_NODE ||
      runs != sxl_json_is_zero(sxl_json_get(extra, TIME_SWITCH_KEY))) {
    return SXL_OK;
  }
  SXL_CHECK(runs || line->program.count == 0, SXL_ERROR_UNSUPPORTED,
            "Xsuite has one switch for knobs that follow the time and for the energy program, so "
            "its files cannot hold freeze_time here; save as .sxl");
  SXL_TRY(sxl_json_branch(writing->document->line, "_extra_config", &extra));
  json_object_object_del(extra, TIME_STEP_KEY);
  return sxl_json_set(extra, TIME_SWITCH_KEY, json_object_new_boolean(runs));
}

static bool has_contents(const struct sxl_graph *graph) {
  bool found = false;
  for (int64_t i = 0; graph != NULL && i < graph->count; ++i) {
    const struct sxl_knob_node *node = &graph->nodes[i];
    found |= node->kind != NODE_NUMBER || sxl_has_expression(node);
  }
  return found || (graph != NULL && (graph->ignores_case || graph->matches_case));
}

static int32_t write_all(struct writing *writing) {
  const struct sxl_document *document = writing->document;
  json_object *environment = document->environment;
  json_object *ours = sxl_json_get(sxl_json_get(document->line, "metadata"), OUR_KEY);
  SXL_TRY(empty_list(writing->line, environment, EXPRESSIONS_KEY));
  SXL_TRY(empty_list(writing->line, environment, FIXED_KEY));
  SXL_TRY(empty_list(writing->line, ours, EXPRESSIONS_KEY));
  if (!has_contents(writing->graph)) {
    return SXL_OK;
  }
  json_object *data = NULL;
  SXL_TRY(sxl_json_branch(environment, KNOB_DATA_KEY, &data));
  SXL_TRY(sxl_json_branch(data, "var_values", &writing->values));
  SXL_TRY(sxl_json_branch(data, "functions", &data));
  SXL_TRY(sxl_json_branch(data, "_funcs", &writing->functions));
  SXL_TRY(find_list(environment, EXPRESSIONS_KEY, &data));
  drop_removed_knobs(writing);
  for (int32_t node = 0; node < writing->graph->count; ++node) {
    SXL_TRY(writing->graph->nodes[node].is_removed ? SXL_OK : write_node(writing, node));
  }
  if (writing->graph->ignores_case) {
    SXL_TRY(sxl_json_set(environment, IGNORE_CASE_KEY, json_object_new_boolean(true)));
  }
  if (writing->graph->matches_case) {
    SXL_TRY(sxl_json_set(environment, MATCH_CASE_KEY, json_object_new_boolean(true)));
  }
  return write_time_switch(writing);
}

static int32_t write_knobs(const struct sxl_document *document, const sxl_elements *line,
                           bool is_alone) {
  struct writing writing = {document, line, line->knobs.graph, .is_alone = is_alone};
  const int32_t status = write_all(&writing);
  free(writing.text.data);
  return status;
}

int32_t sxl_write_knobs(const struct sxl_document *document, const sxl_elements *line) {
  return write_knobs(document, line, false);
}

int32_t sxl_print_knobs(const sxl_elements *line, struct sxl_text *json) {
  if (!has_contents(line->knobs.graph)) {
    return SXL_OK;
  }
  struct sxl_document document = {0};
  const char *text = NULL;
  size_t length = 0;
  int32_t status = sxl_document_open(SXL_BLANK_DOCUMENT, NULL, &document);
  status = status == SXL_OK ? write_knobs(&document, line, true) : status;
  status = status == SXL_OK ? sxl_json_print(document.root, &text, &length) : status;
  if (status == SXL_OK) {
    sxl_text_append_bytes(json, text, length);
    status = json->status;
  }
  json_object_put(document.root);
  return status;
}
