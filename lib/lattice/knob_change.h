/* One change of a line's knobs, with all that follows from it. It is made whole, or not at all. */
#ifndef SXL_LATTICE_KNOB_CHANGE_H
#define SXL_LATTICE_KNOB_CHANGE_H

#include "lattice/backup.h"
#include "lattice/knob_names.h"

struct sxl_knob_change {
  int64_t count;
  const int32_t *nodes;
  const double *values;          /* NULL if the nodes have changed already, or there are terms. */
  const struct sxl_terms *terms; /* The new expression of the only node, or NULL. */
};

/* The nodes lose any expression that they had. */
int32_t sxl_apply_change(sxl_elements *line, struct sxl_knob_change change);

/* Fails if the node is one that must keep its value, and would not. */
int32_t sxl_check_not_fixed(const struct sxl_knob_node *node, double old, double value);

enum { SXL_EVERY_ENTRY = -1 };

/* These two enclose a user's setting of an attribute. The first makes a backup if the element has
 * a part in any expression, and only then is the second needed. That takes the status of the
 * setting, and undoes it after any failure. */
int32_t sxl_begin_edit(sxl_elements *line, struct sxl_element *element, struct sxl_backups *backup);
int32_t sxl_end_edit(sxl_elements *line, struct sxl_address edited, struct sxl_backups *backup,
                     int32_t status);

/* A list of nodes. It starts zeroed, and its owner frees `items`. */
struct sxl_nodes {
  int32_t *items;
  int64_t count, capacity;
};

int32_t sxl_nodes_push(struct sxl_nodes *nodes, int32_t node);

#endif
