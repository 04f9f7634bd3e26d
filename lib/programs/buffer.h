/* A user's array on a device. */
#ifndef SXL_PROGRAMS_BUFFER_H
#define SXL_PROGRAMS_BUFFER_H

#include "backends/common/controller.h"
#include "backends/opencl/device.h"
#include "programs/numbers.h"
#include "programs/usage.h"

struct sxl_buffer {
  struct sxl_object object;
  sxl_controller *controller;
  struct sxl_cl_device *device;
  const struct sxl_number_type *type;
  int64_t count;
  cl_mem memory;
  pthread_mutex_t usage_mutex;
  struct sxl_usage usage;
};

extern const struct sxl_class sxl_buffer_class;

#endif
