/* What a checkpoint keeps of particles: each field in a section of its name. */
#ifndef SXL_IO_CHECKPOINT_FIELDS_H
#define SXL_IO_CHECKPOINT_FIELDS_H

#include "io/checkpoint/container.h"

/* Writes or reads the fields, as the container does. `fields` is indexed by enum sxl_field, and the
 * values of one field lie `stride` bytes apart. A field that is NULL is written with its
 * default. */
int32_t sxl_walk_fields(struct sxl_container *file, void *const *fields, int64_t count,
                        size_t stride);

#endif
