#include "tracking/records/columns.h"

#include "kernels/state/sampling.h"

enum { N = SXL_PHASE_SPACE };
enum { WEIGHTS, MEANS, COVARIANCES };

void sxl_find_fates(const struct sxl_sampler *sampler, const sxl_particles *particles,
                    struct sxl_fate *fates) {
  const int64_t *ids = sxl_integers(particles, FIELD_PARTICLE_ID);
  const bool by_id = sampler->first_id != SXL_NONE;
  for (int64_t column = 0; by_id && column < sampler->columns; ++column) {
    fates[column] = (struct sxl_fate){sampler->first_id + column, SXL_STATE_ALIVE, 0};
  }
  for (int64_t i = 0; i < particles->count; ++i) {
    if (!by_id || is_in_subset(ids[i], sampler->first_id, sampler->columns)) {
      const int64_t state = sxl_integers(particles, FIELD_STATE)[i];
      fates[by_id ? ids[i] - sampler->first_id : i] = (struct sxl_fate){
          ids[i], state, state > 0 ? 0 : sxl_integers(particles, FIELD_AT_TURN)[i]};
    }
  }
}

int64_t sxl_samples_before(const struct sxl_sampler *sampler, int64_t turn) {
  if (sampler->rows == 0) {
    return 0;
  }
  const int64_t elapsed = turn > sampler->start ? turn - sampler->start : 0;
  const int64_t window = sampler->window;
  const int64_t rest = elapsed % sampler->period;
  const int64_t samples = elapsed / sampler->period * window + (rest < window ? rest : window);
  return sampler->rolling || samples < sampler->rows ? samples : sampler->rows;
}

void sxl_add_sample_columns(struct sxl_table_builder *table, int64_t rows, int64_t columns,
                            struct sxl_sample_columns *out) {
  out->ids = sxl_table_add_integers(table, "particle_id", SXL_SHAPE(columns));
  for (int field = 0; field < SXL_COORDINATES; ++field) {
    out->reals[field] =
        sxl_table_add_reals(table, sxl_fields[field].name, SXL_SHAPE(rows, columns));
  }
  out->turns = sxl_table_add_integers(table, "at_turn", SXL_SHAPE(rows, columns));
  out->states = sxl_table_add_integers(table, "state", SXL_SHAPE(rows, columns));
}

void sxl_add_moment_columns(struct sxl_table_builder *table, int64_t rows,
                            struct sxl_sample_columns *out) {
  out->turns = sxl_table_add_integers(table, "at_turn", SXL_SHAPE(rows));
  out->counts = sxl_table_add_integers(table, "count", SXL_SHAPE(rows));
  out->reals[WEIGHTS] = sxl_table_add_reals(table, "weight", SXL_SHAPE(rows));
  out->reals[MEANS] = sxl_table_add_reals(table, "mean", SXL_SHAPE(rows, N));
  out->reals[COVARIANCES] = sxl_table_add_reals(table, "covariance", SXL_SHAPE(rows, N, N));
}

void sxl_write_moments(const struct sxl_sample_columns *out, int64_t row,
                       const struct sxl_moments *sample) {
  const bool taken = sample->turn != SXL_NONE;
  out->turns[row] = sample->turn;
  out->counts[row] = taken ? sample->count : 0;
  out->reals[WEIGHTS][row] = taken ? sample->weight : NAN;
  for (int a = 0; a < N; ++a) {
    out->reals[MEANS][row * N + a] = taken ? sample->mean[a] : NAN;
    for (int b = 0; b < N; ++b) {
      out->reals[COVARIANCES][(row * N + a) * N + b] = taken ? sample->covariance[a][b] : NAN;
    }
  }
}
