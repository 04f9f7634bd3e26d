#include "config.h"

#include "lattice/knob_names.h"

#include "base/memory.h"
#include "base/near_names.h"
#include "lattice/at_alignment.h"
#include "lattice/kinds.h"

#include <math.h>
#include <string.h>

/* ---- Nodes and numbers ---------------------------------------------------------------------- */

int32_t sxl_node_at(const sxl_elements *line, struct sxl_address address) {
  const struct sxl_graph *graph = line->knobs.graph;
  int32_t found = sxl_graph_namesake(graph, address.element->name);
  for (; found != SXL_NO_NODE; found = graph->nodes[found].next_namesake) {
    const struct sxl_knob_node *node = &graph->nodes[found];
    if (node->kind == NODE_NUMBER && !node->is_removed && node->attribute == (int32_t)address.id &&
        node->entry == address.entry) {
      break;
    }
  }
  return found;
}

static const char *holder_of(struct sxl_address address) {
  const enum sxl_attribute_id id = address.id;
  const bool is_of_profile = id == ATTR_NUMBER_OF_PARTICLES || id == ATTR_SIGMA_Z ||
                             id == ATTR_Z0 || id == ATTR_Q_PARAMETER;
  return is_of_profile && sxl_type_has(address.element->type, ATTR_PROFILE) ? "longitudinal_profile"
                                                                            : "";
}

int32_t sxl_knobs_resolve_address(sxl_elements *line, struct sxl_address address, int32_t *node) {
  *node = sxl_node_at(line, address);
  if (*node == SXL_NO_NODE) {
    int32_t holder = 0;
    SXL_TRY(sxl_knobs_keep(&line->knobs, holder_of(address), &holder));
    SXL_TRY(sxl_knobs_add(&line->knobs, NODE_NUMBER, address.element->name,
                          sxl_address_member(address).text, sxl_address_get(address), node));
    line->knobs.graph->nodes[*node].holder = holder;
    line->knobs.graph->nodes[*node].attribute = (int32_t)address.id;
    line->knobs.graph->nodes[*node].entry = (int32_t)address.entry;
  } else if (!sxl_has_expression(&line->knobs.graph->nodes[*node])) {
    line->knobs.values[*node] = sxl_address_get(address);
  }
  return SXL_OK;
}

struct sxl_address sxl_node_address(const sxl_elements *line, int32_t node) {
  const struct sxl_graph *graph = line->knobs.graph;
  const struct sxl_knob_node *number = &graph->nodes[node];
  struct sxl_address address = {NULL, number->attribute, number->entry};
  if (number->kind == NODE_NUMBER && !number->is_removed) {
    struct sxl_element *element = sxl_element_named(line, sxl_graph_text(graph, number->name));
    address.element = element != NULL && sxl_type_has(element->type, address.id) ? element : NULL;
  }
  return address;
}

double sxl_knobs_get(const sxl_elements *line, int32_t node) {
  const struct sxl_address address = sxl_node_address(line, node);
  return address.element != NULL ? sxl_address_get(address) : line->knobs.values[node];
}

bool sxl_node_was_changed(const sxl_elements *line, int32_t node) {
  const struct sxl_address address = sxl_node_address(line, node);
  if (address.element == NULL) {
    return false;
  }
  /* The shifts of an ATElement are worked out from its matrices, and so round each other. */
  const double rounding = sxl_is_at_alignment(address.id) ? 1e-14 : 0.0;
  return !(fabs(sxl_address_get(address) - line->knobs.values[node]) <= rounding);
}

bool sxl_node_follows(const sxl_elements *line, int32_t node) {
  return sxl_has_expression(&line->knobs.graph->nodes[node]) && !sxl_node_was_changed(line, node);
}

bool sxl_knobs_has_expression(const sxl_elements *line, struct sxl_address address) {
  const int32_t node = sxl_node_at(line, address);
  return node != SXL_NO_NODE && sxl_node_follows(line, node);
}

/* ---- Near names ----------------------------------------------------------------------------- */

static int32_t refuse_name(const sxl_elements *line, const char *parameter, const char *element) {
  const struct sxl_graph *graph = line->knobs.graph;
  struct sxl_near_names best = sxl_near_names_of(parameter);
  for (int64_t i = 0; graph != NULL && i < graph->count; ++i) {
    if (graph->nodes[i].kind == NODE_KNOB && !graph->nodes[i].is_removed) {
      sxl_consider_name(&best, sxl_graph_text(graph, graph->nodes[i].name));
    }
  }
  sxl_error_set("there is no knob '%.200s'", parameter);
  if (element == NULL || (best.count > 0 && sxl_family_member(line, element) == NULL)) {
    sxl_suggest_names(&best, "");
    return SXL_ERROR_NOT_FOUND;
  }
  const struct sxl_element *member = sxl_family_member(line, element);
  SXL_CHECK(member == NULL, SXL_ERROR_NOT_FOUND,
            "'%.200s' is a family, and here one element is needed, such as '%.200s'", element,
            member->name);
  best = sxl_near_names_of(element);
  for (int64_t i = 0; i < line->defined_count; ++i) {
    sxl_consider_element(&best, line->defined[i]->name);
  }
  sxl_error_set("there is no knob '%.200s', and no element '%.200s'", parameter, element);
  sxl_suggest_names(&best, "the element ");
  return SXL_ERROR_NOT_FOUND;
}

/* ---- Parameters ----------------------------------------------------------------------------- */

static int32_t find_knob(sxl_elements *line, const char *name, int32_t *node) {
  *node = sxl_graph_find(line->knobs.graph, NODE_KNOB, name, "");
  return *node == SXL_NO_NODE && strcmp(name, SXL_TIME_KNOB) == 0
             ? sxl_knobs_add(&line->knobs, NODE_KNOB, name, "", 0.0, node)
             : SXL_OK;
}

static int32_t find_member(sxl_elements *line, struct sxl_element *element, const char *member,
                           int32_t *node) {
  struct sxl_address address = {0};
  SXL_TRY(sxl_element_prefix_error(element, sxl_address_parse(line, element, member, &address)));
  return sxl_knobs_resolve_address(line, address, node);
}

/* `name` is a copy of the parameter, which is cut down to the name of its element. */
static int32_t find_number(sxl_elements *line, const char *parameter, char *name, bool must_exist,
                           int32_t *node) {
  char *arrow = strrchr(name, '>');
  char *end = strrchr(name, '.');
  const bool has_arrow =
      arrow != NULL && arrow > name && arrow[-1] == '-' && (end == NULL || end < arrow);
  if (end == NULL && !has_arrow) {
    return must_exist ? refuse_name(line, parameter, NULL) : SXL_OK;
  }
  const char *member = has_arrow ? arrow + 1 : end + 1;
  *(has_arrow ? arrow - 1 : end) = '\0';
  struct sxl_element *element = sxl_element_named(line, name);
  if (element == NULL) {
    return must_exist ? refuse_name(line, parameter, name) : SXL_OK;
  }
  const int32_t status = find_member(line, element, member, node);
  return status == SXL_ERROR_NOT_FOUND && !must_exist ? SXL_OK : status;
}

static int32_t find_as_written(sxl_elements *line, const char *parameter, bool must_exist,
                               int32_t *node) {
  SXL_TRY(find_knob(line, parameter, node));
  if (*node != SXL_NO_NODE) {
    return SXL_OK;
  }
  char *name = sxl_duplicate(parameter);
  const int32_t status =
      name != NULL ? find_number(line, parameter, name, must_exist, node) : SXL_ERROR_MEMORY;
  free(name);
  return status;
}

char *sxl_knob_name_for(const sxl_elements *line, const char *typed) {
  const bool lowers = line->knobs.graph != NULL && line->knobs.graph->ignores_case;
  char *name = sxl_duplicate(typed);
  for (char *letter = name; lowers && letter != NULL && *letter != '\0'; ++letter) {
    *letter = sxl_lower_case(*letter);
  }
  return name;
}

static int32_t find_parameter(sxl_elements *line, const char *parameter, bool must_exist,
                              int32_t *node) {
  SXL_TRY(find_as_written(line, parameter, false, node));
  if (*node != SXL_NO_NODE) {
    return SXL_OK;
  }
  char *name = sxl_knob_name_for(line, parameter);
  const int32_t status =
      name != NULL ? find_as_written(line, name, must_exist, node) : SXL_ERROR_MEMORY;
  free(name);
  return status;
}

int32_t sxl_knobs_resolve(sxl_elements *line, const char *parameter, int32_t *node) {
  return find_parameter(line, parameter, true, node);
}

int32_t sxl_knobs_look_up(sxl_elements *line, const char *parameter, int32_t *node) {
  return find_parameter(line, parameter, false, node);
}

static int32_t find_term(void *context, const struct sxl_reference_text *reference,
                         struct sxl_term *term) {
  sxl_elements *line = context;
  const char *name = sxl_text_string(&reference->name);
  *term = (struct sxl_term){.operation = TERM_LOAD};
  if (reference->referent == REFERS_TO_MEMBER) {
    struct sxl_element *element = NULL;
    SXL_TRY(sxl_element_find(line, name, &element));
    return find_member(line, element, sxl_text_string(&reference->member), &term->node);
  }
  SXL_TRY(find_knob(line, name, &term->node));
  if (term->node != SXL_NO_NODE) {
    return SXL_OK;
  }
  if (reference->referent == REFERS_TO_KNOB) {
    return refuse_name(line, name, NULL);
  }
  if (strcmp(name, "pi") == 0) {
    *term = (struct sxl_term){.operation = TERM_NUMBER, .number = 3.141592653589793};
    return SXL_OK;
  }
  return sxl_knobs_resolve(line, name, &term->node);
}

int32_t sxl_knobs_parse(sxl_elements *line, const char *expression, struct sxl_terms *terms) {
  const struct sxl_scope scope = {SYNTAX_OF_USERS, &line->knobs, find_term, line};
  return sxl_parse_expression(expression, &scope, terms);
}
