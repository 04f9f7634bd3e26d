/* The scheduler advances a set's particles from one stop to the next. No result depends on where
 * it stops.
 *
 * A round takes about `launch_seconds`, and a track call can be cancelled between two rounds. It is
 * one advance, or several where something must happen on the way. Whatever needs a stop, or acts at
 * one, does so through a hook, and the scheduler knows nothing else of it. */
#ifndef SXL_TRACKING_SCHEDULER_SCHEDULER_H
#define SXL_TRACKING_SCHEDULER_SCHEDULER_H

#include "tracking/job/job.h"

struct sxl_round {
  sxl_job *job;
  struct sxl_beam *beam;
  int64_t first_turn; /* That of the rearmost particle; INT64_MAX if none has to move. */
  int64_t turns;
  struct sxl_position limit; /* No cohort goes beyond it. */
  bool is_aligned;           /* The round ends at a multiple of `turns`, which is a power of two. */
  bool is_lockstep;          /* Cohorts in front wait for the rearmost. */
  struct sxl_position end;   /* The rearmost cohort's target, set once the round is planned. */
};

/* One launch, and what is due at its end. */
struct sxl_advance {
  const struct sxl_round *round;
  struct sxl_position start;      /* The rearmost position, or sxl_never once the round is over. */
  struct sxl_position stop;       /* No cohort goes beyond it. */
  const struct sxl_record *due;   /* The record of the next barrier's element, or NULL. */
  struct sxl_position barrier_at; /* Just behind that barrier's element, or sxl_never. */
  bool is_final;                  /* The advance must not be undone after a failure. */
};

/* Each function may be NULL. Hooks are called in the order of their list.
 *
 * Planning reads only the line and the cohorts' positions, and never the particles. So advances are
 * planned ahead of the device, and an `arrive` that needs their results calls sxl_drain(). */
struct sxl_hook {
  /* These plan. The first may change the round, the second may move the start back, and the third
   * may bring the stop nearer. */
  int32_t (*plan_round)(struct sxl_round *round);
  int32_t (*find_start)(struct sxl_advance *advance);
  void (*find_stop)(struct sxl_advance *advance);

  /* Acts on the particles that the launch has brought to the stop. */
  int32_t (*arrive)(struct sxl_advance *advance);

  /* Runs if the launch or any hook's `arrive` has failed. */
  void (*fail)(const struct sxl_advance *advance);

  int32_t (*end_round)(const struct sxl_round *round);
};

/* Moves a set's active cohorts on by one round. The list of hooks ends with NULL. */
int32_t sxl_run_round(sxl_job *job, struct sxl_beam *beam, const struct sxl_hook *const *hooks);

#endif
