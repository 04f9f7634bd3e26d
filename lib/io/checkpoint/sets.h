/* What a checkpoint keeps of a job's particle sets, and of what its monitors and collective
 * elements hold of each. Each walk writes or reads, as its container does. */
#ifndef SXL_IO_CHECKPOINT_SETS_H
#define SXL_IO_CHECKPOINT_SETS_H

#include "io/checkpoint/container.h"
#include "tracking/job/job.h"

/* An entered job's options, and each set with its records, queue and finished tracks. Reading needs
 * a job of the same lines that has never tracked, with sets of the same sizes. */
int32_t sxl_walk_job_state(struct sxl_container *file, sxl_job *job);

/* Gives a new job the sets that such a walk needs. */
int32_t sxl_add_saved_sets(struct sxl_container *file, sxl_job *job);

#endif
