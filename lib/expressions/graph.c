#include "expressions/graph.h"

#include "base/hash.h"
#include "base/memory.h"

#include <string.h>

enum { LARGEST_POOL = 1 << 30 };

static void finalize(struct sxl_object *object) {
  struct sxl_graph *graph = (struct sxl_graph *)object;
  free(graph->nodes);
  free(graph->index);
  free(graph->terms);
  free(graph->knots);
  free(graph->text);
}

static const struct sxl_class graph_class = {"sxl_graph", finalize};

int32_t sxl_terms_push(struct sxl_terms *terms, struct sxl_term term) {
  SXL_RESERVE(terms->items, terms->capacity, terms->count + 1);
  terms->items[terms->count++] = term;
  return SXL_OK;
}

int32_t sxl_knobs_share(const struct sxl_knobs *from, struct sxl_knobs *to) {
  if (from->graph == NULL) {
    return SXL_OK;
  }
  SXL_RESERVE(to->values, to->capacity, from->graph->count);
  for (int64_t i = 0; i < from->graph->count; ++i) {
    to->values[i] = from->values[i];
  }
  to->graph = sxl_object_retain(from->graph, &graph_class);
  return SXL_OK;
}

void sxl_knobs_free(struct sxl_knobs *knobs) {
  sxl_object_release(knobs->graph, &graph_class);
  free(knobs->values);
  free(knobs->marks);
  *knobs = (struct sxl_knobs){0};
}

void sxl_knobs_move(struct sxl_knobs *from, struct sxl_knobs *to) {
  sxl_knobs_free(to);
  *to = *from;
  *from = (struct sxl_knobs){0};
}

/* ---- Changing ------------------------------------------------------------------------------- */

void sxl_graph_define(struct sxl_graph *graph, int32_t node, const struct sxl_term *terms,
                      int64_t count) {
  struct sxl_knob_node *defined = &graph->nodes[node];
  graph->unused += defined->term_count;
  defined->first_term = (int32_t)graph->term_count;
  defined->term_count = (int32_t)count;
  defined->source = 0;
  defined->is_opaque = false;
  for (int64_t i = 0; i < count; ++i) {
    struct sxl_term term = terms[i];
    if (term.operation == TERM_LOAD || term.operation == TERM_TABLE) {
      term.owner = node;
      term.next_reader = graph->nodes[term.node].first_reader;
      graph->nodes[term.node].first_reader = (int32_t)graph->term_count;
    }
    graph->terms[graph->term_count++] = term;
  }
}

void sxl_graph_tabulate(struct sxl_graph *graph, int32_t node, const double *x, const double *y,
                        int64_t count) {
  struct sxl_knob_node *function = &graph->nodes[node];
  graph->unused += 2 * (int64_t)function->knot_count;
  function->first_knot = (int32_t)graph->knot_count;
  function->knot_count = (int32_t)count;
  for (int64_t i = 0; i < count; ++i) {
    graph->knots[function->first_knot + i] = x[i];
    graph->knots[function->first_knot + count + i] = y[i];
  }
  graph->knot_count += 2 * count;
}

static int32_t reserve(struct sxl_graph *graph, int64_t terms, int64_t knots, int64_t letters) {
  SXL_CHECK(graph->term_count + terms < LARGEST_POOL && graph->knot_count + knots < LARGEST_POOL &&
                graph->text_length + letters < LARGEST_POOL,
            SXL_ERROR_UNSUPPORTED, "a line's expressions hold at most %d terms, knots or letters",
            LARGEST_POOL);
  SXL_RESERVE(graph->terms, graph->term_capacity, graph->term_count + terms);
  SXL_RESERVE(graph->knots, graph->knot_capacity, graph->knot_count + knots);
  SXL_RESERVE(graph->text, graph->text_capacity, graph->text_length + letters);
  return SXL_OK;
}

static int32_t keep_text(struct sxl_graph *graph, const char *text) {
  if (*text == '\0' && graph->text_length > 0) {
    return 0;
  }
  const size_t bytes = strlen(text) + 1;
  memcpy(graph->text + graph->text_length, text, bytes);
  graph->text_length += (int64_t)bytes;
  return (int32_t)(graph->text_length - (int64_t)bytes);
}

static int32_t fill(const struct sxl_graph *from, struct sxl_graph *to) {
  to->ignores_case = from != NULL && from->ignores_case;
  to->matches_case = from != NULL && from->matches_case;
  if (from == NULL || from->count == 0) {
    SXL_TRY(reserve(to, 0, 0, 1));
    keep_text(to, "");
    return SXL_OK;
  }
  SXL_TRY(reserve(to, from->term_count, from->knot_count, from->text_length));
  SXL_RESERVE(to->nodes, to->capacity, from->count);
  SXL_NEW(to->index, from->index_size);
  memcpy(to->index, from->index, (size_t)from->index_size * sizeof *to->index);
  memcpy(to->text, from->text, (size_t)from->text_length);
  to->index_size = from->index_size;
  to->text_length = from->text_length;
  to->count = from->count;
  for (int32_t i = 0; i < from->count; ++i) {
    to->nodes[i] = from->nodes[i];
    to->nodes[i].first_reader = SXL_NO_NODE;
  }
  for (int32_t i = 0; i < from->count; ++i) {
    const struct sxl_knob_node *node = &from->nodes[i];
    const double *x = from->knots + node->first_knot;
    sxl_graph_tabulate(to, i, x, x + node->knot_count, node->knot_count);
    sxl_graph_define(to, i, from->terms + node->first_term, node->term_count);
    to->nodes[i].source = node->source;
    to->nodes[i].is_opaque = node->is_opaque;
  }
  to->unused = 0;
  return SXL_OK;
}

int32_t sxl_knobs_own(struct sxl_knobs *knobs, int64_t terms, int64_t knots) {
  const struct sxl_graph *old = knobs->graph;
  if (old == NULL || atomic_load(&old->object.references) > 1 ||
      2 * old->unused > old->term_count + old->knot_count + old->count + 1024) {
    struct sxl_graph *graph = sxl_object_create(&graph_class, sizeof *graph);
    SXL_TRY(graph != NULL ? sxl_release_if_failed(graph, fill(old, graph)) : SXL_ERROR_MEMORY);
    sxl_object_release(knobs->graph, &graph_class);
    knobs->graph = graph;
  }
  return reserve(knobs->graph, terms, 2 * knots, 0);
}

/* By linear probing: the entry that holds the name, or else an empty one. */
static int32_t *find_entry(const struct sxl_graph *graph, int32_t *index, int64_t size,
                           const char *name) {
  for (uint64_t hash = sxl_hash_text(SXL_EMPTY_HASH, name);; ++hash) {
    int32_t *entry = &index[hash % (uint64_t)size];
    if (*entry == 0 || strcmp(sxl_graph_text(graph, graph->nodes[*entry - 1].name), name) == 0) {
      return entry;
    }
  }
}

static int32_t reserve_node(struct sxl_graph *graph) {
  SXL_RESERVE(graph->nodes, graph->capacity, graph->count + 1);
  if (2 * graph->count < graph->index_size) {
    return SXL_OK;
  }
  const int64_t size = 4 * graph->count + 61;
  int32_t *index = NULL;
  SXL_NEW(index, size);
  for (int32_t i = 0; i < graph->count; ++i) {
    *find_entry(graph, index, size, sxl_graph_text(graph, graph->nodes[i].name)) = i + 1;
  }
  free(graph->index);
  graph->index = index;
  graph->index_size = size;
  return SXL_OK;
}

int32_t sxl_knobs_add(struct sxl_knobs *knobs, enum sxl_knob_node_kind kind, const char *name,
                      const char *member, double value, int32_t *node) {
  SXL_TRY(sxl_knobs_own(knobs, 0, 0));
  struct sxl_graph *graph = knobs->graph;
  SXL_TRY(reserve(graph, 0, 0, (int64_t)(strlen(name) + strlen(member) + 2)));
  SXL_TRY(reserve_node(graph));
  SXL_RESERVE(knobs->values, knobs->capacity, graph->count + 1);
  int32_t *entry = find_entry(graph, graph->index, graph->index_size, name);
  *node = (int32_t)graph->count++;
  struct sxl_knob_node *added = &graph->nodes[*node];
  *added = (struct sxl_knob_node){.kind = kind, .first_reader = SXL_NO_NODE};
  added->next_namesake = *entry - 1;
  added->name = *entry > 0 ? graph->nodes[*entry - 1].name : keep_text(graph, name);
  added->member = keep_text(graph, member);
  *entry = *node + 1;
  knobs->values[*node] = value;
  return SXL_OK;
}

int32_t sxl_knobs_keep(struct sxl_knobs *knobs, const char *text, int32_t *offset) {
  SXL_TRY(sxl_knobs_own(knobs, 0, 0));
  SXL_TRY(reserve(knobs->graph, 0, 0, (int64_t)strlen(text) + 1));
  *offset = keep_text(knobs->graph, text);
  return SXL_OK;
}

/* ---- Reading -------------------------------------------------------------------------------- */

int32_t sxl_graph_namesake(const struct sxl_graph *graph, const char *name) {
  return graph != NULL && graph->index != NULL
             ? *find_entry(graph, graph->index, graph->index_size, name) - 1
             : SXL_NO_NODE;
}

int32_t sxl_graph_find(const struct sxl_graph *graph, enum sxl_knob_node_kind kind,
                       const char *name, const char *member) {
  int32_t found = sxl_graph_namesake(graph, name);
  for (; found != SXL_NO_NODE; found = graph->nodes[found].next_namesake) {
    const struct sxl_knob_node *node = &graph->nodes[found];
    if (node->kind == kind && !node->is_removed &&
        strcmp(sxl_graph_text(graph, node->member), member) == 0) {
      break;
    }
  }
  return found;
}

int32_t sxl_graph_next_reader(const struct sxl_graph *graph, int32_t *cursor) {
  while (*cursor != SXL_NO_NODE) {
    const struct sxl_term *term = &graph->terms[*cursor];
    const bool is_used = *cursor >= graph->nodes[term->owner].first_term;
    *cursor = term->next_reader;
    if (is_used) {
      return term->owner;
    }
  }
  return SXL_NO_NODE;
}

int32_t sxl_graph_time(const struct sxl_graph *graph) {
  const int32_t node = sxl_graph_find(graph, NODE_KNOB, SXL_TIME_KNOB, "");
  int32_t cursor = node != SXL_NO_NODE ? graph->nodes[node].first_reader : SXL_NO_NODE;
  return sxl_graph_next_reader(graph, &cursor) != SXL_NO_NODE ? node : SXL_NO_NODE;
}

double sxl_graph_interpolate(const struct sxl_graph *graph, int32_t function, double x,
                             double *slope) {
  const int64_t count = graph->nodes[function].knot_count;
  const double *xs = graph->knots + graph->nodes[function].first_knot;
  const double *ys = xs + count;
  *slope = 0.0;
  if (x < xs[0] || x >= xs[count - 1]) {
    return x < xs[0] ? ys[0] : ys[count - 1];
  }
  int64_t low = 0;
  for (int64_t high = count - 1; high - low > 1;) {
    const int64_t middle = (low + high) / 2;
    *(xs[middle] <= x ? &low : &high) = middle;
  }
  *slope = (ys[low + 1] - ys[low]) / (xs[low + 1] - xs[low]);
  return *slope * (x - xs[low]) + ys[low];
}
