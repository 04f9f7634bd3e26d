/* A track call that fails in mid-run takes back whatever it has left half done, so that each
 * particle stands where an unbroken run would have stored it. Where it cannot, the job is spoiled.
 * Each of these passes on `status`, and does nothing if that is SXL_OK. */
#ifndef SXL_TRACKING_JOB_RECOVERY_H
#define SXL_TRACKING_JOB_RECOVERY_H

#include "tracking/job/job.h"

/* For work that changes tracks. In the host's memory it is done whole or not at all, but nobody
 * knows how far a device has come. */
int32_t sxl_guard_update(sxl_job *job, int32_t status);

/* For a replay: revives its provisional losses, which are stored as they entered their segments. */
int32_t sxl_undo_losses(sxl_job *job, struct sxl_beam *beam, const struct sxl_loss *losses,
                        int64_t count, int32_t status);

/* Moves the particles that reached a barrier back to the entrance of its element. */
void sxl_undo_arrivals(sxl_job *job, struct sxl_beam *beam, struct sxl_position barrier);

/* For a whole run, while its sets are claimed: says in the message what a failure has left. */
int32_t sxl_assess_run(sxl_job *job, int32_t status);

#endif
