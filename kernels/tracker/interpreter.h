/* Runs the ops of one run. */
#ifndef SXL_KERNELS_TRACKER_INTERPRETER_H
#define SXL_KERNELS_TRACKER_INTERPRETER_H

#include "kernels/maps/apertures.h"
#include "kernels/maps/at_bodies.h"
#include "kernels/maps/at_detuning.h"
#include "kernels/maps/at_fringes.h"
#include "kernels/maps/at_radiation.h"
#include "kernels/maps/at_waves.h"
#include "kernels/maps/beam_beam.h"
#include "kernels/maps/curved_field.h"
#include "kernels/maps/decay.h"
#include "kernels/maps/energy.h"
#include "kernels/maps/exciters.h"
#include "kernels/maps/field_map.h"
#include "kernels/maps/foil.h"
#include "kernels/maps/frames.h"
#include "kernels/maps/fringes.h"
#include "kernels/maps/kick_map.h"
#include "kernels/maps/lenses.h"
#include "kernels/maps/rf.h"
#include "kernels/maps/separator.h"
#include "kernels/maps/slices.h"
#include "kernels/maps/slopes.h"
#include "kernels/maps/space_charge.h"
#include "kernels/maps/straight_fringes.h"
#include "kernels/maps/synchrotron.h"
#include "kernels/maps/thick.h"
#include "kernels/maps/thin.h"
#include "kernels/maps/thin_solenoid.h"
#include "kernels/maps/transfer.h"
#include "kernels/maps/user.h"
#include "kernels/maps/varying_fields.h"
#include "kernels/maps/wiggler.h"

/* A GPU back end defines this for the kinds that its line uses, and the rest compile away. */
#ifndef IS_USED
#define IS_USED(kind) 1
#endif

#define LOOP_CASE(kind, call) \
  case OP_##kind: \
    if (!IS_USED(OP_##kind)) { \
      break; \
    } \
    (call); \
    continue;
#define COUNTED_CASE(kind, map) LOOP_CASE(kind, map(rays, op, 0))
#define LIGHT_CASE(kind, map) LOOP_CASE(kind, map(rays, loss_codes, op))
#define BEAM_CASE(kind, map) LOOP_CASE(kind, map(rays, batch, op))

/* Rays are copied so that the compiler keeps them in registers. */
INLINE void copy_rays(struct ray *to, const struct ray *from) {
  EACH_WAY (w) {
    to[w] = from[w];
  }
}

/* A GPU has registers to spare and compiles only the kinds in use, so there long ops join the light
 * loop. On a CPU they would degrade the loop's register allocation, so each is a function of its
 * own. */
#if SXL_STAGED
#define LOOP_CASES \
  SXL_COUNTED_OPS(COUNTED_CASE) \
  SXL_LIGHT_OPS(LIGHT_CASE) SXL_THICK_OPS(LIGHT_CASE) SXL_BEAM_OPS(BEAM_CASE)
#define CALLED_OPS(X) SXL_CANONICAL_OPS(X)
#else
#define LOOP_CASES SXL_COUNTED_OPS(COUNTED_CASE) SXL_LIGHT_OPS(LIGHT_CASE)
#define CALLED_OPS(X) SXL_CANONICAL_OPS(X) SXL_THICK_OPS(X) SXL_BEAM_OPS(X)

#define DEFINE_THICK(kind, map) \
  OUTLINE void call_##map(struct batch *batch, op_pointer op) { \
    struct ray rays[SXL_WAYS]; \
    copy_rays(rays, batch->rays); \
    map(rays, batch->loss_codes, op); \
    copy_rays(batch->rays, rays); \
  }
SXL_THICK_OPS(DEFINE_THICK)

#define DEFINE_BEAM(kind, map) \
  OUTLINE void call_##map(struct batch *batch, op_pointer op) { \
    map(batch->rays, batch, op); \
  }
SXL_BEAM_OPS(DEFINE_BEAM)
#endif

/* Whatever a map does to a frozen coordinate is undone. */
#define DEFINE_CANONICAL(kind, map) \
  OUTLINE void call_##map(struct batch *batch, op_pointer op) { \
    for (int w = 0; w < SXL_WAYS; ++w) { \
      struct particle *p = &batch->particles[w]; \
      const struct call call = {op + 3, \
                                op->op.count, \
                                batch->mass0, \
                                batch->q0, \
                                batch->turn, \
                                batch->coasting, \
                                &batch->loss_codes[w], \
                                &batch->random_key[w], \
                                batch->tables, \
                                batch, \
                                w}; \
      settle(&batch->rays[w], p, op + 1, batch->frozen); \
      const real zeta = p->now[FIELD_ZETA]; \
      const real delta = p->now[FIELD_DELTA]; \
      map(p, &call); \
      if (batch->frozen) { \
        p->now[FIELD_ZETA] = batch->frozen & FROZEN_ZETA ? zeta : p->now[FIELD_ZETA]; \
        p->now[FIELD_DELTA] = batch->frozen & FROZEN_DELTA ? delta : p->now[FIELD_DELTA]; \
        derive_energy(p); \
      } \
      resume(&batch->rays[w], p); \
    } \
  }
SXL_CANONICAL_OPS(DEFINE_CANONICAL)

#ifdef SXL_SUPERINSTRUCTIONS
#ifndef ASSUME
#if defined(__clang__) || defined(__CUDACC_RTC__)
#define ASSUME(condition) __builtin_assume(condition)
#else
#define ASSUME(condition) ((void)0)
#endif
#endif

/* These run one op of a superinstruction. With a constant count, only straight code is left. */
#define RUN_COUNTED(map, at, known) map(rays, at, known)
#define RUN_LIGHT(map, at, known) map(rays, loss_codes, at)
#define RUN_BEAM(map, at, known) \
  ASSUME((at)->op.count == (known)); \
  map(rays, batch, at)

/* Runs superinstructions up to the first op that starts none, and returns the words that it has
 * passed. lib/compiler/row_source.c writes the definition, which follows this source code. */
INLINE int run_superinstructions(struct ray *rays, real *loss_codes, struct batch *batch,
                                 op_pointer op);
#endif

/* Runs ops in a loop that makes no call. Returns the first op that the loop does not handle. */
LONG_MAP op_pointer run_light_ops(struct batch *batch, op_pointer op) {
  struct ray rays[SXL_WAYS];
  copy_rays(rays, batch->rays);
#if SXL_STAGED && SXL_WAYS == 1
  /* In registers, a small job tests an aperture with no branch. The lowest code wins in any order.
   */
  real loss_codes[SXL_WAYS];
  EACH_WAY (w) {
    loss_codes[w] = (double)INFINITY;
  }
#else
  real *loss_codes = batch->loss_codes;
#endif
  for (;; op += op->op.words) {
#ifdef SXL_SUPERINSTRUCTIONS
    op += run_superinstructions(rays, loss_codes, batch, op);
#endif
    switch (op->op.kind) {
      LOOP_CASES
#ifdef SXL_USER_SOURCE
    case OP_USER_KICK:
      apply_user_kick(rays, batch, op);
      continue;
#endif
    default:
      break;
    }
    break;
  }
  copy_rays(batch->rays, rays);
#if SXL_STAGED && SXL_WAYS == 1
  EACH_WAY (w) {
    batch->loss_codes[w] =
        CHOOSE(LESS(loss_codes[w], batch->loss_codes[w]), loss_codes[w], batch->loss_codes[w]);
  }
#endif
  return op;
}

#define BATCH_CASE(kind, function) \
  case OP_##kind: \
    if (!IS_USED(OP_##kind)) { \
      return; \
    } \
    function(batch, op); \
    op += op->op.words; \
    continue;
#define CALLED_CASE(kind, map) BATCH_CASE(kind, call_##map)

INLINE void run_ops(struct batch *batch, op_pointer op) {
  for (;;) {
    switch (op->op.kind) {
      SXL_BATCH_OPS(BATCH_CASE)
      CALLED_OPS(CALLED_CASE)
    case OP_END:
      return;
    default:
      op = run_light_ops(batch, op);
    }
  }
}

#endif
