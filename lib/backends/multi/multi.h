/* The multi-device back end. A job sees it as the host's CPU, but the devices share each launch. */
#ifndef SXL_BACKENDS_MULTI_MULTI_H
#define SXL_BACKENDS_MULTI_MULTI_H

#include "backends/common/controller.h"

/* `host` describes a CPU device, which runs the passes. The result uses the controller's devices
 * for as long as the controller lives. */
int32_t sxl_multi_open(const sxl_controller *controller, const struct sxl_device_info *host,
                       struct sxl_device **device);

#endif
