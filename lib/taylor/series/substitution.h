/* Putting series in the place of the coordinates of others, and differentiating by a coordinate. */
#ifndef SXL_TAYLOR_SERIES_SUBSTITUTION_H
#define SXL_TAYLOR_SERIES_SUBSTITUTION_H

#include "taylor/series/series.h"

/* Evaluates `count` series of the algebra `from` at `arguments`, one for each of its coordinates.
 * The arguments and the results belong to the algebra `to`, which has the same knobs and may be the
 * same. The results are none of the other series. The cost is about one product in `to` for each
 * monomial of `from` that is used, and with knobs one more for each series. Arguments that have
 * the value 0 and no knobs cost much less. */
int32_t sxl_series_substitute(const struct sxl_algebra *from, int64_t count,
                              const struct sxl_series *series, const struct sxl_algebra *to,
                              const struct sxl_series *arguments, struct sxl_series *results);

/* The derivative by one coordinate. Its terms of the highest degree are unknown, and are left 0.
 * `out` is not a. */
void sxl_series_differentiate(const struct sxl_algebra *algebra, struct sxl_series *out,
                              const struct sxl_series *a, int coordinate);

#endif
