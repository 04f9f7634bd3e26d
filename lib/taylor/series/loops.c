#include "taylor/series/loops.h"

#include "backends/cpu/kernel.h"
#include "taylor/series/short_loops.h"

static void scale(int64_t count, double *out, double alpha, const double *a) {
  for (int64_t i = 0; i < count; i += SXL_SERIES_VECTOR) {
    *(vector *)(out + i) = alpha * *(const vector *)(a + i);
  }
}

static void combine(int64_t count, double *out, double alpha, const double *a, double beta,
                    const double *b) {
  for (int64_t i = 0; i < count; i += SXL_SERIES_VECTOR) {
    *(vector *)(out + i) = alpha * *(const vector *)(a + i) + beta * *(const vector *)(b + i);
  }
}

static inline void scatter(double *out, const int32_t *products, double factor, const double *terms,
                           int32_t begin, int32_t end) {
  _Pragma("GCC unroll 4") for (int32_t j = begin; j < end; ++j) {
    out[products[j]] += factor * terms[j];
  }
}

/* The monomials of the second degree come in the order of these loops, so they need no table. */
static inline void add_second_degree(int variables, double *out, double factor, const double *a,
                                     const double *b) {
  _Pragma("GCC unroll 5") for (int i = 1; i <= variables; ++i) {
    const double a_i = factor * a[i];
    const double b_i = factor * b[i];
    *out++ += a_i * b[i];
    _Pragma("GCC unroll 4") for (int j = i + 1; j <= variables; ++j) {
      *out++ += a_i * b[j] + b_i * a[j];
    }
  }
}

/* The pairs (i, j) and (j, i) have one product, so each monomial meets only those after it. A ring
 * with a plane of symmetry leaves half of all terms 0, and their rows are skipped. */
static void add_product(const struct sxl_monomials *monomials, double *out, double factor,
                        const double *a, const double *b, int least, int most) {
  enum { WITHOUT_ZETA = 5 }; /* The usual number of variables, for which the loops are unrolled. */
  const int32_t *starts = monomials->starts;
  if (most == 2 && monomials->variables == WITHOUT_ZETA) {
    add_second_degree(WITHOUT_ZETA, out + starts[2], factor, a, b);
    return;
  }
  for (int degree = 1; 2 * degree <= most; ++degree) {
    const int32_t end = starts[most - degree + 1];
    for (int32_t i = starts[degree]; i < starts[degree + 1]; ++i) {
      const int32_t *products = monomials->products + monomials->rows[i];
      const int32_t begin = least > 2 * degree ? starts[least - degree] : i + 1;
      const double a_i = factor * a[i];
      const double b_i = factor * b[i];
      if (least <= 2 * degree) {
        out[products[i]] += a_i * b[i];
      }
      if (a_i != 0.0 && b_i != 0.0 && a != b) {
        _Pragma("GCC unroll 4") for (int32_t j = begin; j < end; ++j) {
          out[products[j]] += a_i * b[j] + b_i * a[j];
        }
      } else if (a_i != 0.0) {
        scatter(out, products, a_i + b_i, b, begin, end);
      } else if (b_i != 0.0) {
        scatter(out, products, b_i, a, begin, end);
      }
    }
  }
}

static void add_sparse_product(const struct sxl_monomials *monomials, double *out, double factor,
                               const double *a, const double *b) {
  const int order = monomials->order;
  for (int32_t i = 1; i < monomials->starts[order]; ++i) {
    if (a[i] != 0.0) {
      scatter(out, monomials->products + monomials->rows[i], factor * a[i], b, 1,
              monomials->starts[order - monomials->degrees[i] + 1]);
    }
  }
}

static inline __attribute__((always_inline)) void add_rows(const struct sxl_monomials *monomials,
                                                           int64_t width, double *out,
                                                           double factor, const double *a,
                                                           const double *rows) {
  for (int32_t i = 0; i < monomials->count; ++i) {
    const double a_i = factor * a[i];
    if (a_i == 0.0) {
      continue;
    }
    const int32_t *products = monomials->products + monomials->rows[i];
    const int64_t end = monomials->rows[i + 1] - monomials->rows[i];
    for (int64_t j = 0; j < end; ++j) {
      double *sum = out + products[j] * width;
      for (int64_t k = 0; k < width; k += SXL_SERIES_VECTOR) {
        *(vector *)(sum + k) += a_i * *(const vector *)(rows + j * width + k);
      }
    }
  }
}

/* A few knobs are the usual case, and a constant width takes the innermost loop away. */
static void add_row_product(const struct sxl_monomials *monomials, int64_t width, double *out,
                            double factor, const double *a, const double *rows) {
  enum { ONE = SXL_SERIES_VECTOR, TWO = 2 * ONE };
  if (width == ONE) {
    add_rows(monomials, ONE, out, factor, a, rows);
  } else if (width == TWO) {
    add_rows(monomials, TWO, out, factor, a, rows);
  } else {
    add_rows(monomials, width, out, factor, a, rows);
  }
}

const struct sxl_series_loops FOR_THIS_SET(sxl_series_loops) = {
    scale,           combine,
    add_product,     add_sparse_product,
    add_row_product, {SHORT_LOOPS(2), SHORT_LOOPS(3)}};
