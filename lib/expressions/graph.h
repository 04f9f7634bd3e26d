/* Named values, their expressions, and which of them read which.
 *
 * The graph holds no value, so the copies of a line share one until an expression changes. */
#ifndef SXL_EXPRESSIONS_GRAPH_H
#define SXL_EXPRESSIONS_GRAPH_H

#include "base/object.h"
#include "expressions/operations.h"

enum { SXL_NO_NODE = -1 };

/* Xsuite's knob for the time at which a turn starts. Every line has it. */
#define SXL_TIME_KNOB "t_turn_s"

enum sxl_knob_node_kind {
  NODE_KNOB,
  NODE_FUNCTION,
  NODE_FIXED,       /* What an importer decided by an expression, which must keep its value. */
  NODE_NUMBER,      /* A number of one of the line's elements. */
  NODE_OUTSIDE,     /* A number of an element that only the line's file holds. */
  NODE_UNSUPPORTED, /* Something of the file that we can neither read nor set. */
};

/* Texts are offsets into the graph's pool, where 0 is the empty text. */
struct sxl_knob_node {
  enum sxl_knob_node_kind kind;
  bool is_removed;
  bool is_opaque; /* We cannot follow its expression, whose terms only list what it reads. */
  int32_t name;   /* Of the knob, the function or the element. */
  int32_t member; /* What follows the element's name, such as "knl[1]". */
  int32_t holder; /* In Xsuite, the nested object that has the member; or 0. */
  int32_t attribute, entry;
  int32_t source; /* The expression as a file gave it. */
  int32_t first_term, term_count;
  int32_t first_knot, knot_count; /* A function has its abscissae there, and then its ordinates. */
  int32_t first_reader;           /* A term, or SXL_NO_NODE. */
  int32_t next_namesake;          /* A node, or SXL_NO_NODE. */
};

/* The pools only grow. What is no longer used goes when the graph is next copied. */
struct sxl_graph {
  struct sxl_object object;
  struct sxl_knob_node *nodes;
  int64_t count, capacity;
  int32_t *index; /* By the hash of a name: one more than its first node, or 0. */
  int64_t index_size;
  struct sxl_term *terms;
  int64_t term_count, term_capacity;
  double *knots;
  int64_t knot_count, knot_capacity;
  char *text;
  int64_t text_length, text_capacity;
  int64_t unused;    /* Terms and knots. */
  bool ignores_case; /* Its names are in lower case, and users may write them in any. */
  bool matches_case; /* Attributes need their own case, since K1 is another number than k1. */
};

/* What one line has of knobs. It is empty when zeroed. */
struct sxl_knobs {
  struct sxl_graph *graph;
  double *values; /* For each node. A number of an element has the value that we last saw. */
  int64_t capacity;
  int32_t *marks; /* For each node, room for a search. They are all 0 between searches. */
  int64_t mark_count;
};

struct sxl_terms {
  struct sxl_term *items;
  int64_t count, capacity;
};

int32_t sxl_terms_push(struct sxl_terms *terms, struct sxl_term term);

/* `to` must be empty, and is to be freed even after a failure. */
int32_t sxl_knobs_share(const struct sxl_knobs *from, struct sxl_knobs *to);
void sxl_knobs_free(struct sxl_knobs *knobs);

/* Frees what `to` held, and leaves `from` empty. */
void sxl_knobs_move(struct sxl_knobs *from, struct sxl_knobs *to);

/* Makes the graph the caller's own to change, with room for so many more terms and knots. Nodes
 * keep their numbers, but pointers into the graph are void. */
int32_t sxl_knobs_own(struct sxl_knobs *knobs, int64_t terms, int64_t knots);

/* Adds a node without an expression. The texts must not lie in the graph. */
int32_t sxl_knobs_add(struct sxl_knobs *knobs, enum sxl_knob_node_kind kind, const char *name,
                      const char *member, double value, int32_t *node);

/* Puts a text into the pool. */
int32_t sxl_knobs_keep(struct sxl_knobs *knobs, const char *text, int32_t *offset);

/* These two need sxl_knobs_own(). No terms means no expression. */
void sxl_graph_define(struct sxl_graph *graph, int32_t node, const struct sxl_term *terms,
                      int64_t count);
void sxl_graph_tabulate(struct sxl_graph *graph, int32_t node, const double *x, const double *y,
                        int64_t count);

static inline const char *sxl_graph_text(const struct sxl_graph *graph, int32_t offset) {
  return graph->text + offset;
}

static inline bool sxl_has_expression(const struct sxl_knob_node *node) {
  return node->term_count > 0 || node->is_opaque;
}

static inline bool sxl_is_of_element(const struct sxl_knob_node *node) {
  return node->kind >= NODE_NUMBER && !node->is_removed;
}

/* The first of the nodes that have a name, removed ones too. `graph` may be NULL. */
int32_t sxl_graph_namesake(const struct sxl_graph *graph, const char *name);

int32_t sxl_graph_find(const struct sxl_graph *graph, enum sxl_knob_node_kind kind,
                       const char *name, const char *member);

/* The next node whose expression reads another, or SXL_NO_NODE. `cursor` starts at the other's
 * first_reader. */
int32_t sxl_graph_next_reader(const struct sxl_graph *graph, int32_t *cursor);

/* The node of the time, if an expression reads it; or else SXL_NO_NODE. */
int32_t sxl_graph_time(const struct sxl_graph *graph);

/* A function is linear between its knots, and constant beyond them. */
double sxl_graph_interpolate(const struct sxl_graph *graph, int32_t function, double x,
                             double *slope);

#endif
