/* The tracking kernel, as compiled for one instruction set and one number of ways. */
#ifndef SXL_CPU_KERNEL_H
#define SXL_CPU_KERNEL_H

#include "job/backend.h"

struct sxl_cpu_kernel {
  int32_t team_size;
  void (*track_team)(const struct sxl_launch *launch, int32_t team);
};

/* The wide kernel has the better throughput, and the narrow one suits a few particles. */
#define SXL_DECLARE_KERNELS(set) \
  extern const struct sxl_cpu_kernel sxl_narrow_##set; \
  extern const struct sxl_cpu_kernel sxl_wide_##set

SXL_DECLARE_KERNELS(portable);
SXL_DECLARE_KERNELS(avx2);
SXL_DECLARE_KERNELS(avx512);
SXL_DECLARE_KERNELS(neon);

#endif
