/* An open OpenCL device, and the programs built for it. */
#ifndef SXL_BACKENDS_OPENCL_DEVICE_H
#define SXL_BACKENDS_OPENCL_DEVICE_H

#include "backends/opencl/api.h"
#include "backends/opencl/opencl.h"

enum { BUILD_OPTION_BYTES = 320 };

struct sxl_cl_program {
  char options[BUILD_OPTION_BYTES];
  char *appendix;
  cl_program program;
};

struct sxl_cl_device {
  struct sxl_device head;
  cl_device_id id;
  cl_context context;
  cl_command_queue queue;
  bool is_cpu;
  cl_uint vector_width;
  size_t largest_team;
  cl_ulong largest_buffer;

  /* Jobs share programs, but not kernels, whose arguments are not safe to set from two threads. */
  pthread_mutex_t program_mutex;
  struct sxl_cl_program *programs;
  int64_t program_count, program_capacity;
};

extern const struct sxl_backend sxl_opencl_backend;

/* The kernels' source, a line to each string. */
extern const char *const sxl_kernel_source[];
extern const unsigned sxl_kernel_source_lines;

static inline bool sxl_cl_acts_as_gpu(const struct sxl_cl_device *device) {
  return !device->is_cpu || device->head.options[OPTION_EMULATE_GPU] != 0.0;
}

/* The one OpenCL device of a controller. */
int32_t sxl_cl_device_of(const sxl_controller *controller, struct sxl_cl_device **device);

/* Finds the device that sxl_opencl_list() described. */
int32_t sxl_cl_locate(const struct sxl_device_info *info, cl_platform_id *platform,
                      cl_device_id *device);

/* The log of the last build, which the caller frees; or NULL. It leaves the error message alone. */
char *sxl_cl_build_log(const struct sxl_cl_device *device, cl_program program);

/* Appends that log to the error message. */
void sxl_cl_append_build_log(const struct sxl_cl_device *device, cl_program program);

/* Makes a kernel from the source, followed by `appendix`, as built with `options`, building it only
 * the first time. */
int32_t sxl_cl_create_kernel(struct sxl_cl_device *device, const char *options,
                             const char *appendix, const char *name, cl_kernel *kernel);

#endif
