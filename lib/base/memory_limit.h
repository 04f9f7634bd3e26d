/* Linux grants more memory than it has, and kills the process that then fills it. So work that may
 * be large is measured first, and refused with the size that it needs. */
#ifndef SXL_BASE_MEMORY_LIMIT_H
#define SXL_BASE_MEMORY_LIMIT_H

#include "base/memory.h"

/* The bytes that this process may fill: the host's physical memory, or any lower limit on it. */
int64_t sxl_host_memory(void);

/* Fails if `bytes` exceeds `limit`. `work` is the subject of the message, such as "the job". */
static inline int32_t sxl_check_memory(const char *work, double bytes, int64_t limit) {
  SXL_CHECK(bytes <= (double)limit, SXL_ERROR_MEMORY,
            "%s needs %.0f bytes of memory, but there is room for only %" PRId64
            " (%.1f GB against %.1f GB)",
            work, bytes, limit, 1e-9 * bytes, 1e-9 * (double)limit);
  return SXL_OK;
}

#endif
