/* The kernels, as compiled for one instruction set. */
#ifndef SXL_BACKENDS_CPU_KERNEL_H
#define SXL_BACKENDS_CPU_KERNEL_H

#include "backends/common/backend.h"

#if defined(SXL_AVX512)
#define FOR_THIS_SET(name) name##_avx512
#elif defined(SXL_AVX2)
#define FOR_THIS_SET(name) name##_avx2
#elif defined(SXL_NEON)
#define FOR_THIS_SET(name) name##_neon
#else
#define FOR_THIS_SET(name) name##_portable
#endif

struct worker;

struct sxl_cpu_passes {
  int lanes;
  void (*run[SXL_PASS_KINDS])(const void *settings, const struct worker *worker);
};

/* A tracking kernel, compiled for one number of ways. */
struct sxl_cpu_kernel {
  int32_t team_size;
  void (*track_team)(const struct sxl_launch *launch, int32_t team);
};

/* The wide kernel has the better throughput, and the narrow one suits a few particles. */
#define SXL_DECLARE_KERNELS(set) \
  extern const struct sxl_cpu_passes sxl_passes_##set; \
  extern const struct sxl_cpu_kernel sxl_narrow_##set; \
  extern const struct sxl_cpu_kernel sxl_wide_##set

SXL_DECLARE_KERNELS(portable);
SXL_DECLARE_KERNELS(avx2);
SXL_DECLARE_KERNELS(avx512);
SXL_DECLARE_KERNELS(neon);

#endif
