/* The kernels that a GPU back end launches. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

typedef int int32_t;
typedef long int64_t;
typedef ulong uint64_t;

#include "kernels/tracker/track.h"

#define REAL_PARAMETER(NAME, name) GLOBAL double *name,
#define INTEGER_PARAMETER(NAME, name) GLOBAL int64_t *name,
#define FIELD_PARAMETERS \
  SXL_REAL_FIELD_LIST(REAL_PARAMETER) SXL_INTEGER_FIELD_LIST(INTEGER_PARAMETER)
#define BUFFER_PARAMETER(NAME, name, type, use, counter) GLOBAL type *name,
#define FIELD_ARGUMENT(NAME, name) name,
#define BUFFER_ARGUMENT(NAME, name, type, use, counter) name,

#define FUNCTION_OF(name) PASTE(pass_, name)

#if defined(SXL_PASS) || defined(SXL_JOINED_PASS)
#include "kernels/collective/moments.h"
#endif

#ifdef SXL_JOINED_PASS
#define JOINS_PASS 1
#define JOINED_BUFFER GLOBAL int64_t *totals,
#define JOINED_SETTINGS , const struct sxl_moments_pass joined
#define TRACK_STAGE_WORDS \
  (SXL_RUN_WORDS > TALLY_STAGE_WORDS(SXL_THREADS) ? SXL_RUN_WORDS : TALLY_STAGE_WORDS(SXL_THREADS))

/* Finds the extents of the team's own particles, which are still in the cache. Each thread reads
 * those that it has stored. */
INLINE void join_pass(const struct sxl_settings *settings, const struct memory *memory,
                      const struct thread *thread, GLOBAL int64_t *totals,
                      struct sxl_moments_pass pass) {
  GLOBAL const struct sxl_group *group =
      find_group(memory->groups, settings->group_count, thread->team);
  const int32_t size = SXL_THREADS * SXL_WAYS;
  const int32_t before = (thread->team - group->first_team) * size;
  pass.range.first = group->first + before;
  pass.range.count = group->count - before < size ? group->count - before : size;
  pass.stage = MEASURE_EXTENTS;
  struct worker worker = {{0},           thread->index, SXL_THREADS,
                          thread->index, SXL_THREADS,   thread->stage};
  UNROLLED for (int field = 0; field < SXL_REAL_FIELDS; ++field) {
    worker.arrays[field] = memory->reals[field];
  }
  worker.arrays[FIELD_STATE] = memory->state;
  worker.arrays[FIELD_PARTICLE_ID] = memory->particle_id;
  worker.arrays[BARRIER_ORDER] = (GLOBAL void *)memory->order;
  worker.arrays[BARRIER_COUNTS] = memory->counts;
  worker.arrays[BARRIER_TOTALS] = totals;
  FUNCTION_OF(SXL_JOINED_PASS)(&pass, &worker);
}
#else
#define JOINS_PASS 0
#define JOINED_BUFFER
#define JOINED_SETTINGS
#define TRACK_STAGE_WORDS SXL_RUN_WORDS
#endif

#ifndef SXL_PASS
/* A short launch mostly waits for its particles, so each team asks for those of a team that starts
 * later. It takes their entries for their indices, as they are until the list is sorted or packed.
 */
INLINE void prefetch_particles(const struct sxl_settings *settings, const struct memory *memory,
                               const struct thread *thread) {
#ifdef SXL_SHORT_LAUNCHES
  enum { TEAMS_AHEAD = 1024 };
  /* Each group may end with a team that is not full. */
  const int64_t last = thread->team - get_group_id(0) + get_num_groups(0) - settings->group_count;
  if (thread->team + TEAMS_AHEAD < last) {
    const int64_t index = (int64_t)(thread->team + TEAMS_AHEAD) * SXL_THREADS + thread->index;
    prefetch(memory->order + index, 1);
    prefetch(memory->state + index, 1);
    UNROLLED for (int field = 0; field < SXL_REAL_FIELDS; ++field) {
      if (field != FIELD_WEIGHT || JOINS_PASS) {
        prefetch(memory->reals[field] + index, 1);
      }
    }
  }
#endif
}

/* clang-format off */
__kernel __attribute__((reqd_work_group_size(SXL_THREADS, 1, 1))) void
track(FIELD_PARAMETERS SXL_LAUNCH_BUFFERS(BUFFER_PARAMETER) JOINED_BUFFER
      const struct sxl_settings settings, const int32_t first_team JOINED_SETTINGS) {
  const struct memory memory = {{SXL_REAL_FIELD_LIST(FIELD_ARGUMENT)},
                                SXL_INTEGER_FIELD_LIST(FIELD_ARGUMENT)
                                SXL_LAUNCH_BUFFERS(BUFFER_ARGUMENT)};
  /* clang-format on */
  struct thread thread = {first_team + (int32_t)get_group_id(0), (int32_t)get_local_id(0),
                          SXL_THREADS, 0};
#if SXL_STAGED || SXL_PATCHED
  TEAM_MEMORY union sxl_word stage[TRACK_STAGE_WORDS];
  thread.stage = stage;
#endif
  prefetch_particles(&settings, &memory, &thread);
  track_team(&settings, &memory, &thread);
#ifdef SXL_JOINED_PASS
  if (joined.range.count > 0) {
    join_pass(&settings, &memory, &thread, totals, joined);
  }
#endif
}
#else
#include "kernels/passes.h"

#define SETTINGS_OF(name) SETTINGS_NAMED(name)
#define SETTINGS_NAMED(name) struct sxl_##name##_pass
#define ARRAY_PARAMETER(NAME, name) GLOBAL char *name,
#define ARRAY_ARGUMENT(NAME, name) (GLOBAL void *)name,

__kernel __attribute__((reqd_work_group_size(SXL_THREADS, 1, 1))) void
run_pass(SXL_PASS_ARRAY_LIST(ARRAY_PARAMETER) const SETTINGS_OF(SXL_PASS) pass) {
  struct worker worker = {{SXL_PASS_ARRAY_LIST(ARRAY_ARGUMENT)},
                          get_global_id(0),
                          get_global_size(0),
                          (int32_t)get_local_id(0),
                          SXL_THREADS,
                          0};
  TEAM_MEMORY union sxl_word stage[SXL_STAGE_WORDS];
  worker.stage = stage;
  FUNCTION_OF(SXL_PASS)(&pass, &worker);
}
#endif
