/* The turn values of a launch: the numbers that a line's drives and ramps give for each turn. */
#ifndef SXL_TRACKING_JOB_DRIVES_H
#define SXL_TRACKING_JOB_DRIVES_H

#include "tracking/job/job.h"

/* The most turns whose values one launch can hold, or INT64_MAX if no variant changes in time. */
int64_t sxl_most_turns_per_launch(const sxl_job *job);

/* Computes the values for the moving cohorts, and with `looks_ahead` as far towards their targets
 * as there is room. They also serve the replay of their losses. */
int32_t sxl_make_turn_values(sxl_job *job, const struct sxl_cohorts *cohorts, bool looks_ahead);

/* Whether that would leave the values as they are. */
bool sxl_has_turn_values(sxl_job *job, const struct sxl_cohorts *cohorts);

#endif
