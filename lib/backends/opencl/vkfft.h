/* VkFFT's real transforms of a mesh, in place, skipping all but the corner of the periodic grid. */
#ifndef SXL_BACKENDS_OPENCL_VKFFT_H
#define SXL_BACKENDS_OPENCL_VKFFT_H

#include "backends/common/convolution.h"
#include "backends/opencl/device.h"

/* Even after a failure, the caller must destroy a plan that is not NULL. */
int32_t sxl_vkfft_create(const struct sxl_cl_device *device, const struct sxl_mesh *mesh,
                         const struct sxl_mirror *work, struct sxl_transform_plan **plan);
void sxl_vkfft_destroy(struct sxl_transform_plan *plan);

/* Puts a transform on the device's queue, and does not wait for it. */
int32_t sxl_vkfft_enqueue(struct sxl_transform_plan *plan, bool backward);

#endif
