/* What a checkpoint keeps of a set of slots besides its particles: the queue and the finished
 * tracks. Each walk writes or reads, as its container does. */
#ifndef SXL_IO_CHECKPOINT_SLOTS_H
#define SXL_IO_CHECKPOINT_SLOTS_H

#include "io/checkpoint/container.h"
#include "tracking/job/job.h"
#include "tracking/slots/generation.h"

int32_t sxl_walk_primaries(struct sxl_container *file, struct sxl_primaries *primaries);

int32_t sxl_walk_slots(struct sxl_container *file, struct sxl_beam *beam);

#endif
