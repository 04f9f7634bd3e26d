/* Truncated power series in coordinates and in knobs, each with an order of its own: a term is kept
 * if neither its degree in the coordinates nor its degree in the knobs exceeds that order.
 *
 * Each coefficient is right to its own rounding, however the variables are scaled, and one that a
 * symmetry makes 0 stays 0. */
#ifndef SXL_TAYLOR_SERIES_SERIES_H
#define SXL_TAYLOR_SERIES_SERIES_H

#include "taylor/series/loops.h"
#include "taylor/series/watch.h"

#include <stdbool.h>

/* The terms without knobs come first, one for each monomial of the coordinates; so terms[0] is the
 * value. Then each such monomial has a row, with its products with the knobs' monomials but 1. */
struct sxl_series {
  double *terms;
  uint32_t coordinates; /* A bit for each coordinate that it may depend on. */
  bool has_knobs;       /* Without it the rows count as 0, whatever they hold. */
};

struct sxl_orders {
  int coordinates, order; /* There are at most 32 coordinates. */
  int knobs, knob_order;
};

/* An algebra serves one thread, since the functions work in its spare series. */
struct sxl_algebra {
  struct sxl_monomials coordinates, knobs;
  int64_t plain; /* The room for the terms without knobs. */
  int64_t width; /* The room for one row. */
  int64_t size;  /* The room for all terms. */
  bool is_short; /* Its series are short in the sense of loops.h. */
  const struct sxl_series_loops *loops;
  struct sxl_series *spare;
  struct sxl_watch *watch; /* If the owner sets it, tapes and substitutions report to it. */
};

/* The memory that an algebra and `count` series take. */
double sxl_algebra_bytes(struct sxl_orders orders, double count);

/* `algebra` is to be closed even after a failure. */
int32_t sxl_algebra_open(struct sxl_algebra *algebra, struct sxl_orders orders);
void sxl_algebra_close(struct sxl_algebra *algebra);

/* Makes `count` series that are 0, in one block that free() takes. */
int32_t sxl_series_create(const struct sxl_algebra *algebra, int64_t count,
                          struct sxl_series **series);

/* The terms of a monomial with the knobs' monomials, from number 1 on. */
static inline double *sxl_series_row(const struct sxl_algebra *algebra, const struct sxl_series *a,
                                     int32_t monomial) {
  return a->terms + algebra->plain + monomial * algebra->width;
}

/* `monomial` and `knob_monomial` are numbers of the algebra's two sets of monomials. */
static inline double sxl_series_term(const struct sxl_algebra *algebra, const struct sxl_series *a,
                                     int32_t monomial, int32_t knob_monomial) {
  if (knob_monomial == 0) {
    return a->terms[monomial];
  }
  return a->has_knobs ? sxl_series_row(algebra, a, monomial)[knob_monomial - 1] : 0.0;
}

void sxl_series_add_term(const struct sxl_algebra *algebra, struct sxl_series *out,
                         int32_t monomial, int32_t knob_monomial, double value);

void sxl_series_set(const struct sxl_algebra *algebra, struct sxl_series *out, double value);

/* out = alpha a, and out = alpha a + beta b. `out` may be either. A call costs as much as the work
 * at a low order, so these are inline. */
static inline void sxl_series_scale(const struct sxl_algebra *algebra, struct sxl_series *out,
                                    double alpha, const struct sxl_series *a) {
  out->coordinates = a->coordinates;
  out->has_knobs = a->has_knobs;
  algebra->loops->scale(a->has_knobs ? algebra->size : algebra->plain, out->terms, alpha, a->terms);
}

static inline void sxl_series_combine(const struct sxl_algebra *algebra, struct sxl_series *out,
                                      double alpha, const struct sxl_series *a, double beta,
                                      const struct sxl_series *b) {
  const bool both = a->has_knobs && b->has_knobs;
  if (a->has_knobs != b->has_knobs) {
    algebra->loops->scale(algebra->size - algebra->plain, out->terms + algebra->plain,
                          a->has_knobs ? alpha : beta,
                          (a->has_knobs ? a : b)->terms + algebra->plain);
  }
  out->coordinates = a->coordinates | b->coordinates;
  out->has_knobs = a->has_knobs || b->has_knobs;
  algebra->loops->combine(both ? algebra->size : algebra->plain, out->terms, alpha, a->terms, beta,
                          b->terms);
}

static inline void sxl_series_copy(const struct sxl_algebra *algebra, struct sxl_series *out,
                                   const struct sxl_series *a) {
  sxl_series_scale(algebra, out, 1.0, a);
}

/* out = a b, and out += factor a b. `out` is neither a nor b. */
void sxl_series_multiply(const struct sxl_algebra *algebra, struct sxl_series *out,
                         const struct sxl_series *a, const struct sxl_series *b);
void sxl_series_add_product(const struct sxl_algebra *algebra, struct sxl_series *out,
                            double factor, const struct sxl_series *a, const struct sxl_series *b);

/* As sxl_series_add_product(), for only the terms that hold a knob. */
void sxl_series_add_knob_terms(const struct sxl_algebra *algebra, struct sxl_series *out,
                               double factor, const struct sxl_series *a,
                               const struct sxl_series *b);

/* The series without its terms in the knobs. It shares the memory of `a`. */
static inline struct sxl_series sxl_series_plain(const struct sxl_series *a) {
  return (struct sxl_series){a->terms, a->coordinates, false};
}

#endif
