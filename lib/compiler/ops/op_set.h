/* A set of kinds of op, from which a GPU's kernel is built without the others. */
#ifndef SXL_COMPILER_OPS_OP_SET_H
#define SXL_COMPILER_OPS_OP_SET_H

#include "kernels/interface/stream.h"

#include <stdbool.h>

/* Zeroed, it is empty. */
struct sxl_op_set {
  bool has[OP_KINDS];
  bool has_patches; /* Some operands follow the turn. */
};

/* Adds `more` to `set`, and returns whether the set has grown. */
static inline bool sxl_op_set_add(struct sxl_op_set *set, const struct sxl_op_set *more) {
  bool has_grown = more->has_patches && !set->has_patches;
  set->has_patches |= more->has_patches;
  for (int kind = 0; kind < OP_KINDS; ++kind) {
    has_grown |= more->has[kind] && !set->has[kind];
    set->has[kind] |= more->has[kind];
  }
  return has_grown;
}

#endif
