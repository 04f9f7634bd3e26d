/* Shields the process's signal handlers from drivers that replace them as they start up. */
#ifndef SXL_BACKENDS_OPENCL_SIGNALS_H
#define SXL_BACKENDS_OPENCL_SIGNALS_H

#include <stdint.h>

/* Runs `work`, which may start drivers. Until `work` has succeeded once, callers are serialised,
 * and each restores the handlers that it found. */
int32_t sxl_start_drivers(int32_t (*work)(void *), void *context);

#endif
