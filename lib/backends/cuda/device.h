/* The CUDA back end, and its open devices. */
#ifndef SXL_BACKENDS_CUDA_DEVICE_H
#define SXL_BACKENDS_CUDA_DEVICE_H

#include "backends/cuda/api.h"
#include "backends/cuda/nvrtc.h"

/* It works in the primary context, as CuPy, PyTorch and CUDA.jl do, on a stream of its own. */
struct sxl_cu_device {
  struct sxl_gpu gpu;
  cu_device id;
  cu_context context;
  cu_stream stream;
  struct sxl_nvrtc nvrtc;
};

extern const struct sxl_backend sxl_cuda_backend;
extern const struct sxl_gpu_driver sxl_cu_driver;

int32_t sxl_cuda_list(struct sxl_device_list *list);
int32_t sxl_cuda_open(const struct sxl_device_info *info, struct sxl_device **device);

/* Finds the NVRTC for a device. `problem` becomes NULL, or says why there is none. */
int32_t sxl_cu_find_nvrtc(cu_device id, int *capability, struct sxl_nvrtc *nvrtc,
                          const char **problem);

#endif
