/* The OpenCL back end, and its open devices. */
#ifndef SXL_BACKENDS_OPENCL_DEVICE_H
#define SXL_BACKENDS_OPENCL_DEVICE_H

#include "backends/gpu/gpu.h"
#include "backends/opencl/api.h"

struct sxl_cl_device {
  struct sxl_gpu gpu;
  cl_device_id id;
  cl_context context;
  cl_command_queue queue;
  cl_ulong largest_buffer;
};

extern const struct sxl_backend sxl_opencl_backend;
extern const struct sxl_gpu_driver sxl_cl_driver;

/* Appends every device of every platform. */
int32_t sxl_opencl_list(struct sxl_device_list *list);

/* Finds the listed device that a user's queue is on, and checks that the queue suits us. */
int32_t sxl_opencl_identify(const struct sxl_device_list *list, void *context, void *queue,
                            const struct sxl_device_info **info);

/* Opens a device that works through the user's queue, or through its own if `queue` is NULL. */
int32_t sxl_opencl_open(const struct sxl_device_info *info, void *queue,
                        struct sxl_device **device);

/* The one OpenCL device of a controller. */
int32_t sxl_cl_device_of(const sxl_controller *controller, struct sxl_cl_device **device);

/* Finds the device that sxl_opencl_list() described. */
int32_t sxl_cl_locate(const struct sxl_device_info *info, cl_platform_id *platform,
                      cl_device_id *device);

/* The log of the last build, which the caller frees, or NULL. The error message is not changed. */
char *sxl_cl_build_log(const struct sxl_cl_device *device, cl_program program);

/* Appends that log to the error message. */
void sxl_cl_append_build_log(const struct sxl_cl_device *device, cl_program program);

#endif
