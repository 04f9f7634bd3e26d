/* What users' code may call, for one particle. `k` points at the op's operands. */
#ifndef SXL_KERNELS_MAPS_USER_CALLS_H
#define SXL_KERNELS_MAPS_USER_CALLS_H

#include "kernels/state/secondaries.h"

/* The operands of a user's element, which are followed by its parameters. */
enum {
  USER_LOSS_CODE, /* For the cause 0. */
  USER_SOURCE,    /* The case of run_user_source(). */
  USER_FUNCTION,  /* An index into the launch's functions. */
  USER_TABLE,     /* An offset into the launch's tables. */
  USER_TABLE_COUNT,
  USER_SECONDARIES, /* The most that one particle may emit. */
  USER_PARAMETERS
};

INLINE struct parent user_particle(const struct batch *batch, op_pointer k, int way, int lane) {
  const struct parent parent = {batch, way, lane, place_of_loss_code(k[USER_LOSS_CODE].number)};
  return parent;
}

OUTLINE double user_random(struct parent parent, int64_t draw) {
  const struct block block =
      random_block(parent.batch->random_key[parent.way], (int64_t)parent.batch->turn, parent.place,
                   draw & (int64_t)LOW_WORD);
  return lane_of(uniform(block.low), parent.lane);
}

/* Returns how many secondaries the particle has emitted here, including this one. */
OUTLINE double user_emit(struct parent parent, op_pointer k, double emitted,
                         struct secondary child) {
  const struct batch *batch = parent.batch;
  if (batch->lane_map->index[parent.way][parent.lane] == SXL_NONE) {
    return emitted;
  }
  if (emitted >= k[USER_SECONDARIES].number) {
    batch->memory->counts[COUNT_EXCESS] = (int32_t)parent.place + 1;
    return emitted;
  }
  if (batch->emitting) {
    emit_secondary(parent, (int64_t)emitted, &child);
  }
  return emitted + 1.0;
}

INLINE struct secondary user_secondary(double x, double y, double zeta, double px, double py,
                                       double delta, double mass_ratio, double charge_ratio) {
  const struct secondary child = {{x, px, y, py, zeta, delta}, mass_ratio, charge_ratio, 0};
  return child;
}

#ifndef __OPENCL_VERSION__
struct user_context {
  const struct batch *batch;
  op_pointer k;
  const int *lanes; /* way * SXL_LANES + lane of each particle passed; NULL if all are. */
};

INLINE struct parent particle_of_call(const struct sxl_user_call *call, int64_t index) {
  const struct user_context *context = (const struct user_context *)call->context;
  const int flat = context->lanes != NULL ? context->lanes[index] : (int)index;
  return user_particle(context->batch, context->k, flat / SXL_LANES, flat % SXL_LANES);
}

OUTLINE double random_for_function(const struct sxl_user_call *call, int64_t index, int64_t draw) {
  return user_random(particle_of_call(call, index), draw);
}

OUTLINE void emit_for_function(const struct sxl_user_call *call, int64_t index,
                               const double *given) {
  const struct user_context *context = (const struct user_context *)call->context;
  double *const *variables = call->variables;
  variables[USER_EMITTED][index] =
      user_emit(particle_of_call(call, index), context->k, variables[USER_EMITTED][index],
                user_secondary(variables[FIELD_X][index], variables[FIELD_Y][index],
                               variables[FIELD_ZETA][index], given[0], given[1], given[2], given[3],
                               given[4]));
}
#endif

#endif
