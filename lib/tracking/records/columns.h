/* The columns that all tables of samples have. */
#ifndef SXL_TRACKING_RECORDS_COLUMNS_H
#define SXL_TRACKING_RECORDS_COLUMNS_H

#include "base/table.h"
#include "tracking/records/records.h"

/* What a column shows of its particle besides the samples. The turn is 0 unless the particle is
 * lost. */
struct sxl_fate {
  int64_t id, state, turn;
};

/* Finds the fate for each of a sampler's columns. The ids and positions must be current on the
 * host. */
void sxl_find_fates(const struct sxl_sampler *sampler, const sxl_particles *particles,
                    struct sxl_fate *fates);

/* The number of samples that a monitor takes before a turn: at most its rows, unless it is
 * rolling. */
int64_t sxl_samples_before(const struct sxl_sampler *sampler, int64_t turn);

struct sxl_sample_columns {
  double *reals[SXL_COORDINATES]; /* The coordinates; or the weights, means and covariances. */
  int64_t *ids, *turns, *states, *counts;
};

void sxl_add_sample_columns(struct sxl_table_builder *table, int64_t rows, int64_t columns,
                            struct sxl_sample_columns *out);
void sxl_add_moment_columns(struct sxl_table_builder *table, int64_t rows,
                            struct sxl_sample_columns *out);

void sxl_write_moments(const struct sxl_sample_columns *out, int64_t row,
                       const struct sxl_moments *sample);

#endif
