/* Users' elements: OpenCL C that is built into the kernel, or on the CPU a C function. */
#ifndef SXL_KERNELS_MAPS_USER_H
#define SXL_KERNELS_MAPS_USER_H

#include "kernels/maps/thin.h"
#include "kernels/maps/user_calls.h"
#include "kernels/math/maths.h"

/* For each variable, the values of all the thread's particles lie together. */
struct user_block {
#ifdef SXL_DERIVATIVES
  struct {
    real all;
  } values[USER_VARIABLES][SXL_WAYS];
#else
  union lanes values[USER_VARIABLES][SXL_WAYS];
#endif
};

#if defined(SXL_DERIVATIVES)
/* Users' code knows only doubles, so lib/derivatives defines this function by differences. */
static void run_user_code(const struct batch *batch, struct user_block *block, op_pointer k,
                          int parameters);
#elif defined(SXL_USER_SOURCE)
#define sxl_math_sin(x) first_lane(sxl_phasor(SPLAT(x)).sin)
#define sxl_math_cos(x) first_lane(sxl_phasor(SPLAT(x)).cos)
#define sxl_math_exp(x) first_lane(sxl_exp(SPLAT(x)))
#define sxl_math_log(x) first_lane(sxl_log(SPLAT(x)))
#define sxl_math_atan2(y, x) first_lane(sxl_atan2(SPLAT(y), SPLAT(x)))

/* lib/compiler/elements/user_source.c writes this function's definition, after this source, for one
 * particle at a time. */
INLINE void run_user_source(int source, double *variables, op_pointer k, GLOBAL const double *table,
                            int table_count, struct parent particle);

INLINE void run_user_code(const struct batch *batch, struct user_block *block, op_pointer k,
                          int parameters) {
  (void)parameters;
  GLOBAL const double *table = batch->tables + (int64_t)k[USER_TABLE].number;
  EACH_WAY (w) {
    UNROLLED for (int lane = 0; lane < SXL_LANES; ++lane) {
      double variables[USER_VARIABLES];
      UNROLLED for (int i = 0; i < USER_VARIABLES; ++i) {
        variables[i] = block->values[i][w].lane[lane];
      }
      run_user_source((int)k[USER_SOURCE].number, variables, k, table,
                      (int)k[USER_TABLE_COUNT].number, user_particle(batch, k, w, lane));
      UNROLLED for (int i = 0; i < USER_VARIABLES; ++i) {
        block->values[i][w].lane[lane] = variables[i];
      }
    }
  }
}
#elif defined(__OPENCL_VERSION__)
#define run_user_code(batch, block, k, parameters) /* The line has no such op. */
#else
/* Passes to the user's function only the lanes that hold a finite particle, moving them to the
 * front if need be. */
INLINE void run_user_code(const struct batch *batch, struct user_block *block, op_pointer k,
                          int parameters) {
  enum { SIZE = SXL_WAYS * SXL_LANES };
  union lanes sums[SXL_WAYS];
  real total = SPLAT(0.0);
  EACH_WAY (w) {
    sums[w].all = block->values[FIELD_X][w].all + block->values[FIELD_PX][w].all +
                  block->values[FIELD_Y][w].all + block->values[FIELD_PY][w].all;
    total = FMA(0.0, sums[w].all, total);
  }
  const mask gaps = opposite(EQUAL(total, 0.0));
  const int has_gaps = ANY_LANE(gaps);
  double packed[USER_VARIABLES][SIZE];
  int finite_lanes[SIZE] = {0};
  int count = has_gaps ? 0 : SIZE;
  for (int i = 0; has_gaps && i < SIZE; ++i) {
    finite_lanes[count] = i;
    count += isfinite(sums[i / SXL_LANES].lane[i % SXL_LANES]) != 0;
  }
  const struct user_context context = {batch, k, has_gaps ? finite_lanes : NULL};
  struct sxl_user_call call;
  call.count = count;
  call.random = random_for_function;
  call.emit = emit_for_function;
  call.context = &context;
  for (int v = 0; v < USER_VARIABLES; ++v) {
    call.variables[v] = has_gaps ? packed[v] : (double *)block->values[v];
    for (int i = 0; has_gaps && i < count; ++i) {
      packed[v][i] =
          block->values[v][finite_lanes[i] / SXL_LANES].lane[finite_lanes[i] % SXL_LANES];
    }
  }

  const struct sxl_user_function *code = &batch->functions[(int64_t)k[USER_FUNCTION].number];
  const double constants[] = {batch->mass0, batch->q0, batch->turn};
  if (count > 0) {
    code->function(code->user, count, call.variables, constants, parameters,
                   &k[USER_PARAMETERS].number, (int64_t)k[USER_TABLE_COUNT].number,
                   batch->tables + (int64_t)k[USER_TABLE].number);
  }
  for (int v = 0; has_gaps && v < USER_VARIABLES; ++v) {
    for (int i = 0; i < count; ++i) {
      block->values[v][finite_lanes[i] / SXL_LANES].lane[finite_lanes[i] % SXL_LANES] =
          packed[v][i];
    }
  }
}
#endif

INLINE void fill_constants(struct user_block *block, int w, const struct particle *p) {
  block->values[FIELD_P0C][w].all = p->now[FIELD_P0C];
  block->values[USER_CHI][w].all = p->chi;
  block->values[USER_BETA0][w].all = p->beta0;
  block->values[USER_STATE][w].all = SPLAT(1.0);
  block->values[USER_MASS_RATIO][w].all = p->mass_ratio;
  block->values[USER_EMITTED][w].all = SPLAT(0.0);
}

/* A state from 0 down to 1 - CAUSE_EMITTING is a loss with that cause; a lower state counts as 1 -
 * CAUSE_EMITTING. */
INLINE void mark_user_loss(real *loss_code, real state, scalar first_loss_code) {
  const mask lost = opposite(LESS(0.0, state));
  if (ANY_LANE(lost)) {
    const real cause =
        CHOOSE(LESS(1.0 - CAUSE_EMITTING, state), nearest(-state), CAUSE_EMITTING - 1.0);
    *loss_code = CHOOSE(lost & LESS(first_loss_code + cause, *loss_code), first_loss_code + cause,
                        *loss_code);
  }
}

/* A drift, and then the user's code, with `count` parameters. Code that has no use for zeta and
 * leaves the energy alone needs no settling, and costs little more than a built-in kick. */
INLINE void apply_user_kick(struct ray *rays, struct batch *batch, op_pointer op) {
  struct user_block block;
  drift(rays, op[1].number);
  EACH_WAY (w) {
    const struct particle *p = &batch->particles[w];
    block.values[FIELD_X][w].all = rays[w].x;
    block.values[FIELD_PX][w].all = rays[w].u * p->momentum;
    block.values[FIELD_Y][w].all = rays[w].y;
    block.values[FIELD_PY][w].all = rays[w].v * p->momentum;
    block.values[FIELD_ZETA][w].all = SPLAT((double)NAN);
    block.values[FIELD_DELTA][w].all = p->now[FIELD_DELTA];
    fill_constants(&block, w, p);
  }
  run_user_code(batch, &block, op + 2, op->op.count);
  EACH_WAY (w) {
    const struct particle *p = &batch->particles[w];
    struct ray *r = &rays[w];
    r->x = block.values[FIELD_X][w].all;
    r->y = block.values[FIELD_Y][w].all;
    r->u = FMA(block.values[FIELD_PX][w].all - r->u * p->momentum, p->inverse_momentum, r->u);
    r->v = FMA(block.values[FIELD_PY][w].all - r->v * p->momentum, p->inverse_momentum, r->v);
    mark_user_loss(&batch->loss_codes[w], block.values[USER_STATE][w].all,
                   op[2 + USER_LOSS_CODE].number);
  }
}

OUTLINE void op_user_kick(struct batch *batch, op_pointer op) {
  apply_user_kick(batch->rays, batch, op);
}

/* The two operands of SETTLE are followed by `count` of those in kernels/maps/user_calls.h. */
OUTLINE void op_user_map(struct batch *batch, op_pointer op) {
  struct user_block block;
  EACH_WAY (w) {
    struct particle *p = &batch->particles[w];
    settle(&batch->rays[w], p, op + 1, batch->frozen);
    UNROLLED for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
      block.values[field][w].all = p->now[field];
    }
    block.values[FIELD_X][w].all += 0.0 * (p->now[FIELD_ZETA] + p->momentum); /* Spreads a NaN. */
    fill_constants(&block, w, p);
  }
  run_user_code(batch, &block, op + 3, op->op.count - USER_PARAMETERS);
  EACH_WAY (w) {
    struct particle *p = &batch->particles[w];
    for (int field = 0; field < FIELD_ZETA; ++field) {
      p->now[field] = block.values[field][w].all;
    }
    if (!(batch->frozen & FROZEN_ZETA)) {
      p->now[FIELD_ZETA] = block.values[FIELD_ZETA][w].all;
    }
    if (!(batch->frozen & FROZEN_DELTA)) {
      p->now[FIELD_DELTA] = block.values[FIELD_DELTA][w].all;
    }
    derive_energy(p);
    resume(&batch->rays[w], p);
    /* A particle that emits is suspended first, even if the user's code also loses it. */
    const scalar first_loss_code = op[3 + USER_LOSS_CODE].number;
    const mask suspended =
        LESS(batch->emitting ? (double)INFINITY : 0.0, block.values[USER_EMITTED][w].all);
    mark_lost(&batch->loss_codes[w], suspended, first_loss_code + CAUSE_EMITTING);
    mark_user_loss(&batch->loss_codes[w], CHOOSE(suspended, 1.0, block.values[USER_STATE][w].all),
                   first_loss_code);
  }
}

#endif
