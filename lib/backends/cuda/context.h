/* The driver works in the calling thread's current context, which is the caller's own. So each
 * piece of our work enters the device's context, and then leaves it. */
#ifndef SXL_BACKENDS_CUDA_CONTEXT_H
#define SXL_BACKENDS_CUDA_CONTEXT_H

#include "backends/cuda/device.h"

int32_t sxl_cu_enter(const struct sxl_cu_device *device);

/* As sxl_cu_enter(), for work on memory. It waits for what users have queued, on any stream, before
 * they last handed a view back. */
int32_t sxl_cu_enter_in_order(const struct sxl_cu_device *device);

/* Passes on `status`. Only a broken context cannot be left, and the next call reports that. */
int32_t sxl_cu_leave(int32_t status);

/* For a release, which reports nothing and leaves the error message alone. It waits for the work
 * that may use what is released. Returns whether it has entered. */
bool sxl_cu_enter_to_release(const struct sxl_cu_device *device);

/* Waits for our stream. */
int32_t sxl_cu_finish(const struct sxl_gpu *gpu);

#endif
