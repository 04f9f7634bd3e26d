/* Moves particles between a batch and memory: their fields, records and the log of losses. */
#ifndef SXL_KERNELS_STATE_STORAGE_H
#define SXL_KERNELS_STATE_STORAGE_H

#include "kernels/state/adjacent.h"
#include "kernels/state/particle.h"
#include "kernels/state/sampling.h"

/* A type cannot stand in parentheses. NOLINTBEGIN(bugprone-macro-parentheses) */
#define INTEGER_MEMBER(NAME, name) GLOBAL int64_t *name;
#define BUFFER_MEMBER(NAME, name, type, use, counter) GLOBAL type *name;
/* NOLINTEND(bugprone-macro-parentheses) */

/* The arrays of a launch. */
struct memory {
  GLOBAL double *reals[SXL_REAL_FIELDS];
  SXL_INTEGER_FIELD_LIST(INTEGER_MEMBER)
  SXL_LAUNCH_BUFFERS(BUFFER_MEMBER)
#ifndef __OPENCL_VERSION__
  const struct sxl_user_function *functions;
#endif
};

/* The particle in each lane, or SXL_NONE in an idle one. */
struct lane_map {
  int32_t index[SXL_WAYS][SXL_LANES];
  int alive;
};

#if SXL_MOVES_VECTORS
/* Does the work of load_batch() for one way, whose entries are_adjacent(). */
INLINE void load_adjacent(struct batch *batch, struct lane_map *lane_map,
                          const struct memory *memory, int w, const int32_t *entries,
                          int64_t seed) {
  const int32_t index = entries[0];
  __builtin_memcpy(lane_map->index[w], entries, sizeof lane_map->index[w]);
  lane_map->alive += SXL_LANES;
  struct particle *p = &batch->particles[w];
  UNROLLED for (int field = 0; field < SXL_COORDINATES; ++field) {
    p->now[field] = load_vector(memory->reals[field] + index);
  }
  p->mass_ratio = load_vector(memory->reals[FIELD_MASS_RATIO] + index);
  p->charge_ratio = load_vector(memory->reals[FIELD_CHARGE_RATIO] + index);
  p->chi = p->charge_ratio / p->mass_ratio;
  derive_reference(p, kinematic_mass(batch));
  batch->loss_codes[w] = SPLAT((double)INFINITY);
  const real lineage = memory->lineage ? load_vector(memory->lineage + index) : SPLAT(0.0);
  batch->random_key[w] =
      random_key_of(seed, to_bits(load_vector(memory->particle_id + index)), to_bits(lineage));
}

/* Does the work of store_survivors() for one way, whose particles are consecutive from `index`. */
INLINE void store_adjacent(const struct particle *p, const struct memory *memory, int32_t index,
                           int64_t turn, int64_t element) {
  UNROLLED for (int field = 0; field < SXL_COORDINATES; ++field) {
    const real value = p->now[field];
    store_vector(memory->reals[field] + index,
                 CHOOSE(EQUAL(value, value), value, canonical((double)NAN)));
  }
  store_vector(memory->at_turn + index, from_bits(spread_bits(turn)));
  store_vector(memory->at_element + index, from_bits(spread_bits(element)));
}
#endif

/* Fills the batch from the entries first + way * stride + lane of the index list, up to `end`. A
 * replay starts with the provisional loss code, which holds unless an earlier test fails. */
OUTLINE void load_batch(struct batch *batch, struct lane_map *lane_map, const struct memory *memory,
                        int64_t first, int64_t stride, int64_t end,
                        const struct sxl_settings *settings) {
  const int replay = settings->replay;
  lane_map->alive = 0;
  for (int w = 0; w < SXL_WAYS; ++w) {
#if SXL_MOVES_VECTORS
    const int64_t start = first + w * stride;
    if (!replay && start + SXL_LANES <= end && are_adjacent(memory->order + start, memory->state)) {
      load_adjacent(batch, lane_map, memory, w, memory->order + start, settings->seed);
      continue;
    }
#endif
    union lanes fields[FIELD_WEIGHT];
    union lanes loss_code;
    union bit_lanes id;
    union bit_lanes lineage;
    for (int lane = 0; lane < SXL_LANES; ++lane) {
      const int64_t entry = first + w * stride + lane;
      int32_t index = entry < end ? memory->order[entry] : SXL_NONE;
      if (index != SXL_NONE && !replay && memory->state[index] <= 0) {
        index = SXL_NONE;
      }
      lane_map->index[w][lane] = index;
      id.lane[lane] = index == SXL_NONE ? 0 : memory->particle_id[index];
      lineage.lane[lane] = index == SXL_NONE || !memory->lineage ? 0 : memory->lineage[index];
      loss_code.lane[lane] = index == SXL_NONE ? (double)NAN : (double)INFINITY;
      if (index != SXL_NONE && replay && !settings->emitting) {
        loss_code.lane[lane] =
            (double)(memory->at_element[index] * SXL_CAUSES - memory->state[index]);
      }
      lane_map->alive += index != SXL_NONE;
    }
    /* The fields are loaded one at a time: all are aligned to pages, so they compete for one set of
     * the cache. */
    for (int field = 0; field < FIELD_WEIGHT; ++field) {
      for (int lane = 0; lane < SXL_LANES; ++lane) {
        const int32_t index = lane_map->index[w][lane];
        fields[field].lane[lane] = index == SXL_NONE ? (double)NAN : memory->reals[field][index];
      }
    }
    struct particle *p = &batch->particles[w];
    for (int field = 0; field < SXL_COORDINATES; ++field) {
      p->now[field] = fields[field].all;
    }
    p->mass_ratio = fields[FIELD_MASS_RATIO].all;
    p->charge_ratio = fields[FIELD_CHARGE_RATIO].all;
    p->chi = p->charge_ratio / p->mass_ratio;
    derive_reference(p, kinematic_mass(batch));
    batch->loss_codes[w] = loss_code.all;
    batch->random_key[w] = random_key_of(settings->seed, id.all, lineage.all);
  }
}

INLINE void store_lane(const struct memory *memory, int32_t index, const real *coordinates,
                       int lane, int64_t turn, int64_t element) {
  for (int field = 0; field < SXL_COORDINATES; ++field) {
    union lanes value;
    value.all = VALUE_OF(coordinates[field]);
    memory->reals[field][index] = canonical(value.lane[lane]);
  }
  memory->at_turn[index] = turn;
  memory->at_element[index] = element;
}

OUTLINE void store_survivors(const struct batch *batch, const struct lane_map *lane_map,
                             const struct memory *memory, int64_t turn, int64_t element) {
  for (int w = 0; w < SXL_WAYS; ++w) {
    const int32_t *indices = lane_map->index[w];
#if SXL_MOVES_VECTORS
    if (!batch->emitting && indices[0] != SXL_NONE && are_consecutive(indices)) {
      store_adjacent(&batch->particles[w], memory, indices[0], turn, element);
      continue;
    }
#endif
    /* The fields are stored one at a time, for the reason that load_batch() gives. */
    for (int field = 0; field < SXL_COORDINATES; ++field) {
      union lanes value;
      value.all = VALUE_OF(batch->particles[w].now[field]);
      for (int lane = 0; lane < SXL_LANES; ++lane) {
        if (indices[lane] != SXL_NONE) {
          memory->reals[field][indices[lane]] = canonical(value.lane[lane]);
        }
      }
    }
    for (int lane = 0; lane < SXL_LANES; ++lane) {
      if (indices[lane] != SXL_NONE) {
        memory->at_turn[indices[lane]] = turn;
        memory->at_element[indices[lane]] = element;
        if (batch->emitting) {
          memory->state[indices[lane]] = 1;
        }
      }
    }
  }
}

/* Stores and logs the particles of one way whose loss codes lie below `due`, and idles their lanes.
 * `unsound` is NaN where a coordinate is not finite. `replay_from` is as in struct sxl_loss. */
OUTLINE void store_losses(struct batch *batch, struct lane_map *lane_map,
                          const struct memory *memory, int w, real unsound, double due,
                          int64_t turn, int32_t replay_from, int log) {
  struct particle *p = &batch->particles[w];
  union lanes loss_codes;
  union lanes soundness;
  loss_codes.all = VALUE_OF(batch->loss_codes[w]);
  soundness.all = VALUE_OF(unsound);
  for (int lane = 0; lane < SXL_LANES; ++lane) {
    if (!(loss_codes.lane[lane] < due)) {
      continue;
    }
    const int32_t index = lane_map->index[w][lane];
    const int64_t loss_code = (int64_t)loss_codes.lane[lane];
    /* An emitter's segment is the element alone, so a suspended particle needs no replay. */
    const int suspended = loss_code % SXL_CAUSES == CAUSE_EMITTING;
    const int final = replay_from == SXL_NONE && !suspended;
    const int sound = soundness.lane[lane] == 0.0;
    /* A choice between the two addresses would keep a GPU's batch out of its registers. */
    real stored[SXL_COORDINATES];
    UNROLLED for (int field = 0; field < SXL_COORDINATES; ++field) {
      const real now = p->now[field];
      const real origin = p->origin[field];
      stored[field] = final && sound ? now : origin;
    }
    store_lane(memory, index, stored, lane, turn, loss_code / SXL_CAUSES);
    memory->state[index] = final && !sound ? -CAUSE_UNPHYSICAL : -(loss_code % SXL_CAUSES);
    if (log) {
      GLOBAL struct sxl_loss *entry =
          &memory->losses[fetch_and_increment(&memory->counts[COUNT_LOSSES])];
      entry->turn = turn;
      entry->replay_from = suspended ? SXL_NONE : replay_from;
      entry->index = index;
    }
    lane_map->index[w][lane] = SXL_NONE;
    --lane_map->alive;
  }
  const mask lost = LESS(loss_codes.all, due);
  batch->loss_codes[w] = CHOOSE(lost, (double)NAN, loss_codes.all);
  for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    p->now[field] = CHOOSE(lost, (double)NAN, p->now[field]);
  }
}

/* Writes the live particles to one row of a sampler's record. */
OUTLINE void store_sample(const struct batch *batch, const struct lane_map *lane_map,
                          const struct memory *memory, GLOBAL double *records,
                          const struct sxl_sampler *sampler, int64_t row) {
  const int64_t plane = sampler->rows * sampler->columns;
  for (int w = 0; w < SXL_WAYS; ++w) {
    for (int lane = 0; lane < SXL_LANES; ++lane) {
      int64_t column = lane_map->index[w][lane];
      if (column == SXL_NONE) {
        continue;
      }
      if (sampler->first_id != SXL_NONE) {
        const int64_t id = memory->particle_id[column];
        if (!is_in_subset(id, sampler->first_id, sampler->columns)) {
          continue;
        }
        column = id - sampler->first_id;
      }
      GLOBAL double *sample = records + sampler->offset + row * sampler->columns + column;
      for (int field = 0; field < SXL_COORDINATES; ++field) {
        union lanes value;
        value.all = VALUE_OF(batch->particles[w].now[field]);
        sample[field * plane] = canonical(value.lane[lane]);
      }
      sample[SXL_COORDINATES * plane] = batch->turn;
    }
  }
}

#endif
