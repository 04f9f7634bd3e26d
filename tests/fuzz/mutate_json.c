/* Changes one value of a JSON document. Changed bytes would seldom get past the parser. */
#include "fuzz/fuzz.h"

#include <json.h>

enum { MOST_NODES = 4096 };

/* A member of an object, or else an item of an array. */
struct node {
  json_object *parent, *value;
  const char *key;
  size_t index;
};

struct nodes {
  struct node items[MOST_NODES];
  int count;
};

static void add_node(struct nodes *nodes, struct node node) {
  if (nodes->count < MOST_NODES) {
    nodes->items[nodes->count++] = node;
  }
}

static void add_children(struct nodes *nodes, json_object *parent) {
  if (json_object_is_type(parent, json_type_object)) {
    json_object_object_foreach (parent, key, value) {
      add_node(nodes, (struct node){parent, value, key, 0});
    }
  } else if (json_object_is_type(parent, json_type_array)) {
    /* A long table would otherwise get nearly all the mutations. */
    for (size_t i = 0; i < json_object_array_length(parent) && i < 6; ++i) {
      add_node(nodes, (struct node){parent, json_object_array_get_idx(parent, i), NULL, i});
    }
  }
}

static const char *any_of(struct draft *draft, sxl_table *table, const char *column) {
  const int64_t rows = extent_of(KEEP(table), column, 0);
  return rows > 0 ? text_in(table, column, draw_below(draft, rows)) : "";
}

static json_object *any_type(struct draft *draft) {
  sxl_table *types = NULL;
  OK(sxl_types_list(&types));
  return json_object_new_string(any_of(draft, types, "name"));
}

static json_object *any_value(struct draft *draft, const struct nodes *nodes) {
  const struct node *other = &nodes->items[draw_below(draft, nodes->count)];
  json_object *made = NULL;
  switch (draw_below(draft, 10)) {
  case 0:
    return other->value != NULL && json_object_deep_copy(other->value, &made, NULL) == 0 ? made
                                                                                         : NULL;
  case 1:
    return other->key != NULL ? json_object_new_string(other->key) : json_object_new_object();
  case 2:
    return draw_below(draft, 3) == 0 ? NULL : json_object_new_boolean((int)draw_below(draft, 2));
  case 3:
  case 4:
    made = json_object_new_array();
    for (int64_t left = draw_below(draft, 7); left > 0; --left) {
      json_object_array_add(made, json_object_new_double(odd_real(draft)));
    }
    return made;
  case 5:
  case 6:
    return json_object_new_int64(odd_integer(draft));
  default:
    return json_object_new_double(odd_real(draft));
  }
}

/* An attribute of the element's own type, where `object` is an element. */
static void add_attribute(struct draft *draft, json_object *object, json_object *value) {
  const char *type = json_object_get_string(json_object_object_get(object, "__class__"));
  sxl_table *attributes = NULL;
  const bool known = type != NULL && sxl_types_describe(type, &attributes) == SXL_OK;
  json_object_object_add(object, known ? any_of(draft, attributes, "name") : "e0", value);
}

static void mutate_node(struct draft *draft, const struct nodes *nodes) {
  const struct node node = nodes->items[draw_below(draft, nodes->count)];
  const int64_t action = draw_below(draft, 8);
  if (action == 0 && node.key != NULL) {
    json_object_object_del(node.parent, node.key);
  } else if (action == 0) {
    json_object_array_del_idx(node.parent, node.index, 1);
  } else if (action < 4 && node.key != NULL) {
    add_attribute(draft, node.parent, any_value(draft, nodes));
  } else if (action < 4) {
    json_object_array_add(node.parent, json_object_get(node.value));
  } else if (node.key != NULL) {
    const bool is_class = strcmp(node.key, "__class__") == 0;
    json_object_object_add(node.parent, node.key,
                           is_class ? any_type(draft) : any_value(draft, nodes));
  } else {
    json_object_array_put_idx(node.parent, node.index, any_value(draft, nodes));
  }
}

size_t mutate_json(struct bytes input, size_t capacity, struct draft *draft) {
  json_object *root =
      json_tokener_parse(memcpy(scratch((int64_t)input.size, 1), input.data, input.size));
  struct nodes *nodes = scratch(1, sizeof *nodes);
  add_children(nodes, root);
  for (int i = 0; i < nodes->count; ++i) {
    add_children(nodes, nodes->items[i].value);
  }
  size_t size = 0;
  if (nodes->count > 0) {
    mutate_node(draft, nodes);
    const char *text = json_object_to_json_string_length(root, JSON_C_TO_STRING_PLAIN, &size);
    size = size <= capacity ? size : 0;
    memcpy(input.data, text, size);
  }
  json_object_put(root);
  return size;
}
