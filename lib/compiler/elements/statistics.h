/* The statistics of a BeamStatsMonitor: their names, and the sums that they need. */
#ifndef SXL_COMPILER_ELEMENTS_STATISTICS_H
#define SXL_COMPILER_ELEMENTS_STATISTICS_H

#include "base/error.h"
#include "kernels/collective/bins.h"

#include <stdbool.h>

enum sxl_statistic_kind {
  /* These are of the reading `a`, and a covariance also of `b`. */
  STATISTIC_SUM,
  STATISTIC_MEAN,
  STATISTIC_SIGMA,
  STATISTIC_COVARIANCE,
  /* These are of the plane with the position `a` and the momentum `b`. */
  STATISTIC_PROJECTED,
  STATISTIC_EMITTANCE, /* It and all that follow come from the normal modes. */
  STATISTIC_BETA,
  STATISTIC_ALPHA,
  STATISTIC_DISPERSION /* Of the coordinate `a`. */
};

struct sxl_statistic {
  char name[32];
  enum sxl_statistic_kind kind;
  int a, b;
  bool is_normalised;
};

enum { SXL_MOST_STATISTICS = 96 };

struct sxl_statistics {
  struct sxl_statistic items[SXL_MOST_STATISTICS];
  int count;
};

/* The name of a reading before READ_ONE. */
const char *sxl_reading_name(int reading);

/* Reads names that are joined by commas. An empty text gives Xsuite's default. */
int32_t sxl_parse_statistics(const char *text, struct sxl_statistics *statistics);

/* Sets needed[a][b], with a <= b, for each sum of weight * a * b that the statistics need. */
void sxl_find_needed_sums(const struct sxl_statistics *statistics, bool needed[READINGS][READINGS]);

#endif
