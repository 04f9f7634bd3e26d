/* The statistics of a BeamStatsMonitor, from its sums. */
#ifndef SXL_TRACKING_RECORDS_BIN_STATISTICS_H
#define SXL_TRACKING_RECORDS_BIN_STATISTICS_H

#include "base/table.h"
#include "compiler/elements/binning.h"

/* A way to divide the beam, such as into bunches. Each entry of `shape` sums adjacent bins. */
struct sxl_bin_level {
  const char *prefix; /* Of the columns' names. */
  struct sxl_shape shape;
  int64_t bins_per_entry;
};

/* Adds a column for each statistic that the table does not have yet. */
void sxl_add_statistics(struct sxl_table_builder *table, const struct sxl_monitor_binning *binning,
                        const double *values, struct sxl_bin_level level);

#endif
