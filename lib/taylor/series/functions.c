#include "taylor/series/functions.h"

#include "kernels/math/maths.h"

/* The algebra's spare series. The first two serve the quotient, the root and the expansion, which
 * the other functions call. */
enum { FIRST, SECOND, NUMERATOR, DENOMINATOR, RATE };

/* Replaces the terms without knobs by their quotient with those of b, degree after degree. */
static void divide_plain(const struct sxl_algebra *algebra, struct sxl_series *out,
                         const struct sxl_series *b) {
  const struct sxl_monomials *monomials = &algebra->coordinates;
  const double inverse = 1.0 / b->terms[0];
  const double value = out->terms[0] / b->terms[0];
  algebra->loops->combine(algebra->plain, out->terms, inverse, out->terms, -value * inverse,
                          b->terms);
  out->terms[0] = value;
  for (int degree = 2; b->coordinates != 0 && degree <= monomials->order; ++degree) {
    algebra->loops->add_product(monomials, out->terms, -inverse, b->terms, out->terms, degree,
                                degree);
  }
  out->coordinates |= b->coordinates;
}

static void invert_plain(const struct sxl_algebra *algebra, struct sxl_series *out,
                         const struct sxl_series *b) {
  sxl_series_set(algebra, out, 1.0);
  divide_plain(algebra, out, b);
}

/* Solves p q = a for the knobs' terms of q, whose others are right already; p is a known series or
 * q itself. `gain` is the inverse of the slope of p q by q. Each round gains an order in the knobs.
 */
static void solve_knob_terms(const struct sxl_algebra *algebra, struct sxl_series *q,
                             const struct sxl_series *p, const struct sxl_series *a,
                             const struct sxl_series *gain) {
  struct sxl_series *residual = &algebra->spare[SECOND];
  for (int round = 0; round < algebra->knobs.order; ++round) {
    sxl_series_copy(algebra, residual, a);
    sxl_series_add_knob_terms(algebra, residual, -1.0, p, q);
    sxl_series_add_knob_terms(algebra, q, 1.0, residual, gain);
  }
}

void sxl_series_divide(const struct sxl_algebra *algebra, struct sxl_series *out,
                       const struct sxl_series *a, const struct sxl_series *b) {
  const struct sxl_series plain = sxl_series_plain(a);
  sxl_series_copy(algebra, out, &plain);
  divide_plain(algebra, out, b);
  if (a->has_knobs || b->has_knobs) {
    invert_plain(algebra, &algebra->spare[FIRST], b);
    solve_knob_terms(algebra, out, b, a, &algebra->spare[FIRST]);
  }
}

void sxl_series_invert(const struct sxl_algebra *algebra, struct sxl_series *out, double numerator,
                       const struct sxl_series *b) {
  sxl_series_set(algebra, &algebra->spare[NUMERATOR], numerator);
  sxl_series_divide(algebra, out, &algebra->spare[NUMERATOR], b);
}

void sxl_series_root(const struct sxl_algebra *algebra, struct sxl_series *out,
                     const struct sxl_series *a) {
  const struct sxl_monomials *monomials = &algebra->coordinates;
  const struct sxl_series plain = sxl_series_plain(a);
  const double value = sqrt(a->terms[0]);
  const double slope = 0.5 / value;
  sxl_series_scale(algebra, out, slope, &plain);
  out->terms[0] = value;
  for (int degree = 2; degree <= monomials->order; ++degree) {
    algebra->loops->add_product(monomials, out->terms, -slope, out->terms, out->terms, degree,
                                degree);
  }
  if (a->has_knobs) {
    struct sxl_series *gain = &algebra->spare[FIRST];
    invert_plain(algebra, gain, out);
    sxl_series_scale(algebra, gain, 0.5, gain);
    solve_knob_terms(algebra, out, out, a, gain);
  }
}

void sxl_series_expand(const struct sxl_algebra *algebra, struct sxl_series *out,
                       const double *coefficients, const struct sxl_series *a) {
  const int degree = sxl_series_degree(algebra, a);
  struct sxl_series *offset = &algebra->spare[FIRST];
  /* Horner's sum alternates between two series, and must end in `out`. */
  struct sxl_series *sums[] = {out, &algebra->spare[SECOND]};
  sxl_series_copy(algebra, offset, a);
  offset->terms[0] = 0.0;
  sxl_series_set(algebra, sums[degree % 2], coefficients[degree]);
  for (int n = degree - 1; n >= 0; --n) {
    sxl_series_multiply(algebra, sums[n % 2], sums[(n + 1) % 2], offset);
    sums[n % 2]->terms[0] = coefficients[n];
  }
}

/* Multiplies or divides each term by its degree. The first is Euler's operator, which obeys the
 * chain rule as a derivative does, and loses no order. */
static void weigh_by_degree(const struct sxl_algebra *algebra, struct sxl_series *out,
                            bool divides) {
  const int32_t knob_terms = out->has_knobs ? algebra->knobs.count : 1;
  for (int32_t i = 0; i < algebra->coordinates.count; ++i) {
    for (int32_t k = 0; k < knob_terms; ++k) {
      const int degree = algebra->coordinates.degrees[i] + algebra->knobs.degrees[k];
      double *term = k == 0 ? &out->terms[i] : &sxl_series_row(algebra, out, i)[k - 1];
      *term = divides && degree > 0 ? *term / degree : *term * degree;
    }
  }
}

static struct sxl_series *rate_of(const struct sxl_algebra *algebra, const struct sxl_series *a) {
  struct sxl_series *rate = &algebra->spare[RATE];
  sxl_series_copy(algebra, rate, a);
  weigh_by_degree(algebra, rate, false);
  return rate;
}

void sxl_series_log(const struct sxl_algebra *algebra, struct sxl_series *out,
                    const struct sxl_series *a) {
  sxl_series_divide(algebra, out, rate_of(algebra, a), a);
  weigh_by_degree(algebra, out, true);
  out->terms[0] = sxl_log(a->terms[0]);
}

void sxl_series_atan2(const struct sxl_algebra *algebra, struct sxl_series *out,
                      const struct sxl_series *y, const struct sxl_series *x) {
  struct sxl_series *numerator = &algebra->spare[NUMERATOR];
  struct sxl_series *denominator = &algebra->spare[DENOMINATOR];
  sxl_series_multiply(algebra, numerator, x, rate_of(algebra, y));
  sxl_series_add_product(algebra, numerator, -1.0, y, rate_of(algebra, x));
  sxl_series_multiply(algebra, denominator, x, x);
  sxl_series_add_product(algebra, denominator, 1.0, y, y);
  sxl_series_divide(algebra, out, numerator, denominator);
  weigh_by_degree(algebra, out, true);
  out->terms[0] = sxl_atan2(y->terms[0], x->terms[0]);
}
