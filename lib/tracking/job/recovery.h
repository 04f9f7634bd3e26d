/* A track call that fails in mid-run undoes whatever it has left half done, so that each particle
 * is where an unbroken run would have stored it. Where that is impossible, the job becomes
 * undefined. Each function that takes a `status` passes it on, and undoes nothing if it is
 * SXL_OK. */
#ifndef SXL_TRACKING_JOB_RECOVERY_H
#define SXL_TRACKING_JOB_RECOVERY_H

#include "tracking/job/job.h"

/* Takes the status of work that changes tracks. In the host's memory such work is done whole or not
 * at all, but a device that fails may leave the tracks partly updated. */
int32_t sxl_guard_update(sxl_job *job, int32_t status);

/* After a replay has failed, revives its provisional losses, which are stored as they entered their
 * segments. */
int32_t sxl_undo_losses(sxl_job *job, struct sxl_beam *beam, const struct sxl_loss *losses,
                        int64_t count, int32_t status);

/* Moves the moving cohorts' particles that reached a barrier back to its element's entrance. */
void sxl_undo_arrivals(sxl_job *job, struct sxl_beam *beam, struct sxl_position barrier);

/* Names the element and the variant, which may be SXL_NONE, in the message of a failure at a
 * barrier. If the element has refused the beam, it also notes that in job->fault. */
int32_t sxl_blame_barrier(sxl_job *job, const struct sxl_record *record, int64_t variant,
                          struct sxl_position at, int32_t status);

/* Adds to the message of a failed run what state it has left the job in. The sets must be
 * claimed. */
int32_t sxl_assess_run(sxl_job *job, int32_t status);

#endif
