/* The OpenCL back end's row of the table. */
#include "backends/gpu/engine.h"
#include "backends/opencl/device.h"

static int32_t open_device(const struct sxl_device_info *info, struct sxl_device **device) {
  return sxl_opencl_open(info, NULL, device);
}

const struct sxl_backend sxl_opencl_backend = {.name = "opencl",
                                               .driver = "OpenCL",
                                               .absence = "No OpenCL driver was found.",
                                               .list = sxl_opencl_list,
                                               .open = open_device,
                                               .create_engine = sxl_gpu_create_engine,
                                               .destroy_engine = sxl_gpu_destroy_engine,
                                               .prepare = sxl_gpu_prepare,
                                               .track = sxl_gpu_track,
                                               .run_pass = sxl_gpu_run_pass,
                                               .finish = sxl_gpu_finish,
                                               .builds_kernels = true};
