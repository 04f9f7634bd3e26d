/* What a checkpoint keeps of a line. Each walk writes or reads, as its container does. */
#ifndef SXL_IO_CHECKPOINT_LINE_H
#define SXL_IO_CHECKPOINT_LINE_H

#include "base/options.h"
#include "io/checkpoint/container.h"
#include "lattice/elements.h"

/* The caller holds the line's lock. Reading needs a new, empty line. If the line came from the text
 * `first_json`, which may be NULL, that text is not stored again. Lines with the same digest track
 * alike, except for users' functions. */
int32_t sxl_walk_line(struct sxl_container *file, sxl_elements *elements, const char *first_json);

/* Walks the options, except those whose bits are set in `left_out`. An option that the file lacks
 * keeps its value. */
int32_t sxl_walk_options(struct sxl_container *file, const struct sxl_option *options,
                         double *values, unsigned left_out);

#endif
