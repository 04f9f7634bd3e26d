#ifndef SXL_TRACKING_TRACK_H
#define SXL_TRACKING_TRACK_H

#include "tracking/plan.h"

/* Makes a track call on a job that this thread has entered. */
int32_t sxl_track_entered_job(sxl_job *job, const struct sxl_request *request);

#endif
