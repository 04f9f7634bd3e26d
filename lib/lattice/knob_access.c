/* The public calls for knobs. */
#include "base/arithmetic.h"
#include "base/memory.h"
#include "base/table.h"
#include "expressions/printer.h"
#include "lattice/assignments.h"
#include "lattice/knob_change.h"
#include "lattice/knobs.h"

#include <math.h>
#include <string.h>

struct call {
  sxl_elements *line; /* Finding a node adds to the graph, which is no part of the line's value. */
  fenv_t callers;
};

static struct call begin(const sxl_elements *elements) {
  sxl_elements_lock(elements);
  return (struct call){(sxl_elements *)elements, sxl_arithmetic_enter()};
}

static int32_t finish(const struct call *call, int32_t status) {
  sxl_arithmetic_leave(&call->callers);
  return sxl_elements_unlock(call->line, status);
}

SXL_EXPORT int32_t sxl_elements_define_knob(sxl_elements *elements, const char *name,
                                            const char *expression) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(name);
  SXL_CHECK_POINTER(expression);
  const struct call call = begin(elements);
  return finish(&call, sxl_assign(elements, name, expression, 0.0, true));
}

SXL_EXPORT int32_t sxl_elements_set_knob(sxl_elements *elements, const char *name, double value) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(name);
  const struct call call = begin(elements);
  return finish(&call, sxl_assign(elements, name, NULL, value, false));
}

SXL_EXPORT int32_t sxl_elements_set_expression(sxl_elements *elements, const char *name,
                                               const char *expression) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(name);
  SXL_CHECK_POINTER(expression);
  const struct call call = begin(elements);
  return finish(&call, sxl_assign(elements, name, expression, 0.0, false));
}

SXL_EXPORT int32_t sxl_elements_get_knob(const sxl_elements *elements, const char *name,
                                         double *value) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(name);
  SXL_CHECK_POINTER(value);
  const struct call call = begin(elements);
  return finish(&call, sxl_read_parameter(call.line, name, value));
}

SXL_EXPORT int32_t sxl_elements_remove_knob(sxl_elements *elements, const char *name) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(name);
  int32_t node = SXL_NO_NODE;
  const struct call call = begin(elements);
  const int32_t status = sxl_knobs_resolve(elements, name, &node);
  return finish(&call, status == SXL_OK ? sxl_knobs_remove(elements, node) : status);
}

/* The caller frees `knobs`, which then has what the line had, or after a failure nothing. */
static int32_t exchange_knobs(sxl_elements *line, struct sxl_knobs *knobs, double freezes_time) {
  const struct sxl_knobs old = line->knobs;
  const bool had_time = sxl_time_node(line) != SXL_NO_NODE;
  line->knobs = *knobs;
  *knobs = old;
  const int32_t status = sxl_knobs_reconcile(line);
  if (status != SXL_OK) {
    sxl_knobs_move(knobs, &line->knobs);
    return status;
  }
  line->options[LINE_FREEZE_TIME] = freezes_time;
  if (had_time || sxl_time_node(line) != SXL_NO_NODE) {
    line->layout_revision = ++line->revision;
  }
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_elements_copy_knobs(sxl_elements *elements, const sxl_elements *source) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_HANDLE(source, sxl_elements_class);
  struct sxl_knobs knobs = {0};
  sxl_elements_lock(source);
  const double freezes_time = source->options[LINE_FREEZE_TIME];
  int32_t status = sxl_elements_unlock(source, sxl_knobs_share(&source->knobs, &knobs));
  if (status == SXL_OK) {
    const struct call call = begin(elements);
    status = finish(&call, exchange_knobs(elements, &knobs, freezes_time));
  }
  sxl_knobs_free(&knobs);
  return status;
}

static int32_t copy_expressions(sxl_elements *line, const char *name, const char *source) {
  struct sxl_element *copy = NULL;
  struct sxl_element *original = NULL;
  SXL_TRY(sxl_element_find(line, name, &copy));
  SXL_TRY(sxl_element_find(line, source, &original));
  SXL_CHECK(copy->type == original->type, SXL_ERROR_ARGUMENT, "'%s' is a %s, but '%s' is a %s",
            name, copy->type->name, source, original->type->name);
  if (copy == original || sxl_graph_namesake(line->knobs.graph, source) == SXL_NO_NODE) {
    return SXL_OK;
  }
  /* What nothing reads can be in no circle. */
  const struct sxl_graph *graph = line->knobs.graph;
  for (int32_t i = sxl_graph_namesake(graph, name); i != SXL_NO_NODE;
       i = graph->nodes[i].next_namesake) {
    int32_t cursor = graph->nodes[i].first_reader;
    SXL_CHECK(!sxl_is_of_element(&graph->nodes[i]) ||
                  sxl_graph_next_reader(graph, &cursor) == SXL_NO_NODE,
              SXL_ERROR_ARGUMENT, "an expression reads '%s', so it is no new copy", name);
  }
  if (sxl_time_node(line) != SXL_NO_NODE) {
    line->layout_revision = ++line->revision;
  }
  return sxl_knobs_copy_element(line, original, copy);
}

SXL_EXPORT int32_t sxl_elements_copy_expressions(sxl_elements *elements, const char *name,
                                                 const char *source) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(name);
  SXL_CHECK_POINTER(source);
  const struct call call = begin(elements);
  return finish(&call, copy_expressions(elements, name, source));
}

SXL_EXPORT int32_t sxl_elements_define_function(sxl_elements *elements, const char *name,
                                                int64_t count, const double *x, const double *y) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(name);
  SXL_CHECK_POINTER(x);
  SXL_CHECK_POINTER(y);
  const struct call call = begin(elements);
  return finish(&call, sxl_knobs_define_function(elements, name, count, x, y));
}

/* ---- Tables --------------------------------------------------------------------------------- */

static void set_cell(struct sxl_table_builder *table, int64_t column, int64_t row,
                     struct sxl_text *text) {
  table->status = table->status == SXL_OK ? text->status : table->status;
  sxl_table_set_text(table, column, row, text->length > 0 ? text->data : "");
  text->length = 0;
}

static void add_rows(struct sxl_table_builder *table, const sxl_elements *line,
                     const struct sxl_nodes *nodes) {
  const struct sxl_graph *graph = line->knobs.graph;
  const int64_t names = sxl_table_add_texts(table, "name", nodes->count);
  double *values = sxl_table_add_reals(table, "value", SXL_SHAPE(nodes->count));
  const int64_t expressions = sxl_table_add_texts(table, "expression", nodes->count);
  int64_t *readers = sxl_table_add_integers(table, "readers", SXL_SHAPE(nodes->count));
  struct sxl_text text = {0};
  for (int64_t row = 0; table->status == SXL_OK && row < nodes->count; ++row) {
    const int32_t node = nodes->items[row];
    values[row] = sxl_knobs_get(line, node);
    /* The terms of one expression are next to each other in the list. */
    int32_t cursor = graph->nodes[node].first_reader;
    for (int32_t last = SXL_NO_NODE, reader = 0;
         (reader = sxl_graph_next_reader(graph, &cursor)) != SXL_NO_NODE; last = reader) {
      readers[row] += reader != last;
    }
    sxl_print_parameter(&text, graph, node);
    set_cell(table, names, row, &text);
    if (sxl_node_follows(line, node)) {
      sxl_print_expression(&text, graph, node, SYNTAX_OF_USERS);
      set_cell(table, expressions, row, &text);
    }
  }
  free(text.data);
}

/* `name` ends in "->". */
static int32_t choose_members(const sxl_elements *line, const char *name, struct sxl_nodes *nodes) {
  const struct sxl_graph *graph = line->knobs.graph;
  struct sxl_text own = {0};
  struct sxl_element *element = NULL;
  sxl_text_append_bytes(&own, name, strlen(name) - 2);
  int32_t status = own.status == SXL_OK ? sxl_element_find(line, own.data, &element) : own.status;
  free(own.data);
  SXL_TRY(status);
  for (int32_t i = sxl_graph_namesake(graph, element->name); status == SXL_OK && i != SXL_NO_NODE;
       i = graph->nodes[i].next_namesake) {
    const bool is_listed = sxl_node_address(line, i).element != NULL && sxl_node_follows(line, i);
    status = is_listed ? sxl_nodes_push(nodes, i) : SXL_OK;
  }
  return status;
}

static int32_t choose_knobs(sxl_elements *line, const char *name, struct sxl_nodes *nodes) {
  if (name != NULL && strlen(name) >= 2 && strcmp(name + strlen(name) - 2, "->") == 0) {
    return choose_members(line, name, nodes);
  }
  if (name != NULL) {
    int32_t node = SXL_NO_NODE;
    SXL_TRY(sxl_knobs_resolve(line, name, &node));
    return sxl_nodes_push(nodes, node);
  }
  const struct sxl_graph *graph = line->knobs.graph;
  const int32_t time = sxl_graph_find(graph, NODE_KNOB, SXL_TIME_KNOB, "");
  for (int32_t i = 0; graph != NULL && i < graph->count; ++i) {
    if (graph->nodes[i].kind == NODE_KNOB && !graph->nodes[i].is_removed &&
        (i != time || i == sxl_time_node(line))) {
      SXL_TRY(sxl_nodes_push(nodes, i));
    }
  }
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_elements_describe_knobs(const sxl_elements *elements, const char *name,
                                               sxl_table **knobs) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(knobs);
  struct sxl_nodes nodes = {0};
  const struct call call = begin(elements);
  struct sxl_table_builder table = {.status = choose_knobs(call.line, name, &nodes)};
  add_rows(&table, elements, &nodes);
  free(nodes.items);
  return finish(&call, sxl_table_finish(&table, knobs));
}

static int32_t trace(sxl_elements *line, const char *name, struct sxl_nodes *nodes,
                     double **derivatives) {
  int32_t node = SXL_NO_NODE;
  SXL_TRY(sxl_knobs_resolve(line, name, &node));
  struct sxl_reach reach = {0};
  int32_t status = sxl_knobs_differentiate(line, 1, &node, 0, &reach);
  const bool is_smooth = status == SXL_OK;
  status = status == SXL_ERROR_NO_SOLUTION ? SXL_OK : status;
  if (status == SXL_OK && (*derivatives = sxl_allocate(reach.count, sizeof(double))) == NULL) {
    status = SXL_ERROR_MEMORY;
  }
  for (int64_t i = 1; status == SXL_OK && i < reach.count; ++i) {
    if (line->knobs.graph->nodes[reach.items[i].node].kind != NODE_FIXED) {
      (*derivatives)[nodes->count] = is_smooth ? reach.items[i].derivative : NAN;
      status = sxl_nodes_push(nodes, reach.items[i].node);
    }
  }
  free(reach.items);
  return status;
}

SXL_EXPORT int32_t sxl_elements_trace_knob(const sxl_elements *elements, const char *name,
                                           sxl_table **reached) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(name);
  SXL_CHECK_POINTER(reached);
  struct sxl_nodes nodes = {0};
  double *derivatives = NULL;
  const struct call call = begin(elements);
  struct sxl_table_builder table = {.status = trace(call.line, name, &nodes, &derivatives)};
  add_rows(&table, elements, &nodes);
  double *column = sxl_table_add_reals(&table, "derivative", SXL_SHAPE(nodes.count));
  for (int64_t row = 0; table.status == SXL_OK && derivatives != NULL && row < nodes.count; ++row) {
    column[row] = derivatives[row];
  }
  free(derivatives);
  free(nodes.items);
  return finish(&call, sxl_table_finish(&table, reached));
}
