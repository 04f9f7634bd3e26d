/* The library's own access to an sxl_source. */
#ifndef SXL_BEAMS_SOURCE_H
#define SXL_BEAMS_SOURCE_H

#include "beams/distribution.h"

/* The primaries with the ids [begin, end), from the source as it is now. */
int32_t sxl_source_describe(const sxl_source *source, int64_t begin, int64_t end,
                            struct sxl_primaries *primaries);

struct sxl_beam_description sxl_source_beam(const sxl_source *source);

#endif
