/* Sorts a set's tracks into cohorts after each exchange. On a device with memory of its own, the
 * tracks and the index list stay there, and the host gets only a summary of each cohort. */
#ifndef SXL_TRACKING_SLOTS_SORTING_H
#define SXL_TRACKING_SLOTS_SORTING_H

#include "tracking/slots/slot_sets.h"

/* As sxl_job_gather(), for a set of slots. */
int32_t sxl_sort_tracks(sxl_job *job, struct sxl_beam *beam, struct sxl_cohorts *cohorts,
                        int64_t state);

#endif
