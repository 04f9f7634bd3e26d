/* What a checkpoint keeps of each object. Every walk writes or reads, as its container does. */
#ifndef SXL_IO_CHECKPOINT_CHECKPOINT_H
#define SXL_IO_CHECKPOINT_CHECKPOINT_H

#include "io/checkpoint/container.h"
#include "io/checkpoint/line.h"
#include "tracking/job/job.h"

/* ---- sets.c ---- */

/* An entered job's options, and each set with its records, queue and finished tracks. Reading needs
 * a job of the same lines that has never tracked, with sets of the same sizes. */
int32_t sxl_walk_job_state(struct sxl_container *file, sxl_job *job);

/* Gives a new job the sets that such a walk needs. */
int32_t sxl_add_saved_sets(struct sxl_container *file, sxl_job *job);

/* ---- fields.c ---- */

/* `fields` is indexed by enum sxl_field, and the values of one field lie `stride` bytes apart. A
 * field that is NULL is written with its default. */
int32_t sxl_walk_fields(struct sxl_container *file, void *const *fields, int64_t count,
                        size_t stride);

/* ---- slots.c ---- */

struct sxl_primaries;
int32_t sxl_walk_primaries(struct sxl_container *file, struct sxl_primaries *primaries);

int32_t sxl_walk_slots(struct sxl_container *file, struct sxl_beam *beam);

#endif
