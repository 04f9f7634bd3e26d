#include "tracking/records/bin_statistics.h"

#include "tracking/records/beam_modes.h"

#include <stdio.h>

enum { N = SXL_PHASE_SPACE };

/* The sums of weight * a * b over some bins. */
struct sums {
  double of[READINGS][READINGS];
};

static void add_bins(const struct sxl_monitor_binning *binning, const double *values, int64_t first,
                     int64_t count, struct sums *sums) {
  for (int term = 0; term < binning->rule.term_count; ++term) {
    double sum = 0.0;
    for (int64_t bin = first; bin < first + count; ++bin) {
      sum += values[term * binning->bins + bin];
    }
    const short *factors = binning->rule.terms[term];
    sums->of[factors[0]][factors[1]] = sums->of[factors[1]][factors[0]] = sum;
  }
}

/* As in Xsuite, the moments of an empty bin are 0. */
static double mean_of(const struct sums *sums, int a, int b) {
  const double weight = sums->of[READ_ONE][READ_ONE];
  return weight > 0.0 ? sums->of[a][b] / weight : 0.0;
}

static double covariance_of(const struct sums *sums, int a, int b) {
  return mean_of(sums, a, b) - mean_of(sums, a, READ_ONE) * mean_of(sums, b, READ_ONE);
}

static bool find_modes(const struct sums *sums, struct sxl_beam_mode *modes) {
  static const int canonical[N] = {FIELD_X, FIELD_PX, FIELD_Y, FIELD_PY, FIELD_ZETA, READ_PZETA};
  struct sxl_beam_covariance covariance;
  for (int i = 0; i < N; ++i) {
    covariance.mean[i] = mean_of(sums, canonical[i], READ_ONE);
    for (int j = 0; j < N; ++j) {
      covariance.at[i][j] = covariance_of(sums, canonical[i], canonical[j]);
    }
  }
  return sums->of[READ_ONE][READ_ONE] >= 1.0 && sxl_find_beam_modes(&covariance, modes);
}

/* The slope of a coordinate against pzeta within the longitudinal mode, at a fixed zeta. */
static double dispersion_of(const struct sxl_beam_mode *mode, int a) {
  const double *zeta = mode->shape[FIELD_ZETA];
  const double *pzeta = mode->shape[FIELD_DELTA];
  return (pzeta[a] * zeta[FIELD_ZETA] - zeta[a] * zeta[FIELD_DELTA]) /
         (pzeta[FIELD_DELTA] * zeta[FIELD_ZETA] - zeta[FIELD_DELTA] * zeta[FIELD_DELTA]);
}

/* `modes` is NULL if the beam has none. */
static double evaluate(const struct sxl_statistic *statistic, const struct sums *sums,
                       const struct sxl_beam_mode *modes) {
  const int a = statistic->a;
  const int b = statistic->b;
  const double unit = statistic->is_normalised ? mean_of(sums, READ_BETA_GAMMA, READ_ONE) : 1.0;
  switch (statistic->kind) {
  case STATISTIC_SUM:
    return sums->of[a][READ_ONE];
  case STATISTIC_MEAN:
    return mean_of(sums, a, READ_ONE);
  case STATISTIC_SIGMA:
    return sqrt(fmax(covariance_of(sums, a, a), 0.0));
  case STATISTIC_COVARIANCE:
    return covariance_of(sums, a, b);
  case STATISTIC_PROJECTED:
    return unit * sqrt(fmax(covariance_of(sums, a, a) * covariance_of(sums, b, b) -
                                covariance_of(sums, a, b) * covariance_of(sums, a, b),
                            0.0));
  case STATISTIC_EMITTANCE:
    return modes != NULL ? unit * modes[a / 2].emittance : NAN;
  case STATISTIC_BETA:
    return modes != NULL ? modes[a / 2].shape[a][a] : NAN;
  case STATISTIC_ALPHA:
    return modes != NULL ? -modes[a / 2].shape[a][a + 1] : NAN;
  default:
    return modes != NULL ? dispersion_of(&modes[FIELD_ZETA / 2], a) : NAN;
  }
}

void sxl_add_statistics(struct sxl_table_builder *table, const struct sxl_monitor_binning *binning,
                        const double *values, struct sxl_bin_level level) {
  const struct sxl_statistics *statistics = &binning->statistics;
  double *columns[SXL_MOST_STATISTICS] = {0};
  bool needs_modes = false;
  for (int i = 0; table->status == SXL_OK && i < statistics->count; ++i) {
    char name[64];
    (void)snprintf(name, sizeof name, "%s%s", level.prefix, statistics->items[i].name);
    columns[i] =
        sxl_table_has(table->table, name) ? NULL : sxl_table_add_reals(table, name, level.shape);
    needs_modes |= statistics->items[i].kind >= STATISTIC_EMITTANCE;
  }
  const int64_t entries = table->status == SXL_OK ? binning->bins / level.bins_per_entry : 0;
  struct sums sums = {0};
  for (int64_t entry = 0; entry < entries; ++entry) {
    add_bins(binning, values, entry * level.bins_per_entry, level.bins_per_entry, &sums);
    struct sxl_beam_mode modes[SXL_BEAM_MODES];
    const bool has_modes = needs_modes && find_modes(&sums, modes);
    for (int i = 0; i < statistics->count; ++i) {
      if (columns[i] != NULL) {
        columns[i][entry] = evaluate(&statistics->items[i], &sums, has_modes ? modes : NULL);
      }
    }
  }
}
