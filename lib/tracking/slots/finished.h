/* Where finished tracks go: a record, a histogram, both or neither. */
#ifndef SXL_TRACKING_SLOTS_FINISHED_H
#define SXL_TRACKING_SLOTS_FINISHED_H

#include "tracking/slots/slot_sets.h"

/* These two are called before and after `count` tracks are written to finished.tracks. */
int32_t sxl_finished_reserve(const sxl_job *job, struct sxl_slots *slots, int64_t count);
int32_t sxl_finished_store(sxl_job *job, struct sxl_beam *beam, int64_t count);

/* Makes a new set of the tracks that were kept, in the order of their ids. */
int32_t sxl_finished_copy(const struct sxl_beam *beam, sxl_particles **particles);

void sxl_finished_clear(struct sxl_finished *finished);

#endif
