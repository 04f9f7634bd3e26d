/* What follows from some nodes of a line's graph, in an order in which it can be evaluated. */
#ifndef SXL_LATTICE_KNOB_ORDER_H
#define SXL_LATTICE_KNOB_ORDER_H

#include "lattice/knob_names.h"

enum sxl_step_kind {
  STEP_GIVEN,     /* One of the nodes that the search started from. */
  STEP_EVALUATED, /* Its expression reads an earlier step. */
  STEP_READ       /* Its element works it out from an earlier step, as it does an alias. */
};

struct sxl_knob_step {
  int32_t node;
  enum sxl_step_kind kind;
  struct sxl_address address; /* As sxl_node_address() gives it. */
};

/* It starts zeroed, and its owner frees `steps`. */
struct sxl_order {
  struct sxl_knob_step *steps;
  int64_t count, capacity;
};

/* The given nodes come first, in their order, and their own expressions do not count. It fails if
 * the search meets a circle, or something of a file that we cannot follow. */
int32_t sxl_find_order(sxl_elements *line, int64_t count, const int32_t *nodes,
                       struct sxl_order *order);

#endif
