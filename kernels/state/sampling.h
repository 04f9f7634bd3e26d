/* The turns and the particles that a monitor samples. */
#ifndef SXL_KERNELS_STATE_SAMPLING_H
#define SXL_KERNELS_STATE_SAMPLING_H

#include "kernels/dialect/real.h"
#include "kernels/interface/launch.h"

/* The row of the record that `turn` is written to, or SXL_NONE. */
INLINE int64_t sample_row(const struct sxl_probe *probe, int64_t turn) {
  const int64_t elapsed = turn - probe->start;
  if (elapsed < 0 || probe->rows == 0 || elapsed % probe->period >= probe->window) {
    return SXL_NONE;
  }
  const int64_t sample = elapsed / probe->period * probe->window + elapsed % probe->period;
  if (probe->rolling) {
    return sample % probe->rows;
  }
  return sample < probe->rows ? sample : SXL_NONE;
}

INLINE int is_in_subset(int64_t id, int64_t first_id, int64_t id_count) {
  return id >= first_id && id - first_id < id_count;
}

#endif
