/* The CUDA back end's row of the table. */
#include "backends/cuda/device.h"
#include "backends/gpu/engine.h"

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
    .finish = sxl_gpu_finish,
    .builds_kernels = true};
