/* The tracks that wait for a slot. A primary waits as its description, and takes no memory. */
#ifndef SXL_TRACKING_SLOTS_QUEUE_H
#define SXL_TRACKING_SLOTS_QUEUE_H

#include "tracking/slots/slot_sets.h"

/* `rows` holds the real fields of listed primaries, and is NULL for those of a source. */
int32_t sxl_queue_primaries(sxl_job *job, int64_t set, const struct sxl_primaries *primaries,
                            const double *rows);

/* The number of queued secondaries, plus the primaries that start before `limit`. */
int64_t sxl_queue_count(const struct sxl_queue *queue, struct sxl_position limit);

/* In a line with barriers, a queued primary that starts before `end` holds the other tracks back:
 * the result is the earlier of its start and `rear`. For any other set it is `rear`. */
struct sxl_position sxl_rear_with_primaries(const struct sxl_beam *beam, struct sxl_position rear,
                                            struct sxl_position end);

/* Reserves capacity for this many more secondaries on the device. */
int32_t sxl_queue_reserve(const sxl_job *job, struct sxl_beam *beam, int64_t secondaries);

/* Fills as many of the listed vacancies as it can. */
int32_t sxl_queue_admit(sxl_job *job, struct sxl_beam *beam, int64_t vacancies,
                        struct sxl_position limit);

#endif
