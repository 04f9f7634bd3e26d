/* Knobs: variables, and the expressions by which they and the elements' numbers follow each other.
 *
 * A parameter is a knob, "kqf", or a number of an element: "qf.k1", "qf->k1" or "mq.knl[1]". The
 * functions here need the line's lock, or a line that no other thread has, and the default
 * floating-point modes. One that fails changes nothing. */
#ifndef SXL_LATTICE_KNOBS_H
#define SXL_LATTICE_KNOBS_H

#include "lattice/backup.h"
#include "lattice/knob_names.h"

/* Gives parameters numbers in place of any expressions, and evaluates all that follows. */
int32_t sxl_knobs_set(sxl_elements *line, int64_t count, const int32_t *nodes,
                      const double *values);

int32_t sxl_knobs_set_expression(sxl_elements *line, int32_t node, const char *expression);

/* As sxl_knobs_set_expression(), but makes a knob if `name` is no parameter yet. */
int32_t sxl_knobs_define(sxl_elements *line, const char *name, const char *expression,
                         int32_t *node);

/* Fails for a knob that an expression reads. */
int32_t sxl_knobs_remove(sxl_elements *line, int32_t node);

/* Defines a piecewise-linear function, or gives one that exists new knots. */
int32_t sxl_knobs_define_function(sxl_elements *line, const char *name, int64_t count,
                                  const double *x, const double *y);

/* Adds a function that the line lacks, whatever its name. */
int32_t sxl_knobs_add_function(sxl_elements *line, const char *name, int64_t count, const double *x,
                               const double *y);

/* Adds `+ factor * knob` to a parameter's expression, or to its number. */
int32_t sxl_knobs_add_term(sxl_elements *line, int32_t node, double factor, int32_t knob);

/* Gives a new copy of an element the expressions of its original. */
int32_t sxl_knobs_copy_element(sxl_elements *line, const struct sxl_element *original,
                               struct sxl_element *copy);

/* Sets each to[i] to factors[i] times what from[i] was, plus offsets[i] unless that is NULL, all at
 * once. Expressions move with their numbers, and those that read one keep their value. `to` must be
 * a permutation of `from`, and no factor may be 0. */
int32_t sxl_knobs_transform(sxl_elements *line, int64_t count, const struct sxl_address *from,
                            const struct sxl_address *to, const double *factors,
                            const double *offsets);

/* To be called after the library has set attributes of a user's line by sxl_element_set_number()
 * and its like. Those that changed lose their expressions, and what reads them follows. */
int32_t sxl_knobs_reconcile(sxl_elements *line);

/* ---- Saving and restoring ---- */

/* All knobs and expressions, and the elements that some parameters reach. It starts zeroed. */
struct sxl_knob_state {
  struct sxl_knobs knobs;
  struct sxl_backups elements;
};

/* `state` is to be freed even after a failure. */
int32_t sxl_knobs_save(sxl_elements *line, int64_t count, const int32_t *nodes,
                       struct sxl_knob_state *state);

/* Undoes every change of those parameters, and empties `state`. Nodes found since are void. */
void sxl_knobs_restore(sxl_elements *line, struct sxl_knob_state *state);

void sxl_knob_state_free(struct sxl_knob_state *state);

/* ---- What parameters reach ---- */

struct sxl_reached {
  int32_t node;
  struct sxl_address address; /* Its element is NULL for a knob. */
  double value;

  /* The expression in postfix form, or none for one of the parameters themselves. A term that
   * loads a node which is not in the list stands for the constant sxl_knobs_get(line, node). */
  const struct sxl_term *terms;
  int64_t term_count;

  double derivative; /* By the parameter, after sxl_knobs_differentiate(). */
};

/* It starts zeroed, and holds until the line's knobs change. The caller frees `items`. */
struct sxl_reach {
  struct sxl_reached *items;
  int64_t count;
};

/* Lists the parameters and all that follows from them, in an order of evaluation. */
int32_t sxl_knobs_reach(sxl_elements *line, int64_t count, const int32_t *nodes,
                        struct sxl_reach *reach);

/* As sxl_knobs_reach(), with the exact derivatives by nodes[which], the others being held. */
int32_t sxl_knobs_differentiate(sxl_elements *line, int64_t count, const int32_t *nodes,
                                int64_t which, struct sxl_reach *reach);

#endif
