/* Takes one thread's particles from their group's start to its stop, step by step. */
#ifndef SXL_KERNELS_TRACKER_TRACK_H
#define SXL_KERNELS_TRACKER_TRACK_H

#include "kernels/state/sampling.h"
#include "kernels/state/storage.h"
#include "kernels/tracker/interpreter.h"
#include "kernels/tracker/recheck.h"

/* A thread's place in the launch. */
struct seat {
  int32_t team, thread, threads;
  STREAM union sxl_word *stage; /* Room for one run, shared by the team. */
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
/* A thread asks for several words before it waits for any. */
INLINE void copy_run(GLOBAL const union sxl_word *run, int words, const struct seat *seat) {
  enum { BATCH = 8 };
  ROLLED for (int first = seat->thread; first < words; first += BATCH * SXL_THREADS) {
    int64_t batch[BATCH];
    UNROLLED for (int i = 0; i < BATCH; ++i) {
      const int word = first + i * SXL_THREADS;
      batch[i] = word < words ? run[word].integer : 0;
    }
    UNROLLED for (int i = 0; i < BATCH; ++i) {
      const int word = first + i * SXL_THREADS;
      if (word < words) {
        seat->stage[word].integer = batch[i];
      }
    }
  }
}
#endif

/* A GPU waits hundreds of cycles for each op that it reads from global memory, so the team fetches
 * a whole run at once. A CPU copies a run only to patch it. Every thread must come here, even if it
 * has no live particle. */
INLINE op_pointer stage_run(GLOBAL const union sxl_word *run, int words, int patches,
                            GLOBAL const double *frame, const struct seat *seat) {
#if !SXL_STAGED && !SXL_PATCHED
  return run;
#else
#ifdef __OPENCL_VERSION__
  wait_for_team();
  copy_run(run, words, seat);
  wait_for_team();
#else
  if (patches == 0) {
    return run;
  }
  __builtin_memcpy(seat->stage, run, (unsigned)words * sizeof *run);
#endif
#if SXL_PATCHED
  for (int i = seat->thread; i < patches; i += seat->threads) {
    GLOBAL const union sxl_word *patch = &run[words + i * SXL_PATCH_WORDS];
    seat->stage[patch->patch.word].number = patch[1].number * frame[patch->patch.slot];
  }
  wait_for_team();
#endif
  return seat->stage;
#endif
}

/* A GPU's team must go on together, so its threads agree on whether any of them says yes. */
INLINE int any_in_team(int yes, const struct seat *seat) {
  if (!SXL_STAGED) {
    return yes;
  }
  wait_for_team();
  seat->stage[0].integer = 0;
  wait_for_team();
  if (yes) {
    seat->stage[0].integer = 1;
  }
  wait_for_team();
  return seat->stage[0].integer != 0;
}

/* Agreeing takes barriers, so a team does not ask at every step. */
INLINE int goes_on(int alive, int asks, const struct seat *seat) {
  return (SXL_STAGED && !asks) || any_in_team(alive, seat);
}

OUTLINE void begin_step(struct bunch *bunch) {
  EACH_WAY (w) {
    struct particle *p = &bunch->particles[w];
    UNROLLED for (int field = 0; field < SXL_COORDINATES; ++field) {
      p->origin[field] = p->now[field];
    }
    resume(&bunch->rays[w], p);
  }
}

/* Tests for NaN, and acts on the verdicts of the elements before `end`. */
OUTLINE void end_step(struct bunch *bunch, struct roster *roster, const struct memory *memory,
                      int64_t turn, int32_t end, int32_t replay_from, int log) {
  const double due = (double)end * SXL_CAUSES;
  EACH_WAY (w) {
    real unsound = 0.0 * bunch->particles[w].momentum;
    UNROLLED for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
      unsound = FMA(0.0, bunch->particles[w].now[field], unsound);
    }
    condemn(&bunch->verdicts[w], opposite(EQUAL(unsound, 0.0)),
            due - (SXL_CAUSES - CAUSE_UNPHYSICAL));
    if (ANY_LANE(LESS(bunch->verdicts[w], due))) {
      store_losses(bunch, roster, memory, w, unsound, due, turn, replay_from, log);
    }
  }
}

/* Threads with no live particle run the ops too: a GPU branches faster where all agree. */
INLINE void run_step(struct bunch *bunch, GLOBAL const union sxl_word *run,
                     GLOBAL const double *frame, const struct seat *seat) {
  for (int continues = 1; continues;) {
    const int words = run->run.words;
    continues = run->run.continues;
    const int patches = SXL_PATCHED ? run->run.patches : 0;
    run_ops(bunch, stage_run(run, words, patches, frame, seat) + 1);
    run += words + patches * SXL_PATCH_WORDS;
  }
}

INLINE void track_team(const struct sxl_settings *settings, const struct memory *memory,
                       const struct seat *seat) {
  GLOBAL const struct sxl_group *own =
      find_group(memory->groups, settings->group_count, seat->team);
  const struct sxl_group group = *own;
  /* They are read again for each step, so that they take no registers during it. */
  GLOBAL const struct sxl_bases *bases = &own->bases;
  const int64_t stride = (int64_t)seat->threads * SXL_LANES;
  const int64_t first = group.first + (seat->team - group.first_team) * stride * SXL_WAYS +
                        (int64_t)seat->thread * SXL_LANES;
  struct bunch bunch;
  struct roster roster;
  bunch.mass0 = settings->mass0;
  bunch.q0 = settings->q0;
  bunch.frozen = settings->frozen;
  bunch.coasting = settings->coasting;
  bunch.speed_of_light = settings->speed_of_light;
  bunch.tables = memory->tables + bases->tables;
  bunch.emitting = settings->emitting;
  bunch.memory = memory;
  bunch.roster = &roster;
#ifndef __OPENCL_VERSION__
  bunch.functions = memory->functions + bases->functions;
#endif
  load_bunch(&bunch, &roster, memory, first, stride, (int64_t)group.first + group.count, settings);

  int64_t turn = group.start.turn;
  int32_t element = (int32_t)group.start.element;
  struct fused_outcome outcome;
  outcome.begin = SXL_NONE; /* In there, it takes no register from the maps. */
  while (goes_on(roster.alive, settings->replay || element == 0, seat)) {
    bunch.turn = (double)turn;
    if (settings->trace_begin != SXL_NONE && turn == group.start.turn) {
      store_sample(&bunch, &roster, memory, memory->trace, &settings->trace,
                   element - settings->trace_begin);
    }
    const int last_turn = turn == group.stop.turn;
    const int32_t limit = last_turn ? (int32_t)group.stop.element : settings->line_end;
    if (element == limit) {
      if (last_turn) {
        break;
      }
      ++turn;
      element = 0;
      continue;
    }

    const struct sxl_step step = memory->steps[bases->steps + element];
    if (step.probe != SXL_NONE && !settings->replay) {
      const struct sxl_probe probe = memory->probes[step.probe];
      const int64_t row = sample_row(&probe, turn);
      if (row != SXL_NONE) {
        store_sample(&bunch, &roster, memory, memory->records, &probe, row);
      }
    }
    const int fused = !settings->unfused && outcome.begin == SXL_NONE && step.fused_end != 0 &&
                      step.fused_end <= limit;
    const int32_t offset = fused ? step.fused : step.single;
    const int32_t end = fused ? step.fused_end : element + 1;
    begin_step(&bunch);
    if (offset != SXL_NONE) {
      const int64_t frame = bases->frames + (turn - group.start.turn) * bases->frame_slots;
      run_step(&bunch, memory->stream + bases->stream + offset, memory->frames + frame, seat);
    }
    int32_t replay_from = fused ? element : SXL_NONE;
    if (IS_USED(OP_LIMIT_MARGIN) && fused && any_in_team(has_doubts(&bunch), seat)) {
      begin_recheck(&bunch, &outcome);
      outcome.begin = element;
      continue;
    }
    if (IS_USED(OP_LIMIT_MARGIN) && outcome.begin != SXL_NONE) {
      if (end < memory->steps[bases->steps + outcome.begin].fused_end) {
        element = end;
        continue;
      }
      end_recheck(&bunch, &outcome);
      replay_from = outcome.begin;
      outcome.begin = SXL_NONE;
    }
    end_step(&bunch, &roster, memory, turn, end, replay_from, !settings->replay);
    element = end;
  }
  store_survivors(&bunch, &roster, memory, turn, element);
}

#endif
