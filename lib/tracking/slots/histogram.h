/* Counts finished tracks by up to three of their fields, and adds up their weights. */
#ifndef SXL_TRACKING_SLOTS_HISTOGRAM_H
#define SXL_TRACKING_SLOTS_HISTOGRAM_H

#include "base/exact_sum.h"
#include "base/mirror.h"
#include "kernels/auxiliary/slots.h"

/* A zeroed struct means no histogram. Each array has an entry for the tracks outside, and then one
 * for each bin. */
struct sxl_histogram {
  struct sxl_binning binning;
  int64_t bin_count;
  int64_t *counts;
  struct sxl_sums weights;
  struct sxl_mirror fresh; /* What STAGE_BIN counts. */
};

/* Adds an axis along the field `name`, and empties the histogram. */
int32_t sxl_histogram_add_axis(struct sxl_histogram *histogram, const char *name,
                               struct sxl_axis axis);

/* These two are called before and after STAGE_BIN runs over `count` tracks. */
void sxl_histogram_begin(struct sxl_histogram *histogram);
int32_t sxl_histogram_accumulate(struct sxl_histogram *histogram, struct sxl_mirror *tracks,
                                 int64_t count);

int32_t sxl_histogram_tabulate(const struct sxl_histogram *histogram, sxl_table **table);

void sxl_histogram_clear(struct sxl_histogram *histogram);
void sxl_histogram_free(struct sxl_histogram *histogram);

#endif
