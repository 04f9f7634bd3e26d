/* What a checkpoint keeps of a line. Each walk writes or reads, as its container does. */
#ifndef SXL_IO_CHECKPOINT_LINE_H
#define SXL_IO_CHECKPOINT_LINE_H

#include "base/options.h"
#include "io/checkpoint/container.h"
#include "lattice/elements.h"

/* Needs the lock; reading needs a new buffer. Where the line came from the JSON `first_source`,
 * which may be NULL, that text is not kept again. Lines with one digest track alike, users'
 * functions aside. */
int32_t sxl_walk_line(struct sxl_container *file, sxl_elements *elements, const char *first_source);

/* All but those whose bits are set in `left_out`. Those that a file lacks keep their values. */
int32_t sxl_walk_options(struct sxl_container *file, const struct sxl_option *options,
                         double *values, unsigned left_out);

#endif
