/* Keeps compiled kernels on disk, in $XDG_CACHE_HOME/sixlane/cuda. The cache only saves time, so
 * none of its failures is an error. */
#ifndef SXL_BACKENDS_CUDA_CACHE_H
#define SXL_BACKENDS_CUDA_CACHE_H

#include "backends/cuda/nvrtc.h"

/* Beyond this size, the files that were used longest ago are removed. */
enum { SXL_CU_CACHE_BYTES = 256 << 20 };

/* A hash of all that an image comes from. */
uint64_t sxl_cu_cache_key(const struct sxl_nvrtc *nvrtc, const struct sxl_nvrtc_input *input);

/* Returns false if the image is absent or damaged. The caller frees it in either case. */
bool sxl_cu_cache_read(uint64_t key, struct sxl_cu_image *image);

void sxl_cu_cache_write(uint64_t key, const struct sxl_cu_image *image);

#endif
