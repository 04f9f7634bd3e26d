/* A set of kinds of op, from which a GPU's kernel is built without the others. */
#ifndef SXL_COMPILER_OPS_OP_SET_H
#define SXL_COMPILER_OPS_OP_SET_H

#include "kernels/interface/stream.h"

#include <stdbool.h>

enum { SXL_OP_SET_WORDS = (OP_KINDS + 63) / 64 };

/* Zeroed, it is empty. It has a bit for each kind, since every track call merges such sets. */
struct sxl_op_set {
  uint64_t words[SXL_OP_SET_WORDS];
  bool has_patches; /* Some operands follow the turn. */
};

static inline bool sxl_op_set_has(const struct sxl_op_set *set, int kind) {
  return (set->words[kind / 64] >> kind % 64 & 1) != 0;
}

static inline void sxl_op_set_insert(struct sxl_op_set *set, int kind) {
  set->words[kind / 64] |= UINT64_C(1) << kind % 64;
}

/* Adds `more` to `set`, and returns whether the set has grown. */
static inline bool sxl_op_set_add(struct sxl_op_set *set, const struct sxl_op_set *more) {
  bool has_grown = more->has_patches && !set->has_patches;
  set->has_patches |= more->has_patches;
  for (int i = 0; i < SXL_OP_SET_WORDS; ++i) {
    has_grown |= (more->words[i] & ~set->words[i]) != 0;
    set->words[i] |= more->words[i];
  }
  return has_grown;
}

#endif
