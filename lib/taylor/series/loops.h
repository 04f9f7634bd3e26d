/* The inner loops of the series' arithmetic, compiled once for each instruction set. They fuse no
 * multiplication with an addition, and every set does the same operations on each term, so all give
 * the same bits. */
#ifndef SXL_TAYLOR_SERIES_LOOPS_H
#define SXL_TAYLOR_SERIES_LOOPS_H

#include "taylor/series/monomials.h"

/* Every `count` and `width` below is a multiple of this. */
enum { SXL_SERIES_VECTOR = 4 };

struct sxl_series_loops {
  /* out = alpha a, and out = alpha a + beta b. `out` may be either. */
  void (*scale)(int64_t count, double *out, double alpha, const double *a);
  void (*combine)(int64_t count, double *out, double alpha, const double *a, double beta,
                  const double *b);

  /* Adds `factor` times the terms of a b with degrees from `least` to `most`, leaving out those
   * that a constant term takes part in. It reads only degrees below `most`, so with one degree,
   * `out` may be a or b. */
  void (*add_product)(const struct sxl_monomials *monomials, double *out, double factor,
                      const double *a, const double *b, int least, int most);

  /* As add_product() for all degrees, with a cost that follows the terms of a that are not 0. */
  void (*add_sparse_product)(const struct sxl_monomials *monomials, double *out, double factor,
                             const double *a, const double *b);

  /* Adds factor a B, where each term of B and of `out` is a row of `width` numbers. */
  void (*add_row_product)(const struct sxl_monomials *monomials, int64_t width, double *out,
                          double factor, const double *a, const double *rows);
};

extern const struct sxl_series_loops sxl_series_loops_portable, sxl_series_loops_avx2;

#endif
