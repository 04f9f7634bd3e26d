#include "backends/table.h"

#include "backends/cpu/cpu.h"
#include "backends/cuda/device.h"
#include "backends/opencl/device.h"

const struct sxl_backend *const sxl_backends[] = {&sxl_cpu_backend, &sxl_opencl_backend,
                                                  &sxl_cuda_backend, NULL};
