/* Defining elements, and finding them by name. */
#include "base/hash.h"
#include "base/memory.h"
#include "expressions/printer.h"
#include "lattice/elements.h"

#include <string.h>

/* By linear probing: the entry that holds the name, or else an empty one. */
static struct sxl_element **find_entry(struct sxl_element **index, int64_t size, const char *name) {
  for (uint64_t hash = sxl_hash_text(SXL_EMPTY_HASH, name);; ++hash) {
    struct sxl_element **entry = &index[hash % (uint64_t)size];
    if (*entry == NULL || strcmp((*entry)->name, name) == 0) {
      return entry;
    }
  }
}

static int32_t reserve_name(sxl_elements *elements) {
  SXL_RESERVE(elements->defined, elements->defined_capacity, elements->defined_count + 1);
  if (2 * elements->defined_count < elements->index_size) {
    return SXL_OK;
  }
  const int64_t size = 4 * elements->defined_count + 61;
  struct sxl_element **index = NULL;
  SXL_NEW(index, size);
  for (int64_t i = 0; i < elements->defined_count; ++i) {
    *find_entry(index, size, elements->defined[i]->name) = elements->defined[i];
  }
  free(elements->index);
  elements->index = index;
  elements->index_size = size;
  return SXL_OK;
}

struct sxl_element *sxl_element_named(const sxl_elements *elements, const char *name) {
  return elements->index != NULL ? *find_entry(elements->index, elements->index_size, name) : NULL;
}

int32_t sxl_element_find(const sxl_elements *elements, const char *name,
                         struct sxl_element **element) {
  *element = sxl_element_named(elements, name);
  SXL_CHECK(*element != NULL, SXL_ERROR_NOT_FOUND, "there is no element '%s'", name);
  return SXL_OK;
}

/* Checks that no other element's expression, nor a knob's, reads an element that is to be replaced.
 * If it has any node, the graph becomes the buffer's own. */
static int32_t prepare_to_forget(struct sxl_knobs *knobs, const char *name, bool *has_nodes) {
  const struct sxl_graph *graph = knobs->graph;
  for (int32_t i = sxl_graph_namesake(graph, name); i != SXL_NO_NODE;
       i = graph->nodes[i].next_namesake) {
    const struct sxl_knob_node *node = &graph->nodes[i];
    *has_nodes |= sxl_is_of_element(node);
    int32_t cursor = sxl_is_of_element(node) ? node->first_reader : SXL_NO_NODE;
    for (int32_t reader = 0; (reader = sxl_graph_next_reader(graph, &cursor)) != SXL_NO_NODE;) {
      if (!sxl_is_of_element(&graph->nodes[reader]) || graph->nodes[reader].name != node->name) {
        return sxl_node_prefix_error(graph, reader,
                                     SXL_FAIL(SXL_ERROR_ARGUMENT,
                                              "it reads the element '%s', so that name is in use",
                                              name));
      }
    }
  }
  return *has_nodes ? sxl_knobs_own(knobs, 0, 0) : SXL_OK;
}

static void forget(struct sxl_graph *graph, const char *name) {
  for (int32_t i = sxl_graph_namesake(graph, name); i != SXL_NO_NODE;
       i = graph->nodes[i].next_namesake) {
    if (sxl_is_of_element(&graph->nodes[i])) {
      sxl_graph_define(graph, i, NULL, 0);
      graph->nodes[i].is_removed = true;
    }
  }
}

int32_t sxl_element_define(sxl_elements *elements, const struct sxl_type *type, const char *name,
                           struct sxl_element **element) {
  struct sxl_element *found = sxl_element_named(elements, name);
  SXL_CHECK(found == NULL || found->uses == 0, SXL_ERROR_ARGUMENT,
            "the name '%s' is in use, by an element of type %s", name, found->type->name);
  bool has_nodes = false;
  SXL_TRY(prepare_to_forget(&elements->knobs, name, &has_nodes));
  if (found != NULL) {
    sxl_element_clear(found);
    found->from_file = false;
  } else {
    SXL_TRY(reserve_name(elements));
    SXL_NEW(found, 1);
    found->name = sxl_duplicate(name);
    if (found->name == NULL) {
      free(found);
      return SXL_ERROR_MEMORY;
    }
    found->number = elements->defined_count;
    elements->defined[elements->defined_count++] = found;
    *find_entry(elements->index, elements->index_size, name) = found;
  }
  if (has_nodes) {
    forget(elements->knobs.graph, name);
  }
  found->type = type;
  found->revision = found->table_revision = ++elements->revision;
  *element = found;
  return SXL_OK;
}

void sxl_forget_definitions(sxl_elements *elements, int64_t count) {
  /* The last name to enter the index lies on the way to no other, so it can simply be taken out. */
  while (elements->defined_count > count) {
    struct sxl_element *last = elements->defined[--elements->defined_count];
    *find_entry(elements->index, elements->index_size, last->name) = NULL;
    sxl_element_clear(last);
    free(last->name);
    free(last);
  }
}

int32_t sxl_element_create(sxl_elements *elements, const struct sxl_type *type, const char *name,
                           struct sxl_element **element) {
  /* The values come first, so that a failure leaves the buffer as it was. */
  struct sxl_element fresh = {.type = type};
  int32_t status = SXL_OK;
  for (const enum sxl_attribute_id *id = type->attributes; status == SXL_OK && *id != ATTR_END;
       ++id) {
    if (sxl_default_differs_in_files(*id)) {
      status = sxl_element_set_number(&fresh, *id, sxl_attributes[*id].choices[0].code);
    }
  }
  status = status == SXL_OK ? sxl_element_define(elements, type, name, element) : status;
  if (status != SXL_OK) {
    sxl_element_clear(&fresh);
    return status;
  }
  sxl_element_take_values(*element, &fresh);
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_elements_define(sxl_elements *elements, const char *type, const char *name) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(type);
  SXL_CHECK_POINTER(name);
  const struct sxl_type *found = NULL;
  SXL_TRY(sxl_type_find(type, &found));
  struct sxl_element *element = NULL;
  sxl_elements_lock(elements);
  return sxl_elements_unlock(elements, sxl_element_create(elements, found, name, &element));
}

SXL_EXPORT int32_t sxl_elements_get_type(const sxl_elements *elements, const char *name,
                                         const char **type) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(name);
  SXL_CHECK_POINTER(type);
  struct sxl_element *element = NULL;
  sxl_elements_lock(elements);
  const int32_t status = sxl_element_find(elements, name, &element);
  if (status == SXL_OK) {
    *type = element->type->name;
  }
  return sxl_elements_unlock(elements, status);
}
