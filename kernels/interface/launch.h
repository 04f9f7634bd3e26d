/* What a job passes to a kernel. Every struct has the same layout in C and in OpenCL C. */
#ifndef SXL_KERNELS_INTERFACE_LAUNCH_H
#define SXL_KERNELS_INTERFACE_LAUNCH_H

#include "kernels/interface/fields.h"

/* The state of an empty slot. */
enum { SXL_VACANT = -999999999 };

/* Secondaries have the ids from here up. */
#define SXL_PRIMARY_IDS ((int64_t)1 << 62)

/* The variables of a user's element that follow the particle's coordinates. */
enum {
  USER_CHI = SXL_COORDINATES,
  USER_BETA0,
  USER_STATE,
  USER_MASS_RATIO,
  USER_EMITTED,
  USER_VARIABLES
};

#ifndef __OPENCL_VERSION__
/* An sxl_element_function and its argument. */
struct sxl_user_function {
  void (*function)(void *user, int64_t count, double **variables, const double *constants,
                   int64_t parameter_count, const double *parameters, int64_t table_count,
                   const double *table);
  void *user;
};

/* One call of an element function. The function receives `variables`, whose address is also that of
 * this struct. */
struct sxl_user_call {
  double *variables[USER_VARIABLES];
  int64_t count;
  double (*random)(const struct sxl_user_call *call, int64_t index, int64_t draw);
  /* `given` holds px, py, delta, mass_ratio and charge_ratio. */
  void (*emit)(const struct sxl_user_call *call, int64_t index, const double *given);
  const void *context;
};
#endif

/* The entrance of an element on a turn. The element may equal the line's count. */
struct sxl_position {
  int64_t turn, element;
};

/* Where one variant of the line starts in each of a launch's arrays, in items of that array. */
struct sxl_bases {
  int64_t stream, steps, tables, functions;
  int64_t turn_values, values_per_turn; /* The values begin with the group's first turn. */
};

/* Particles that move together: `count` entries of the index list, from `first`. A team, which is
 * a work-group or one CPU thread's block, serves one group, so its operands are uniform. */
struct sxl_group {
  struct sxl_position start, stop;
  int32_t first, count;
  int32_t first_team, padding;
  struct sxl_bases bases;
};

/* Where and when a monitor stores samples: `window` turns in each `period`, from turn `start`.
 * Its record is SXL_RECORD_PLANES arrays of rows by columns: the coordinates, then the turn. */
struct sxl_sampler {
  int64_t start, window, period;
  int64_t rows, rolling;
  int64_t first_id; /* The id of column 0; SXL_NONE makes a particle's index its column. */
  int64_t columns;
  int64_t offset; /* In doubles, from the start of the records. */
};

enum { SXL_RECORD_PLANES = SXL_COORDINATES + 1 };

/* One entry of the log of losses. A loss in a fused step is provisional: the particle is stored as
 * it entered the segment, and a replay from the element `replay_from` locates the loss. For any
 * other loss, `replay_from` is SXL_NONE. */
struct sxl_loss {
  int64_t turn;
  int32_t replay_from, index;
};

/* What a launch counts: the entries of the log of losses, of the queue and of the finished tracks.
 * COUNT_EXCESS is 0, or 1 + the place of an element that has emitted more than it may. The last
 * three belong to the passes at barriers: the particles that they have lost, whether one has found
 * a fault, and a lock. */
enum {
  COUNT_LOSSES,
  COUNT_QUEUED,
  COUNT_FINISHED,
  COUNT_EXCESS,
  COUNT_BARRIER_LOSSES,
  COUNT_HALTS,
  COUNT_LOCK,
  SXL_COUNTS
};

/* The buffers of a launch besides the particles' fields, as B(NAME, name, type of item, use,
 * counter). The kernel's parameters, struct memory and each back end's binding all follow from this
 * list. The use says how a buffer is handled, also where several devices share a launch:
 *
 *   LAYOUT    is only read, and describes the particles of this launch.
 *   CODE      is only read, and holds the compiled line.
 *   UPDATED   is written in place.
 *   APPENDED  gets new items at the count that its counter holds.
 *
 * `order` is the index list of the particles. `queue` and `finished` are NULL unless the launch is
 * emitting. */
#define SXL_LAUNCH_BUFFERS(B) \
  B(ORDER, order, const int32_t, LAYOUT, SXL_NONE) \
  B(GROUPS, groups, const struct sxl_group, LAYOUT, SXL_NONE) \
  B(STREAM, stream, const union sxl_word, CODE, SXL_NONE) \
  B(STEPS, steps, const struct sxl_step, CODE, SXL_NONE) \
  B(SAMPLERS, samplers, const struct sxl_sampler, LAYOUT, SXL_NONE) \
  B(RECORDS, records, double, UPDATED, SXL_NONE) \
  B(TRACE, trace, double, UPDATED, SXL_NONE) \
  B(LOSSES, losses, struct sxl_loss, APPENDED, COUNT_LOSSES) \
  B(COUNTS, counts, int32_t, UPDATED, SXL_NONE) \
  B(TABLES, tables, const double, CODE, SXL_NONE) \
  B(TURN_VALUES, turn_values, const double, CODE, SXL_NONE) \
  B(QUEUE, queue, struct sxl_track, APPENDED, COUNT_QUEUED) \
  B(FINISHED, finished, struct sxl_track, APPENDED, COUNT_FINISHED)

/* The bits that say which coordinates keep their values. */
enum { FROZEN_ZETA = 1, FROZEN_DELTA = 2 };

struct sxl_settings {
  double mass0, q0;
  int64_t seed;
  int64_t trace_begin; /* The element of the trace's row 0, or SXL_NONE. */
  struct sxl_sampler trace;
  int32_t group_count;
  int32_t line_end; /* The element at which a turn ends. */
  int32_t frozen;   /* FROZEN_ZETA, FROZEN_DELTA, both or neither. */
  int32_t unfused;  /* Take every element's own step. */
  int32_t replay;   /* The particles are provisional losses. */
  int32_t coasting; /* RF changes no particle's energy. */
  int32_t emitting; /* The replay is of suspended particles, which now emit their secondaries. */
  int32_t speed_of_light;
  /* A launch that follows others in a backlog does nothing after a halt. It keeps their groups, and
   * takes them all from `start` to `stop`. */
  int32_t follows, padding;
  struct sxl_position start, stop;
};

#endif
