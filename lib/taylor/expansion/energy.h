/* Conversions between series of delta, which particles hold, and of pzeta, which is conjugate to
 * zeta. With beta0, (1 + delta)^2 = 1 + 2 pzeta + (beta0 pzeta)^2. */
#ifndef SXL_TAYLOR_EXPANSION_ENERGY_H
#define SXL_TAYLOR_EXPANSION_ENERGY_H

#include "taylor/series/series.h"

#include <math.h>

static inline double sxl_pzeta_of(double delta, double beta0) {
  const double g = 2.0 * delta + delta * delta;
  return g / (1.0 + sqrt(1.0 + beta0 * beta0 * g));
}

static inline double sxl_delta_of(double pzeta, double beta0) {
  const double g = 2.0 * pzeta + beta0 * beta0 * pzeta * pzeta;
  return g / (1.0 + sqrt(1.0 + g));
}

/* Each replaces the series by that of the other coordinate. `work` is two more series. */
void sxl_series_to_pzeta(const struct sxl_algebra *algebra, struct sxl_series *delta, double beta0,
                         struct sxl_series *work);
void sxl_series_to_delta(const struct sxl_algebra *algebra, struct sxl_series *pzeta, double beta0,
                         struct sxl_series *work);

#endif
