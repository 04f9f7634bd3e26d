/* Elementary functions of series. In each, `out` is none of the arguments. */
#ifndef SXL_TAYLOR_SERIES_FUNCTIONS_H
#define SXL_TAYLOR_SERIES_FUNCTIONS_H

#include "taylor/series/series.h"

/* The highest degree that a term can have, in coordinates and knobs together. */
enum { SXL_MOST_SERIES_DEGREE = 2 * SXL_MOST_SERIES_ORDER };

static inline int sxl_series_degree(const struct sxl_algebra *algebra, const struct sxl_series *a) {
  return (a->coordinates != 0 ? algebra->coordinates.order : 0) +
         (a->has_knobs ? algebra->knobs.order : 0);
}

/* Each costs about one product. */
void sxl_series_divide(const struct sxl_algebra *algebra, struct sxl_series *out,
                       const struct sxl_series *a, const struct sxl_series *b);
void sxl_series_invert(const struct sxl_algebra *algebra, struct sxl_series *out, double numerator,
                       const struct sxl_series *b);
void sxl_series_root(const struct sxl_algebra *algebra, struct sxl_series *out,
                     const struct sxl_series *a);

/* The sum of coefficients[n] (a - a0)^n, for n up to sxl_series_degree(), with a0 the value. */
void sxl_series_expand(const struct sxl_algebra *algebra, struct sxl_series *out,
                       const double *coefficients, const struct sxl_series *a);

void sxl_series_log(const struct sxl_algebra *algebra, struct sxl_series *out,
                    const struct sxl_series *a);

/* The angle of the point (x, y). */
void sxl_series_atan2(const struct sxl_algebra *algebra, struct sxl_series *out,
                      const struct sxl_series *y, const struct sxl_series *x);

#endif
