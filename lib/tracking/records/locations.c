/* The table of a MultiElementMonitor, which joins the samples of all its places. */
#include "base/memory_limit.h"
#include "base/table.h"
#include "tracking/records/records.h"

#include <math.h>

enum { POSITION = SXL_PHASE_SPACE, COLUMNS };

static void copy_location(const struct sxl_records *records, const struct sxl_record *record,
                          double position, double *const *columns) {
  const struct sxl_sampling *sampling = &record->monitor.sampling;
  const int64_t plane = sampling->sampler.rows * sampling->sampler.columns;
  const double *samples = (const double *)records->samples.host + sampling->sampler.offset;
  for (int64_t i = 0; i < plane; ++i) {
    for (int column = 0; !isnan(samples[SXL_COORDINATES * plane + i]) && column < COLUMNS;
         ++column) {
      columns[column][i * sampling->locations + sampling->location] =
          column == POSITION ? position : samples[column * plane + i];
    }
  }
}

int32_t sxl_records_tabulate_locations(struct sxl_records *records, const struct sxl_record *record,
                                       const double *positions, sxl_table **table) {
  const struct sxl_sampler *sampler = &record->monitor.sampling.sampler;
  const int64_t locations = record->monitor.sampling.locations;
  const double entries = (double)sampler->rows * (double)sampler->columns * (double)locations;
  SXL_TRY(sxl_check_memory("the record", entries * COLUMNS * sizeof(double), sxl_host_memory()));
  SXL_TRY(sxl_mirror_fetch(&records->samples, NULL));
  struct sxl_table_builder builder = {0};
  double *columns[COLUMNS];
  for (int column = 0; column < COLUMNS; ++column) {
    columns[column] =
        sxl_table_add_reals(&builder, column == POSITION ? "s" : sxl_fields[column].name,
                            SXL_SHAPE(sampler->rows, sampler->columns, locations));
    for (int64_t i = 0; builder.status == SXL_OK && i < (int64_t)entries; ++i) {
      columns[column][i] = NAN;
    }
  }
  for (int64_t i = 0; builder.status == SXL_OK && i < records->count; ++i) {
    const struct sxl_monitor *other = &records->items[i].monitor;
    if (other->element == record->monitor.element && other->sampling.location != SXL_NONE) {
      copy_location(records, &records->items[i], positions[other->place], columns);
    }
  }
  return sxl_table_finish(&builder, table);
}
