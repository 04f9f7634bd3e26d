/* Drops lost particles from an index list, in the memory where their states are. */
#ifndef SXL_TRACKING_JOB_PACKING_H
#define SXL_TRACKING_JOB_PACKING_H

#include "tracking/job/job.h"

/* Keeps the order of the others, and drops empty cohorts. A failure changes no cohort. Afterwards
 * the list may be current only on the device, so the host must fetch it before reading it. */
int32_t sxl_pack_beam(const sxl_job *job, struct sxl_beam *beam);

#endif
