/* The arithmetic of one step, about one point, as a list in which each node uses earlier ones. */
#ifndef SXL_DERIVATIVES_TAPE_H
#define SXL_DERIVATIVES_TAPE_H

#include "kernels/interface/fields.h"

#include <stdbool.h>

enum sxl_node_kind {
  NODE_INPUT,
  NODE_CONSTANT,
  NODE_SUM,      /* factors[0] a + factors[1] b, where b may be absent */
  NODE_PRODUCT,  /* a b + c, where c may be absent */
  NODE_QUOTIENT, /* a / b */
  /* The others are functions of a, which sxl_expand_function() expands. */
  NODE_ROOT,
  NODE_EXP,
  NODE_LOG,
  NODE_SIN,
  NODE_COS,
  NODE_ATAN,
  NODE_ATAN_RATIO, /* atan(t) / t, of t^2 */
  NODE_STUMPFF_0,  /* Of kernels/math/oscillator.h. */
  NODE_STUMPFF_1,
  NODE_STUMPFF_2,
  NODE_STUMPFF_3
};

/* A node's series has `value` for its constant term, whatever its arguments give. So a constant
 * that is only added needs no node, and of all arguments only a numerator can be a constant. */
struct sxl_node {
  double value;
  double factors[2]; /* Of a sum. */
  int32_t kind;
  int32_t arguments[3]; /* The nodes a, b and c, or SXL_NONE. */
  int32_t last_use;     /* The last node that reads it; `count` for an output; or SXL_NONE. */
  int32_t uses;         /* How often it is an argument or an output. */
};

/* A tape starts zeroed, and may be recorded again and again. Its first nodes are its inputs: the
 * six coordinates at the entrance, and then any attributes. Only inputs and constants can be
 * unused. */
struct sxl_step_tape {
  struct sxl_node *nodes;
  int64_t count, capacity;
  int32_t inputs;
  int32_t outputs[SXL_PHASE_SPACE]; /* They may be inputs or constants, and need not differ. */
  int32_t status;
  /* The place of a user's element, or SXL_NONE. Its map is a polynomial of the degree
   * SXL_DIFFERENCED_ORDER, from differences. */
  int64_t differenced;
};

enum { SXL_DIFFERENCED_ORDER = 3 };

void sxl_step_tape_free(struct sxl_step_tape *tape);

/* Makes room for a node. After a failure it sets the status, and gives false. */
bool sxl_grow_tape(struct sxl_step_tape *tape);

#define SXL_TAPE_INLINE static inline __attribute__((always_inline))

/* Each returns the new node. After a failure it adds nothing. */
SXL_TAPE_INLINE int32_t sxl_add_node(struct sxl_step_tape *tape, enum sxl_node_kind kind,
                                     double value, int32_t a, int32_t b, int32_t c) {
  if (tape->count == tape->capacity && !sxl_grow_tape(tape)) {
    return 0;
  }
  const struct sxl_node node = {value, {1.0, 1.0}, (int32_t)kind, {a, b, c}, SXL_NONE, 0};
  tape->nodes[tape->count] = node;
  return (int32_t)tape->count++;
}

SXL_TAPE_INLINE int32_t sxl_add_leaf(struct sxl_step_tape *tape, enum sxl_node_kind kind,
                                     double value) {
  return sxl_add_node(tape, kind, value, SXL_NONE, SXL_NONE, SXL_NONE);
}

/* Replaces a node that is a multiple of another by that other, which often leaves it unused. */
SXL_TAPE_INLINE void sxl_merge_factor(const struct sxl_step_tape *tape, double *factor,
                                      int32_t *index) {
  if (*index != SXL_NONE && tape->nodes[*index].kind == NODE_SUM &&
      tape->nodes[*index].arguments[1] == SXL_NONE) {
    *factor *= tape->nodes[*index].factors[0];
    *index = tape->nodes[*index].arguments[0];
  }
}

SXL_TAPE_INLINE int32_t sxl_add_sum(struct sxl_step_tape *tape, double value, double alpha,
                                    int32_t a, double beta, int32_t b) {
  if (tape->count == tape->capacity && !sxl_grow_tape(tape)) {
    return 0;
  }
  sxl_merge_factor(tape, &alpha, &a);
  sxl_merge_factor(tape, &beta, &b);
  const struct sxl_node node = {value, {alpha, beta}, NODE_SUM, {a, b, SXL_NONE}, SXL_NONE, 0};
  tape->nodes[tape->count] = node;
  return (int32_t)tape->count++;
}

/* Turns the nodes that no output needs into constants, and finds the uses of the others. */
void sxl_prune_tape(struct sxl_step_tape *tape);

/* Gives the Taylor coefficients of a kind of function about a point, from the constant one up to
 * that of the power `order`. */
void sxl_expand_function(enum sxl_node_kind kind, double at, int order, double *coefficients);

#endif
