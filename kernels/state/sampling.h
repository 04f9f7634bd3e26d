/* The turns and the particles that a monitor samples. */
#ifndef SXL_KERNELS_STATE_SAMPLING_H
#define SXL_KERNELS_STATE_SAMPLING_H

#include "kernels/dialect/real.h"
#include "kernels/interface/launch.h"

/* The row of the record that `turn` is written to, or SXL_NONE. */
INLINE int64_t sample_row(const struct sxl_sampler *sampler, int64_t turn) {
  const int64_t elapsed = turn - sampler->start;
  if (elapsed < 0 || sampler->rows == 0 || elapsed % sampler->period >= sampler->window) {
    return SXL_NONE;
  }
  const int64_t sample = elapsed / sampler->period * sampler->window + elapsed % sampler->period;
  if (sampler->rolling) {
    return sample % sampler->rows;
  }
  return sample < sampler->rows ? sample : (int64_t)SXL_NONE;
}

INLINE int is_in_subset(int64_t id, int64_t first_id, int64_t id_count) {
  return id >= first_id && id - first_id < id_count;
}

#endif
