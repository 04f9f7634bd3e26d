/* The OpenCL back end. */
#ifndef SXL_OPENCL_OPENCL_H
#define SXL_OPENCL_OPENCL_H

#include "job/backend.h"

/* Appends every device of every platform. */
int32_t sxl_opencl_list(struct sxl_device_list *list);
int32_t sxl_opencl_open(const struct sxl_device_info *info, struct sxl_device **device);

#endif
