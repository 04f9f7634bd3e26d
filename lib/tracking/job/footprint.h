/* Whether a job fits its device. */
#ifndef SXL_TRACKING_JOB_FOOTPRINT_H
#define SXL_TRACKING_JOB_FOOTPRINT_H

#include "tracking/job/job.h"

/* Refuses a job whose lines, sets and records, and `more` bytes, exceed the device's memory. */
int32_t sxl_check_footprint(sxl_job *job, int64_t more);

/* As sxl_check_footprint(), for a planned call. It also finds any buffer that is too large. */
int32_t sxl_check_sets_fit(sxl_job *job);

/* The bytes left for new records. Those of `replaced`, which may be NULL, do not count as taken. */
int64_t sxl_memory_for_records(const sxl_job *job, const struct sxl_beam *replaced);

#endif
