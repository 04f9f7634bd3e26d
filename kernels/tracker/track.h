/* Takes one thread's particles from their group's start to its stop, step by step. */
#ifndef SXL_KERNELS_TRACKER_TRACK_H
#define SXL_KERNELS_TRACKER_TRACK_H

#include "kernels/state/sampling.h"
#include "kernels/state/storage.h"
#include "kernels/tracker/interpreter.h"
#include "kernels/tracker/recheck.h"

/* A thread's place in the launch. */
struct thread {
  int32_t team, index, team_size;
  STREAM union sxl_word *stage; /* Memory for one run, shared by the team. */
};

INLINE GLOBAL const struct sxl_group *find_group(GLOBAL const struct sxl_group *groups, int count,
                                                 int team) {
  while (count > 1) {
    const int half_count = count / 2;
    if (groups[half_count].first_team <= team) {
      groups += half_count;
      count -= half_count;
    } else {
      count = half_count;
    }
  }
  return groups;
}

INLINE void wait_for_team(void) {
#if SXL_STAGED
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

#ifdef __OPENCL_VERSION__
/* Each thread starts several loads before it waits for any, to hide their latency. */
INLINE void copy_run(GLOBAL const union sxl_word *run, int words, const struct thread *thread) {
  enum { AT_ONCE = 8 };
  ROLLED for (int first = thread->index; first < words; first += AT_ONCE * SXL_THREADS) {
    int64_t fetched[AT_ONCE];
    UNROLLED for (int i = 0; i < AT_ONCE; ++i) {
      const int word = first + i * SXL_THREADS;
      fetched[i] = word < words ? run[word].integer : 0;
    }
    UNROLLED for (int i = 0; i < AT_ONCE; ++i) {
      const int word = first + i * SXL_THREADS;
      if (word < words) {
        thread->stage[word].integer = fetched[i];
      }
    }
  }
}
#endif

/* A GPU waits hundreds of cycles for each op that it reads from global memory, so the team fetches
 * a whole run at once. A CPU copies a run only to patch it. Every thread must call this function,
 * even if it has no live particle. */
INLINE op_pointer stage_run(GLOBAL const union sxl_word *run, int words, int patches,
                            GLOBAL const double *turn_values, const struct thread *thread) {
#if !SXL_STAGED && !SXL_PATCHED
  return run;
#else
#ifdef __OPENCL_VERSION__
  wait_for_team();
  copy_run(run, words, thread);
  wait_for_team();
#else
  if (patches == 0) {
    return run;
  }
  __builtin_memcpy(thread->stage, run, (unsigned)words * sizeof *run);
#endif
#if SXL_PATCHED
  for (int i = thread->index; i < patches; i += thread->team_size) {
    GLOBAL const union sxl_word *patch = &run[words + i * SXL_PATCH_WORDS];
    thread->stage[patch->patch.word].number =
        patch[1].number * turn_values[patch->patch.turn_value];
  }
  wait_for_team();
#endif
  return thread->stage;
#endif
}

/* Whether `yes` holds in any thread of the team. A GPU's team must take the same branches. */
INLINE int any_in_team(int yes, const struct thread *thread) {
  if (!SXL_STAGED) {
    return yes;
  }
  wait_for_team();
  thread->stage[0].integer = 0;
  wait_for_team();
  if (yes) {
    thread->stage[0].integer = 1;
  }
  wait_for_team();
  return thread->stage[0].integer != 0;
}

/* any_in_team() costs barriers on a GPU, so there it is called only where `asks` is set. */
INLINE int goes_on(int alive, int asks, const struct thread *thread) {
  return (SXL_STAGED && !asks) || any_in_team(alive, thread);
}

OUTLINE void begin_step(struct batch *batch) {
  EACH_WAY (w) {
    struct particle *p = &batch->particles[w];
    UNROLLED for (int field = 0; field < SXL_COORDINATES; ++field) {
      p->origin[field] = p->now[field];
    }
    resume(&batch->rays[w], p);
  }
}

/* Tests for NaN, and stores the losses at the elements before `end`. */
OUTLINE void end_step(struct batch *batch, struct lane_map *lane_map, const struct memory *memory,
                      int64_t turn, int32_t end, int32_t replay_from, int log) {
  const double due = (double)end * SXL_CAUSES;
  EACH_WAY (w) {
    real unsound = 0.0 * batch->particles[w].momentum;
    UNROLLED for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
      unsound = FMA(0.0, batch->particles[w].now[field], unsound);
    }
    mark_lost(&batch->loss_codes[w], opposite(EQUAL(unsound, 0.0)),
              due - (SXL_CAUSES - CAUSE_UNPHYSICAL));
    if (ANY_LANE(LESS(batch->loss_codes[w], due))) {
      store_losses(batch, lane_map, memory, w, unsound, due, turn, replay_from, log);
    }
  }
}

/* Threads with no live particle run the ops too: a GPU branches faster where all agree. */
INLINE void run_step(struct batch *batch, GLOBAL const union sxl_word *run,
                     GLOBAL const double *turn_values, const struct thread *thread) {
  for (int continues = 1; continues;) {
    const int words = run->run.words;
    continues = run->run.continues;
    const int patches = SXL_PATCHED ? run->run.patches : 0;
    run_ops(batch, stage_run(run, words, patches, turn_values, thread) + 1);
    run += words + patches * SXL_PATCH_WORDS;
  }
}

INLINE void track_team(const struct sxl_settings *settings, const struct memory *memory,
                       const struct thread *thread) {
  if (settings->follows && memory->counts[COUNT_HALTS] != 0) {
    return;
  }
  GLOBAL const struct sxl_group *own =
      find_group(memory->groups, settings->group_count, thread->team);
  const struct sxl_group group = *own;
  /* The bases are read again for each step, so that they take no registers during it. */
  GLOBAL const struct sxl_bases *bases = &own->bases;
  const int64_t stride = (int64_t)thread->team_size * SXL_LANES;
  const int64_t first = group.first + (thread->team - group.first_team) * stride * SXL_WAYS +
                        (int64_t)thread->index * SXL_LANES;
  struct batch batch;
  struct lane_map lane_map;
  batch.mass0 = settings->mass0;
  batch.q0 = settings->q0;
  batch.frozen = settings->frozen;
  batch.coasting = settings->coasting;
  batch.speed_of_light = settings->speed_of_light;
  batch.tables = memory->tables + bases->tables;
  batch.emitting = settings->emitting;
  batch.memory = memory;
  batch.lane_map = &lane_map;
#ifndef __OPENCL_VERSION__
  batch.functions = memory->functions + bases->functions;
#endif
  load_batch(&batch, &lane_map, memory, first, stride, (int64_t)group.first + group.count,
             settings);

  const struct sxl_position start = settings->follows ? settings->start : group.start;
  const struct sxl_position stop = settings->follows ? settings->stop : group.stop;
  int64_t turn = start.turn;
  int32_t element = (int32_t)start.element;
  struct fused_outcome outcome;
  outcome.begin = SXL_NONE; /* Kept in the struct, it takes no register from the maps. */
  while (goes_on(lane_map.alive, settings->replay || element == 0, thread)) {
    batch.turn = (double)turn;
    if (settings->trace_begin != SXL_NONE && turn == group.start.turn) {
      store_sample(&batch, &lane_map, memory, memory->trace, &settings->trace,
                   element - settings->trace_begin);
    }
    const int last_turn = turn == stop.turn;
    const int32_t limit = last_turn ? (int32_t)stop.element : settings->line_end;
    if (element == limit) {
      if (last_turn) {
        break;
      }
      ++turn;
      element = 0;
      continue;
    }

    const struct sxl_step step = memory->steps[bases->steps + element];
    if (step.sampler != SXL_NONE && !settings->replay) {
      const struct sxl_sampler sampler = memory->samplers[step.sampler];
      const int64_t row = sample_row(&sampler, turn);
      if (row != SXL_NONE) {
        store_sample(&batch, &lane_map, memory, memory->records, &sampler, row);
      }
    }
    const int fused = !settings->unfused && outcome.begin == SXL_NONE && step.fused_end != 0 &&
                      step.fused_end <= limit;
    const int32_t offset = fused ? step.fused : step.single;
    const int32_t end = fused ? step.fused_end : element + 1;
    begin_step(&batch);
    if (offset != SXL_NONE) {
      const int64_t first_value =
          bases->turn_values + (turn - group.start.turn) * bases->values_per_turn;
      run_step(&batch, memory->stream + bases->stream + offset, memory->turn_values + first_value,
               thread);
    }
    int32_t replay_from = fused ? element : SXL_NONE;
    if (IS_USED(OP_LIMIT_MARGIN) && fused && any_in_team(needs_recheck(&batch), thread)) {
      begin_recheck(&batch, &outcome);
      outcome.begin = element;
      continue;
    }
    if (IS_USED(OP_LIMIT_MARGIN) && outcome.begin != SXL_NONE) {
      if (end < memory->steps[bases->steps + outcome.begin].fused_end) {
        element = end;
        continue;
      }
      end_recheck(&batch, &outcome);
      replay_from = outcome.begin;
      outcome.begin = SXL_NONE;
    }
    end_step(&batch, &lane_map, memory, turn, end, replay_from, !settings->replay);
    element = end;
  }
  store_survivors(&batch, &lane_map, memory, turn, element);
}

#endif
