/* One launch, and the replay of the losses that it found. */
#ifndef SXL_TRACKING_JOB_LAUNCH_H
#define SXL_TRACKING_JOB_LAUNCH_H

#include "tracking/job/job.h"

/* Whether the job may leave launches in its backlog. Ranks and tangents need the host at every
 * stop. */
static inline bool sxl_may_queue(const sxl_job *job) {
  return job->device->backend->finish != NULL && job->ranks == NULL && job->tangents == NULL;
}

/* Launches the moving cohorts, and notes that they are at their stops. The backlog counts their
 * losses. */
int32_t sxl_move_cohorts(sxl_job *job, struct sxl_beam *beam, bool is_followed);

/* Replays those of the first `count` entries of the log of losses that are provisional. */
int32_t sxl_locate_losses(sxl_job *job, struct sxl_beam *beam, int64_t count);

/* Fails if a launch's counts show that an element has emitted too much. */
int32_t sxl_check_excess(sxl_job *job, const int32_t *counts);

#endif
