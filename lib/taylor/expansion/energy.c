#include "taylor/expansion/energy.h"

#include "taylor/series/functions.h"

/* Replaces a by g / (1 + sqrt(1 + outer g)), with g = a (2 + inner a). Nothing cancels in it. */
static void convert(const struct sxl_algebra *algebra, struct sxl_series *a, double inner,
                    double outer, struct sxl_series *work) {
  struct sxl_series *g = &work[0];
  struct sxl_series *denominator = &work[1];
  sxl_series_scale(algebra, g, 2.0, a);
  sxl_series_add_product(algebra, g, inner, a, a);
  sxl_series_scale(algebra, a, outer, g);
  a->terms[0] += 1.0;
  sxl_series_root(algebra, denominator, a);
  denominator->terms[0] += 1.0;
  sxl_series_divide(algebra, a, g, denominator);
}

void sxl_series_to_pzeta(const struct sxl_algebra *algebra, struct sxl_series *delta, double beta0,
                         struct sxl_series *work) {
  convert(algebra, delta, 1.0, beta0 * beta0, work);
}

void sxl_series_to_delta(const struct sxl_algebra *algebra, struct sxl_series *pzeta, double beta0,
                         struct sxl_series *work) {
  convert(algebra, pzeta, beta0 * beta0, 1.0, work);
}
