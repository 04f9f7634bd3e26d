#ifndef SXL_BACKENDS_COMMON_CONTROLLER_H
#define SXL_BACKENDS_COMMON_CONTROLLER_H

#include "backends/common/backend.h"
#include "base/ranks.h"

struct sxl_controller {
  struct sxl_object object;
  struct sxl_device **devices;
  int64_t count, capacity;
  struct sxl_device *multi; /* Represents all the devices, if there are several. */
  struct sxl_ranks ranks;
};

extern const struct sxl_class sxl_controller_class;

/* Checks that a listed device may join a new controller, and reserves its entry of `devices`. */
int32_t sxl_controller_reserve(sxl_controller *controller, const struct sxl_device_info *info);

/* The device that a job works on. */
static inline struct sxl_device *sxl_joint_device(const sxl_controller *controller) {
  return controller->multi != NULL ? controller->multi : controller->devices[0];
}

#endif
