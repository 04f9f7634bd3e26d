#ifndef SXL_JOB_CONTROLLER_H
#define SXL_JOB_CONTROLLER_H

#include "job/backend.h"

struct sxl_controller {
  struct sxl_object object;
  struct sxl_device **devices;
  int64_t count, capacity;
};

extern const struct sxl_class sxl_controller_class;

#endif
