/* One step of a block of particles, each with a tangent vector. Each takes a lane. */
#ifndef SXL_DERIVATIVES_TANGENT_STEP_HPP
#define SXL_DERIVATIVES_TANGENT_STEP_HPP

#include "derivatives/steps.hpp"

#if defined(SXL_VARIED_OPERANDS) && SXL_LANES == 1
#define TANGENT_STEP sxl_portable_varied_step
#elif defined(SXL_VARIED_OPERANDS)
#define TANGENT_STEP sxl_vector_varied_step
#elif defined(SXL_AVX512)
#define TANGENT_STEP sxl_avx512_tangent_step
#elif SXL_LANES == 1
#define TANGENT_STEP sxl_portable_tangent_step
#else
#define TANGENT_STEP sxl_vector_tangent_step
#endif

enum { BATCH_SIZE = SXL_LANES * SXL_WAYS };
static_assert(SXL_TANGENT_LANES % BATCH_SIZE == 0, "a block must hold whole batches");

template <class Lanes, class Item> OPERATOR Lanes load_lanes(const Item *items) {
  Lanes all;
  __builtin_memcpy(&all, items, sizeof all);
  return all;
}

OPERATOR void store_lanes(double *items, plain::real all) {
  __builtin_memcpy(items, &all, sizeof all);
}

OPERATOR void load_way(struct batch *batch, int w, const struct sxl_tangent_block *block,
                       int first) {
  struct particle *p = &batch->particles[w];
  UNROLLED for (int field = 0; field < SXL_COORDINATES; ++field) {
    p->now[field].value[0] = load_lanes<plain::real>(&block->values[field][first]);
    p->now[field].slope[0] = load_lanes<plain::real>(&block->slopes[field][first]);
  }
  p->mass_ratio = load_lanes<plain::real>(&block->mass_ratio[first]);
  p->charge_ratio = load_lanes<plain::real>(&block->charge_ratio[first]);
  p->chi = value_of(p->charge_ratio) / value_of(p->mass_ratio);
  batch->random_key[w] = {load_lanes<real_bits>(&block->random_key[0][first]),
                          load_lanes<real_bits>(&block->random_key[1][first])};
  batch->loss_codes[w] = (double)INFINITY;
  derive_reference(p, kinematic_mass(batch));
  resume(&batch->rays[w], p);
}

OPERATOR void store_way(const struct batch *batch, int w, struct sxl_tangent_block *block,
                        int first) {
  const struct particle *p = &batch->particles[w];
  UNROLLED for (int field = 0; field < SXL_COORDINATES; ++field) {
    store_lanes(&block->values[field][first], p->now[field].value[0]);
    store_lanes(&block->slopes[field][first], p->now[field].slope[0]);
  }
  store_lanes(&block->loss_codes[first], value_of(batch->loss_codes[w]));
}

#ifdef SXL_VARIED_OPERANDS
/* An operand that varies is not 0 as an integer either. */
OPERATOR op_pointer prepare_run(const union sxl_word *run, int64_t offset, const double *slopes,
                                OP_WORD *room) {
  for (int i = 0; i < run->run.words; ++i) {
    const double slope = slopes[offset + i];
    room[i] = {run[i].number, slope == 0.0 ? run[i].integer : 1, run[i].op};
    room[i].number.slope[0] = plain::splat(slope);
  }
  return room;
}
#else
OPERATOR op_pointer prepare_run(const union sxl_word *run, int64_t, const double *turn_values,
                                OP_WORD *room) {
  if (run->run.patches == 0) {
    return run;
  }
  __builtin_memcpy(room, run, (size_t)run->run.words * sizeof *run);
  const union sxl_word *patch = run + run->run.words;
  for (int i = 0; i < run->run.patches; ++i, patch += SXL_PATCH_WORDS) {
    room[patch->patch.word].number = patch[1].number * turn_values[patch->patch.turn_value];
  }
  return room;
}
#endif

void TANGENT_STEP(const struct sxl_conditions *conditions, const union sxl_word *run,
                  const double *numbers, struct sxl_tangent_block *block) {
  struct batch batches[SXL_TANGENT_LANES / BATCH_SIZE];
  const int count = (block->count + BATCH_SIZE - 1) / BATCH_SIZE;
  for (int i = 0; i < count; ++i) {
    apply_conditions(&batches[i], conditions);
    EACH_WAY (w) {
      load_way(&batches[i], w, block, i * BATCH_SIZE + w * SXL_LANES);
    }
  }
  OP_WORD room[SXL_RUN_WORDS];
  for (const union sxl_word *next = run; next != nullptr; next = sxl_next_run(next)) {
    const op_pointer ops = prepare_run(next, next - run, numbers, room) + 1;
    for (int i = 0; i < count; ++i) {
      run_ops(&batches[i], ops);
    }
  }
  for (int i = 0; i < count; ++i) {
    EACH_WAY (w) {
      store_way(&batches[i], w, block, i * BATCH_SIZE + w * SXL_LANES);
    }
  }
}

#endif
