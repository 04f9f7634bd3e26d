/* The optics at the nodes of a quadrature around the ring, as intrabeam scattering needs them. */
#ifndef SXL_OPTICS_RING_SAMPLES_H
#define SXL_OPTICS_RING_SAMPLES_H

#include "optics/rows.h"

/* It starts zeroed. The caller frees `items`, even after a failure. */
struct sxl_ring_samples {
  struct sxl_ring_sample *items;
  int64_t count, capacity;
};

int32_t sxl_sample_ring(const struct sxl_passage *passage, const struct sxl_rows *rows,
                        struct sxl_ring_samples *samples);

#endif
