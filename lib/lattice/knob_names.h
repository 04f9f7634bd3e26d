/* The names of parameters, and their nodes in a line's graph. */
#ifndef SXL_LATTICE_KNOB_NAMES_H
#define SXL_LATTICE_KNOB_NAMES_H

#include "expressions/parser.h"
#include "lattice/addresses.h"

/* Finds a parameter's node, which holds in this line and in copies that are made from now on. An
 * unknown name is SXL_ERROR_NOT_FOUND, with a message that suggests near ones. */
int32_t sxl_knobs_resolve(sxl_elements *line, const char *parameter, int32_t *node);
int32_t sxl_knobs_resolve_address(sxl_elements *line, struct sxl_address address, int32_t *node);

/* As sxl_knobs_resolve(), but gives SXL_NO_NODE for a name that is free for a new knob. */
int32_t sxl_knobs_look_up(sxl_elements *line, const char *parameter, int32_t *node);

/* A copy of a name, in lower case if the line's names have no case; or NULL. */
char *sxl_knob_name_for(const sxl_elements *line, const char *typed);

/* The node of a number, or SXL_NO_NODE if it has none yet. */
int32_t sxl_node_at(const sxl_elements *line, struct sxl_address address);

/* Its element is NULL unless the node is a number that the line's element still has. */
struct sxl_address sxl_node_address(const sxl_elements *line, int32_t node);

double sxl_knobs_get(const sxl_elements *line, int32_t node);

/* Whether a node has an expression, and the library has not given its number another value. */
bool sxl_node_follows(const sxl_elements *line, int32_t node);

bool sxl_knobs_has_expression(const sxl_elements *line, struct sxl_address address);

/* Whether a node is a number whose value is not the one that the graph last saw. */
bool sxl_node_was_changed(const sxl_elements *line, int32_t node);

static inline int32_t sxl_time_node(const sxl_elements *line) {
  return sxl_graph_time(line->knobs.graph);
}

/* Parses what a user has typed. `terms` is to be freed even after a failure. */
int32_t sxl_knobs_parse(sxl_elements *line, const char *expression, struct sxl_terms *terms);

#endif
