/* The OpenCL back end. */
#ifndef SXL_BACKENDS_OPENCL_OPENCL_H
#define SXL_BACKENDS_OPENCL_OPENCL_H

#include "backends/common/backend.h"

/* Appends every device of every platform. */
int32_t sxl_opencl_list(struct sxl_device_list *list);

/* Finds the listed device that a user's queue is on, and checks that the queue suits us. */
int32_t sxl_opencl_identify(const struct sxl_device_list *list, void *context, void *queue,
                            const struct sxl_device_info **info);

/* Works through the user's queue, or one of its own if that is NULL. */
int32_t sxl_opencl_open(const struct sxl_device_info *info, void *queue,
                        struct sxl_device **device);

#endif
