/* The CUDA back end's row of the table. */
#include "backends/common/convolution.h"
#include "backends/cuda/device.h"
#include "backends/gpu/engine.h"

static int32_t refuse(struct sxl_convolution *convolution) {
  return SXL_FAIL(SXL_ERROR_UNSUPPORTED,
                  "particle-in-cell and the Poisson solver need a Fourier transform, which the "
                  "CUDA back end lacks; instead of %s, use the device \"opencl\" or \"cpu\"",
                  convolution->device->info.id);
}

static const struct sxl_convolver convolver = {.create = refuse};

const struct sxl_backend sxl_cuda_backend = {
    .name = "cuda",
    .driver = "CUDA",
    .absence = "No CUDA driver (libcuda.so.1) was found, or it sees no GPU.",
    .list = sxl_cuda_list,
    .open = sxl_cuda_open,
    .create_engine = sxl_gpu_create_engine,
    .destroy_engine = sxl_gpu_destroy_engine,
    .prepare = sxl_gpu_prepare,
    .track = sxl_gpu_track,
    .run_pass = sxl_gpu_run_pass,
    .convolver = &convolver,
    .builds_kernels = true};
