#include "io/xsuite/knob_reader.h"

#include "base/memory.h"
#include "expressions/evaluation.h"
#include "io/xsuite/spellings.h"
#include "lattice/knobs.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

struct reading {
  const struct sxl_document *document;
  sxl_elements *line;
  bool skips_edited;
  struct sxl_reference_text reference;
  struct sxl_terms terms;
};

const char *sxl_text_in_pair(json_object *pair, size_t index) {
  json_object *text =
      json_object_is_type(pair, json_type_array) ? json_object_array_get_idx(pair, index) : NULL;
  return json_object_is_type(text, json_type_string) ? json_object_get_string(text) : NULL;
}

static bool is_pair(json_object *pair) {
  return sxl_text_in_pair(pair, 0) != NULL && sxl_text_in_pair(pair, 1) != NULL;
}

bool sxl_is_program_link(json_object *pair) {
  return is_pair(pair) &&
         strcmp(sxl_text_in_pair(pair, 0), "element_refs['energy_program'].t_turn_s_line") == 0 &&
         strcmp(sxl_text_in_pair(pair, 1), "vars['" SXL_TIME_KNOB "']") == 0;
}

bool sxl_is_skipped_pair(const sxl_elements *line, json_object *pair) {
  return !is_pair(pair) || (line->program.count > 0 && sxl_is_program_link(pair));
}

bool sxl_split_member(const char *member, char key[SXL_LONGEST_KEY], int64_t *entry) {
  const size_t length = strcspn(member, "[.");
  return length < SXL_LONGEST_KEY &&
         snprintf(key, SXL_LONGEST_KEY, "%.*s", (int)length, member) > 0 &&
         sxl_parse_entry(member + length, ATTR_KNL, entry) == SXL_OK &&
         *entry < SXL_LONGEST_ADDRESSED_ARRAY;
}

/* ---- Nodes ---------------------------------------------------------------------------------- */

/* A value that is not known is NaN, so that nothing is computed from it. */
static int32_t find_or_add(sxl_elements *line, enum sxl_knob_node_kind kind, const char *name,
                           const char *member, int32_t *node) {
  *node = sxl_graph_find(line->knobs.graph, kind, name, member);
  const double value = kind == NODE_KNOB && strcmp(name, SXL_TIME_KNOB) == 0 ? 0.0 : NAN;
  return *node != SXL_NO_NODE ? SXL_OK
                              : sxl_knobs_add(&line->knobs, kind, name, member, value, node);
}

static double number_in(json_object *value) {
  double number = NAN;
  return value != NULL && sxl_json_number(value, "", &number) == SXL_OK ? number : NAN;
}

double sxl_outside_value(json_object *description, const char *key, int64_t entry) {
  json_object *value = sxl_json_get(description, key);
  if (entry >= 0 && json_object_is_type(value, json_type_array)) {
    return (size_t)entry < json_object_array_length(value)
               ? number_in(json_object_array_get_idx(value, (size_t)entry))
               : NAN;
  }
  json_object *class = sxl_json_get_typed(description, "__class__", json_type_string);
  const struct sxl_type *type =
      class != NULL ? sxl_type_named(json_object_get_string(class)) : NULL;
  const enum sxl_attribute_id id = type != NULL ? sxl_attribute_named(type, key) : ATTR_END;
  const bool has_default = id != ATTR_END && id != ATTR_K0 && sxl_attributes[id].kind == KIND_REAL;
  return value == NULL && has_default ? sxl_attributes[id].initial : number_in(value);
}

static int32_t find_outside(const struct reading *reading, const char *name, const char *member,
                            int32_t *node) {
  char key[SXL_LONGEST_KEY];
  int64_t entry = 0;
  if (!sxl_split_member(member, key, &entry)) {
    return find_or_add(reading->line, NODE_UNSUPPORTED, name, member, node);
  }
  SXL_TRY(find_or_add(reading->line, NODE_OUTSIDE, name, member, node));
  reading->line->knobs.values[*node] =
      sxl_outside_value(sxl_json_get(reading->document->elements, name), key, entry);
  return SXL_OK;
}

static int32_t find_member(const struct reading *reading, const char *name, const char *member,
                           int32_t *node) {
  sxl_elements *line = reading->line;
  struct sxl_element *element = sxl_element_named(line, name);
  if (element == NULL) {
    return find_outside(reading, name, member, node);
  }
  /* A member of a nested object, as in fieldmap.sigma_x, has the name of its attribute. */
  const char *dot = strchr(member, '.');
  const bool is_nested = dot != NULL && sxl_type_has(element->type, ATTR_PROFILE);
  const char *last = is_nested ? dot + 1 : member;
  const size_t length = strcspn(last, "[.");
  char key[SXL_LONGEST_KEY];
  (void)snprintf(key, sizeof key, "%.*s", (int)(length < sizeof key ? length : sizeof key), last);
  const struct sxl_spelling spelling = sxl_spelling_of(element->type, key);
  struct sxl_address address = {0};
  int64_t entry = 0;
  if (spelling.meaning == ATTRIBUTE &&
      sxl_parse_entry(last + length, spelling.attribute, &entry) == SXL_OK &&
      sxl_address_make(element, spelling.attribute, entry, &address) == SXL_OK) {
    return sxl_knobs_resolve_address(line, address, node);
  }
  SXL_TRY(find_or_add(line, NODE_UNSUPPORTED, name, member, node));
  line->knobs.graph->nodes[*node].attribute = (int32_t)spelling.attribute;
  return SXL_OK;
}

static int32_t find_term(void *context, const struct sxl_reference_text *reference,
                         struct sxl_term *term) {
  const struct reading *reading = context;
  const char *name = sxl_text_string(&reference->name);
  *term = (struct sxl_term){.operation = TERM_LOAD};
  return reference->referent == REFERS_TO_KNOB
             ? find_or_add(reading->line, NODE_KNOB, name, "", &term->node)
             : find_member(reading, name, sxl_text_string(&reference->member), &term->node);
}

static int32_t find_target(struct reading *reading, const char *target, int32_t *node) {
  const char *end = target;
  SXL_TRY(sxl_read_reference(&end, SYNTAX_OF_XSUITE, &reading->reference));
  const enum sxl_referent referent = reading->reference.referent;
  if (*end != '\0' || (referent != REFERS_TO_KNOB && referent != REFERS_TO_MEMBER)) {
    return find_or_add(reading->line, NODE_UNSUPPORTED, target, "", node);
  }
  struct sxl_term term = {0};
  SXL_TRY(find_term(reading, &reading->reference, &term));
  *node = term.node;
  return SXL_OK;
}

/* ---- Expressions ---------------------------------------------------------------------------- */

static bool reads_unsupported(const struct sxl_graph *graph, const struct sxl_terms *terms) {
  bool found = false;
  for (int64_t i = 0; i < terms->count; ++i) {
    found |= terms->items[i].operation == TERM_LOAD &&
             graph->nodes[terms->items[i].node].kind == NODE_UNSUPPORTED;
  }
  return found;
}

static int32_t define(struct reading *reading, int32_t node, const char *formula) {
  struct sxl_knobs *knobs = &reading->line->knobs;
  struct sxl_terms *terms = &reading->terms;
  const struct sxl_scope scope = {SYNTAX_OF_XSUITE, knobs, find_term, reading};
  terms->count = 0;
  const int32_t status = sxl_parse_expression(formula, &scope, terms);
  SXL_TRY(status == SXL_ERROR_MEMORY ? status : SXL_OK);
  const bool is_opaque = status != SXL_OK || reads_unsupported(knobs->graph, terms);
  if (is_opaque) {
    terms->count = 0;
    SXL_TRY(sxl_list_references(formula, &scope, terms));
  }
  int32_t source = 0;
  SXL_TRY(sxl_knobs_keep(knobs, formula, &source));
  SXL_TRY(sxl_knobs_own(knobs, terms->count, 0));
  sxl_graph_define(knobs->graph, node, terms->items, terms->count);
  knobs->graph->nodes[node].is_opaque = is_opaque;
  knobs->graph->nodes[node].source = source;
  return SXL_OK;
}

static bool was_edited(const sxl_elements *line, int32_t node) {
  const struct sxl_graph *graph = line->knobs.graph;
  const struct sxl_knob_node *target = &graph->nodes[node];
  const struct sxl_element *element =
      sxl_is_of_element(target) ? sxl_element_named(line, sxl_graph_text(graph, target->name))
                                : NULL;
  return element != NULL && (!element->from_file || (target->attribute != ATTR_END &&
                                                     sxl_is_edited(element, target->attribute)));
}

/* A first pass only finds the targets, so that their nodes have the order of the list. */
static int32_t read_pairs(struct reading *reading, json_object *list, bool defines) {
  for (size_t i = 0; list != NULL && i < json_object_array_length(list); ++i) {
    json_object *pair = json_object_array_get_idx(list, i);
    int32_t node = SXL_NO_NODE;
    if (sxl_is_skipped_pair(reading->line, pair)) {
      continue;
    }
    SXL_TRY(find_target(reading, sxl_text_in_pair(pair, 0), &node));
    if (defines && !(reading->skips_edited && was_edited(reading->line, node))) {
      SXL_TRY(define(reading, node, sxl_text_in_pair(pair, 1)));
    }
  }
  return SXL_OK;
}

static int32_t read_fixed(struct reading *reading, json_object *pair) {
  struct sxl_knobs *knobs = &reading->line->knobs;
  int32_t node = SXL_NO_NODE;
  SXL_TRY(sxl_knobs_add(knobs, NODE_FIXED, sxl_text_in_pair(pair, 1), "", NAN, &node));
  SXL_TRY(define(reading, node, sxl_text_in_pair(pair, 0)));
  const struct sxl_evaluation evaluation = {knobs->graph, knobs->values, NULL};
  struct sxl_dual result = {0};
  if (!knobs->graph->nodes[node].is_opaque &&
      sxl_evaluate(&evaluation, reading->terms.items, reading->terms.count, &result) == SXL_OK) {
    knobs->values[node] = result.value;
  }
  return SXL_OK;
}

/* ---- Values and functions ------------------------------------------------------------------- */

static int32_t read_values(sxl_elements *line, json_object *values) {
  json_object_object_foreach (values, name, value) {
    int32_t node = SXL_NO_NODE;
    if (isfinite(number_in(value))) {
      SXL_TRY(find_or_add(line, NODE_KNOB, name, "", &node));
      line->knobs.values[node] = number_in(value);
    }
  }
  return SXL_OK;
}

/* One that we cannot read is left out, so that no expression which calls it is followed. */
static int32_t read_function(sxl_elements *line, const char *name, json_object *description) {
  json_object *x = sxl_json_get_typed(description, "x", json_type_array);
  json_object *y = sxl_json_get_typed(description, "y", json_type_array);
  if (!sxl_json_is_text(sxl_json_get(description, "__class__"), FUNCTION_CLASS) || x == NULL ||
      y == NULL || json_object_array_length(x) != json_object_array_length(y)) {
    return SXL_OK;
  }
  const int64_t count = (int64_t)json_object_array_length(x);
  double *knots = NULL;
  SXL_NEW(knots, 2 * count);
  for (int64_t i = 0; i < count; ++i) {
    knots[i] = number_in(json_object_array_get_idx(x, (size_t)i));
    knots[count + i] = number_in(json_object_array_get_idx(y, (size_t)i));
  }
  const int32_t status = sxl_knobs_add_function(line, name, count, knots, knots + count);
  free(knots);
  return status == SXL_ERROR_MEMORY ? status : SXL_OK;
}

static int32_t read_data(sxl_elements *line, json_object *data) {
  json_object *values = sxl_json_get_typed(data, "var_values", json_type_object);
  json_object *functions =
      sxl_json_get_typed(sxl_json_get(data, "functions"), "_funcs", json_type_object);
  if (functions != NULL) {
    json_object_object_foreach (functions, name, description) {
      SXL_TRY(read_function(line, name, description));
    }
  }
  return values != NULL ? read_values(line, values) : SXL_OK;
}

static int32_t read_all(struct reading *reading) {
  const struct sxl_document *document = reading->document;
  sxl_elements *line = reading->line;
  json_object *ours = sxl_json_get(sxl_json_get(document->line, "metadata"), OUR_KEY);
  json_object *lists[] = {
      sxl_json_get_typed(document->environment, EXPRESSIONS_KEY, json_type_array),
      sxl_json_get_typed(ours, EXPRESSIONS_KEY, json_type_array)};
  SXL_TRY(read_pairs(reading, lists[0], false));
  SXL_TRY(read_pairs(reading, lists[1], false));
  SXL_TRY(read_data(line, sxl_json_get(document->environment, KNOB_DATA_KEY)));
  SXL_TRY(read_pairs(reading, lists[0], true));
  SXL_TRY(read_pairs(reading, lists[1], true));
  json_object *fixed = sxl_json_get_typed(document->environment, FIXED_KEY, json_type_array);
  for (size_t i = 0; fixed != NULL && i < json_object_array_length(fixed); ++i) {
    json_object *pair = json_object_array_get_idx(fixed, i);
    SXL_TRY(is_pair(pair) ? read_fixed(reading, pair) : SXL_OK);
  }
  if (!sxl_json_is_zero(sxl_json_get(document->environment, IGNORE_CASE_KEY))) {
    SXL_TRY(sxl_knobs_own(&line->knobs, 0, 0));
    line->knobs.graph->ignores_case = true;
  }
  if (!sxl_json_is_zero(sxl_json_get(document->environment, MATCH_CASE_KEY))) {
    SXL_TRY(sxl_knobs_own(&line->knobs, 0, 0));
    line->knobs.graph->matches_case = true;
  }
  json_object *runs = sxl_json_get(sxl_json_get(document->line, "_extra_config"), TIME_SWITCH_KEY);
  line->options[LINE_FREEZE_TIME] = sxl_time_node(line) != SXL_NO_NODE && sxl_json_is_zero(runs);
  return SXL_OK;
}

int32_t sxl_read_knobs(const struct sxl_document *document, sxl_elements *line, bool skips_edited) {
  struct reading reading = {document, line, .skips_edited = skips_edited};
  const int32_t status = read_all(&reading);
  sxl_reference_text_free(&reading.reference);
  free(reading.terms.items);
  return status;
}

int32_t sxl_parse_knobs(const char *json, const char *json_line, sxl_elements *line,
                        bool skips_edited) {
  struct sxl_document document = {0};
  int32_t status = sxl_document_open(json, json_line, &document);
  status = status == SXL_OK ? sxl_read_knobs(&document, line, skips_edited) : status;
  json_object_put(document.root);
  return status;
}
