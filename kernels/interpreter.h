/* Runs the ops of one run. */
#ifndef SXL_KERNELS_INTERPRETER_H
#define SXL_KERNELS_INTERPRETER_H

#include "apertures.h"
#include "frames.h"
#include "rf.h"
#include "thin.h"

/* An OpenCL build sets one bit for each kind that the lattice uses, and the rest compile away. */
#ifdef SXL_USED_OPS
#define IS_USED(kind) (((SXL_USED_OPS) >> (kind)) & 1)
#else
#define IS_USED(kind) 1
#endif

#define LIGHT_CASE(kind, map) \
  case OP_##kind: \
    if (!IS_USED(OP_##kind)) { \
      break; \
    } \
    op = map(rays, bunch->verdicts, op); \
    continue;

#define HEAVY_CASE(kind, map) \
  case OP_##kind: \
    if (!IS_USED(OP_##kind)) { \
      return; \
    } \
    op = map(bunch, op); \
    continue;

/* Returns the first op that is not light. The rays are copied, and no call is made, so that the
 * compiler keeps them in registers. */
OUTLINE op_pointer run_light_ops(struct bunch *bunch, op_pointer op) {
  struct ray rays[SXL_WAYS];
  EACH_WAY (w) {
    rays[w] = bunch->rays[w];
  }
  for (;;) {
    switch (op->op.kind) {
      SXL_LIGHT_OPS(LIGHT_CASE)
    default:
      break;
    }
    break;
  }
  EACH_WAY (w) {
    bunch->rays[w] = rays[w];
  }
  return op;
}

INLINE void run_ops(struct bunch *bunch, op_pointer op) {
  for (;;) {
    switch (op->op.kind) {
      SXL_HEAVY_OPS(HEAVY_CASE)
    case OP_END:
      return;
    default:
      op = run_light_ops(bunch, op);
    }
  }
}

#endif
