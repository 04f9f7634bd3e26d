/* The state of a track job, which all parts of lib/tracking work on. */
#ifndef SXL_TRACKING_JOB_JOB_H
#define SXL_TRACKING_JOB_JOB_H

#include "backends/common/controller.h"
#include "compiler/code.h"
#include "tracking/job/backlog.h"
#include "tracking/job/ensemble.h"
#include "tracking/records/records.h"

#include <fenv.h>

/* Turns are held in doubles by kernels and records. */
#define SXL_LAST_TURN INT64_C(1000000000000000)

/* A particle set, as one job sees it. */
struct sxl_beam {
  sxl_particles *particles;
  struct sxl_cohorts cohorts;
  int64_t epoch; /* The set's epoch when the cohorts were last valid, or SXL_NONE. */
  int64_t alive;
  struct sxl_mirror losses;
  struct sxl_records records;
  struct sxl_slots *slots; /* NULL unless it is a set of slots. */
  double seconds_per_turn; /* In the last round; 0 if unknown. */
  double round_seconds;    /* Starts short, so that early losses are packed away early. */
  bool disturbed;          /* A callback has edited the set in this call. */
  /* The part of the set's traffic that the profile leaves out. */
  struct sxl_traffic earlier_traffic;
};

struct sxl_profile {
  double lower_seconds, compile_seconds, run_seconds, callback_seconds;
  double instructions;
  int64_t launches;
  struct sxl_traffic traffic; /* All copies but those of the particles. */
};

enum sxl_job_option {
  JOB_FREEZE_LONGITUDINAL,
  JOB_COASTING,
  JOB_SEED,
  JOB_KEEP_FINISHED,
  JOB_HOST_LIMIT,
  JOB_RUN,
  JOB_OPTIONS
};

extern const struct sxl_option sxl_job_options[];

/* A collective element has refused one variant's beam. */
struct sxl_fault {
  bool has_occurred;
  int64_t variant, turn;
};

enum sxl_activity { JOB_IDLE, JOB_BUSY, JOB_CANCELLING };

struct sxl_job {
  struct sxl_object object;
  atomic_int activity; /* The thread that changes it from JOB_IDLE may use all other members. */
  sxl_controller *controller;
  struct sxl_device *device;
  struct sxl_engine *engine;
  sxl_elements *elements;
  struct sxl_code code;
  struct sxl_ensemble ensemble;
  struct sxl_beam *beams;
  int64_t beam_count, beam_capacity;
  double options[JOB_OPTIONS];
  sxl_progress_callback progress;
  void *progress_user;
  struct sxl_tangents *tangents; /* Or NULL; see tracking/job/tangents.h. */
  bool alone;                    /* The job ignores its controller's ranks. */
  bool is_undefined;             /* A failure has left its particles and records undefined. */
  struct sxl_profile profile;
  struct sxl_traffic *outer_traffic; /* The thread's counter of copies before it entered the job. */

  /* These describe the track call under way. */
  struct sxl_ranks *ranks; /* Or NULL. */
  int64_t line_end;
  double barriers_per_turn;
  enum sxl_pass_kind
      first_measure; /* Of the first collective one or else monitor, or SXL_PASS_KINDS. */
  fenv_t callers_modes;
  bool tracing, has_launched;
  struct sxl_fault fault;

  /* Kept from launch to launch, to save allocations. */
  struct sxl_mirror groups;
  struct sxl_backlog backlog;
  struct sxl_cohorts replays;
  void *workspaces[COLLECTIVE_KINDS];
};

/* The coordinates that the job or its compiled line freezes. */
static inline int sxl_job_frozen(const sxl_job *job) {
  return job->options[JOB_FREEZE_LONGITUDINAL] != 0.0 ? FROZEN_ZETA | FROZEN_DELTA
                                                      : job->code.frozen;
}

/* Sets often have the same ids, so each set has a seed of its own. The factor is 2^64 / (golden
 * ratio), whose multiples lie far from all the seeds that users can give. */
static inline int64_t sxl_seed_of(const sxl_job *job, const struct sxl_beam *beam) {
  const uint64_t set = (uint64_t)(beam - job->beams);
  return (int64_t)((uint64_t)job->options[JOB_SEED] ^ set * UINT64_C(0x9e3779b97f4a7c15));
}

extern const struct sxl_class sxl_job_class;

/* Gives the job to this thread, or fails with SXL_ERROR_BUSY. Leaving passes `status` on. */
int32_t sxl_job_enter(sxl_job *job);
int32_t sxl_job_leave(sxl_job *job, int32_t status);

int32_t sxl_find_beam(sxl_job *job, int64_t set, struct sxl_beam **beam);

/* Compiles the changes to the line and to its variants. */
int32_t sxl_job_compile(sxl_job *job);

/* Forms cohorts from a claimed set's particles of one state; SXL_STATE_ALIVE takes all live
 * particles. */
int32_t sxl_job_gather(const sxl_job *job, struct sxl_cohorts *cohorts, sxl_particles *particles,
                       int64_t state);

/* Moves the cohorts that are marked as moving to their stops, and locates their losses. */
int32_t sxl_launch_cohorts(sxl_job *job, struct sxl_beam *beam);

/* Does the same, but leaves the launch in the backlog if it can. Until sxl_drain(), only passes and
 * such launches may then use the particles, and `beam->alive` may be too large. */
int32_t sxl_queue_cohorts(sxl_job *job, struct sxl_beam *beam);

/* Closes the backlog, and locates its losses. */
int32_t sxl_drain(sxl_job *job, struct sxl_beam *beam);

/* The lists of struct sxl_track for the live secondaries, and for those that are lost at once. */
struct sxl_emission {
  struct sxl_mirror *queue, *finished;
};

/* Takes suspended particles through their elements, as kernels/state/secondaries.h describes. The
 * secondaries are appended at `counts`, which it updates. */
int32_t sxl_launch_emission(sxl_job *job, struct sxl_beam *beam, struct sxl_cohorts *suspended,
                            const struct sxl_emission *emission, int32_t *counts);

#endif
