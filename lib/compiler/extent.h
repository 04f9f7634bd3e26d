/* The limits on what a line may ask of the compiler. An element may stand at many places, and ask
 * for many kicks at each, so a short description can stand for any amount of work. */
#ifndef SXL_COMPILER_EXTENT_H
#define SXL_COMPILER_EXTENT_H

#include "lattice/elements.h"

enum { SXL_MOST_STREAM_MIB = 512 };

/* Checks what can be counted before anything is lowered. */
int32_t sxl_check_extent(const sxl_elements *elements);

static inline int32_t sxl_check_stream_bytes(int64_t bytes) {
  SXL_CHECK(bytes <= (int64_t)SXL_MOST_STREAM_MIB << 20, SXL_ERROR_UNSUPPORTED,
            "the compiled line would take more than %d MiB; ask for fewer kicks",
            SXL_MOST_STREAM_MIB);
  return SXL_OK;
}

#endif
