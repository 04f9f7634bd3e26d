/* The inner loops of the series' arithmetic, compiled once for each instruction set. They fuse no
 * multiplication with an addition, and every set does the same operations on each term, so all give
 * the same bits. */
#ifndef SXL_TAYLOR_SERIES_LOOPS_H
#define SXL_TAYLOR_SERIES_LOOPS_H

#include "taylor/series/monomials.h"

/* Every `count` and `width` below is a multiple of this. */
enum { SXL_SERIES_VECTOR = 4 };

/* A short series has the usual five variables, the order 2 or 3, and no knobs. */
enum { SXL_SHORT_VARIABLES = 5, SXL_LEAST_SHORT_ORDER = 2, SXL_MOST_SHORT_ORDER = 3 };
enum { SXL_MOST_SHORT_TERMS = 56 };

/* The operations on short series of one order. Each is told the value of its result. Only in a sum
 * may `out` be an argument. */
struct sxl_short_loops {
  /* out = factors[0] a + factors[1] b */
  void (*sum)(double *out, double value, const double *factors, const double *a, const double *b);
  /* out = a b + c. In a sparse product, a depends on the last variable alone. */
  void (*product)(double *out, double value, const double *a, const double *b, const double *c);
  void (*sparse_product)(double *out, double value, const double *a, const double *b,
                         const double *c);
  void (*square)(double *out, double value, const double *a, const double *c);
  /* out = a / b, and the root of a. Neither reads the value of a. */
  void (*quotient)(double *out, double value, const double *a, const double *b);
  void (*root)(double *out, double value, const double *a);
};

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

  struct sxl_short_loops of_short_order[SXL_MOST_SHORT_ORDER - SXL_LEAST_SHORT_ORDER + 1];
};

extern const struct sxl_series_loops sxl_series_loops_portable, sxl_series_loops_avx2;

#endif
