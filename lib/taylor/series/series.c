#include "config.h"

#include "base/memory.h"
#include "base/processor.h"
#include "taylor/series/series.h"

#include <string.h>

/* As many as functions.c uses at once. */
enum { SPARE_SERIES = 5 };

static int64_t padded(int64_t count) {
  return (count + SXL_SERIES_VECTOR - 1) / SXL_SERIES_VECTOR * SXL_SERIES_VECTOR;
}

static const struct sxl_series_loops *fastest_loops(void) {
#ifdef HAVE_X86_KERNELS
  if (sxl_has_avx2()) {
    return &sxl_series_loops_avx2;
  }
#endif
  return &sxl_series_loops_portable;
}

double sxl_algebra_bytes(struct sxl_orders orders, double count) {
  const double knob_terms = sxl_monomials_count(orders.knobs, orders.knob_order);
  const double terms = sxl_monomials_count(orders.coordinates, orders.order) *
                       (knob_terms > 1.0 ? knob_terms + SXL_SERIES_VECTOR : 1.0);
  return sxl_monomials_bytes(orders.coordinates, orders.order) +
         sxl_monomials_bytes(orders.knobs, orders.knob_order) +
         (count + SPARE_SERIES) * terms * sizeof(double);
}

int32_t sxl_algebra_open(struct sxl_algebra *algebra, struct sxl_orders orders) {
  *algebra = (struct sxl_algebra){.loops = fastest_loops()};
  SXL_TRY(sxl_monomials_build(&algebra->coordinates, orders.coordinates, orders.order));
  SXL_TRY(
      sxl_monomials_build(&algebra->knobs, orders.knobs, orders.knobs > 0 ? orders.knob_order : 0));
  algebra->plain = padded(algebra->coordinates.count);
  algebra->width = padded(algebra->knobs.count - 1);
  algebra->size = algebra->plain + algebra->coordinates.count * algebra->width;
  algebra->is_short = orders.coordinates == SXL_SHORT_VARIABLES && algebra->width == 0 &&
                      orders.order >= SXL_LEAST_SHORT_ORDER && orders.order <= SXL_MOST_SHORT_ORDER;
  return sxl_series_create(algebra, SPARE_SERIES, &algebra->spare);
}

void sxl_algebra_close(struct sxl_algebra *algebra) {
  sxl_monomials_free(&algebra->coordinates);
  sxl_monomials_free(&algebra->knobs);
  free(algebra->spare);
}

int32_t sxl_series_create(const struct sxl_algebra *algebra, int64_t count,
                          struct sxl_series **series) {
  enum { ALIGNMENT = SXL_SERIES_VECTOR * sizeof(double) };
  const size_t each = sizeof **series + (size_t)algebra->size * sizeof(double);
  struct sxl_series *created = sxl_allocate(count + 1, each);
  if (created == NULL) {
    return SXL_ERROR_MEMORY;
  }
  /* The one series too many leaves room to align the terms. */
  char *after = (char *)(created + count);
  double *terms = (double *)(after + (ALIGNMENT - (uintptr_t)after % ALIGNMENT));
  for (int64_t i = 0; i < count; ++i) {
    created[i].terms = terms + i * algebra->size;
  }
  *series = created;
  return SXL_OK;
}

static double *rows_of(const struct sxl_algebra *algebra, const struct sxl_series *a) {
  return a->terms + algebra->plain;
}

static void clear_rows(const struct sxl_algebra *algebra, struct sxl_series *out) {
  memset(rows_of(algebra, out), 0, (size_t)(algebra->size - algebra->plain) * sizeof(double));
  out->has_knobs = true;
}

void sxl_series_add_term(const struct sxl_algebra *algebra, struct sxl_series *out,
                         int32_t monomial, int32_t knob_monomial, double value) {
  const struct sxl_monomials *monomials = &algebra->coordinates;
  if (value == 0.0) {
    return;
  }
  for (int32_t rest = monomial; rest != 0; rest = monomials->lower[rest]) {
    out->coordinates |= 1U << monomials->factor[rest];
  }
  if (knob_monomial == 0) {
    out->terms[monomial] += value;
    return;
  }
  if (!out->has_knobs) {
    clear_rows(algebra, out);
  }
  sxl_series_row(algebra, out, monomial)[knob_monomial - 1] += value;
}

void sxl_series_set(const struct sxl_algebra *algebra, struct sxl_series *out, double value) {
  memset(out->terms, 0, (size_t)algebra->plain * sizeof(double));
  out->terms[0] = value;
  out->coordinates = 0;
  out->has_knobs = false;
}

/* Adds the products of two rows' terms, which have a degree of 2 or more in the knobs. */
static void add_product_of_rows(const struct sxl_algebra *algebra, double *out, double factor,
                                const double *a, const double *b) {
  const struct sxl_monomials *coordinates = &algebra->coordinates;
  const struct sxl_monomials *knobs = &algebra->knobs;
  const int64_t width = algebra->width;
  for (int32_t i = 0; i < coordinates->count; ++i) {
    for (int32_t k = 1; k < knobs->starts[knobs->order]; ++k) {
      const double a_ik = factor * a[i * width + k - 1];
      const int32_t *products = knobs->products + knobs->rows[k];
      const int64_t partners = a_ik != 0.0 ? coordinates->rows[i + 1] - coordinates->rows[i] : 0;
      for (int32_t j = 0; j < partners; ++j) {
        double *sums = out + sxl_monomial_product(coordinates, i, j) * width;
        for (int64_t l = 1; l < knobs->rows[k + 1] - knobs->rows[k]; ++l) {
          sums[products[l] - 1] += a_ik * b[j * width + l - 1];
        }
      }
    }
  }
}

void sxl_series_add_knob_terms(const struct sxl_algebra *algebra, struct sxl_series *out,
                               double factor, const struct sxl_series *a,
                               const struct sxl_series *b) {
  out->coordinates |= a->coordinates | b->coordinates;
  if (!a->has_knobs && !b->has_knobs) {
    return;
  }
  const struct sxl_monomials *monomials = &algebra->coordinates;
  double *sums = rows_of(algebra, out);
  if (!out->has_knobs) {
    clear_rows(algebra, out);
  }
  if (b->has_knobs) {
    algebra->loops->add_row_product(monomials, algebra->width, sums, a == b ? 2.0 * factor : factor,
                                    a->terms, rows_of(algebra, b));
  }
  if (a->has_knobs && a != b) {
    algebra->loops->add_row_product(monomials, algebra->width, sums, factor, b->terms,
                                    rows_of(algebra, a));
  }
  if (a->has_knobs && b->has_knobs && algebra->knobs.order > 1) {
    add_product_of_rows(algebra, sums, factor, rows_of(algebra, a), rows_of(algebra, b));
  }
}

/* A function of one coordinate, such as the momentum, has few terms. */
static bool is_sparse(const struct sxl_series *a) {
  return (a->coordinates & (a->coordinates - 1)) == 0;
}

/* Adds all terms of the product but those of a value with a term without knobs. */
static inline void add_higher_terms(const struct sxl_algebra *algebra, struct sxl_series *out,
                                    double factor, const struct sxl_series *a,
                                    const struct sxl_series *b) {
  const struct sxl_monomials *monomials = &algebra->coordinates;
  if (is_sparse(a)) {
    algebra->loops->add_sparse_product(monomials, out->terms, factor, a->terms, b->terms);
  } else if (is_sparse(b)) {
    algebra->loops->add_sparse_product(monomials, out->terms, factor, b->terms, a->terms);
  } else {
    algebra->loops->add_product(monomials, out->terms, factor, a->terms, b->terms, 0,
                                monomials->order);
  }
  out->coordinates |= a->coordinates | b->coordinates;
  if (a->has_knobs || b->has_knobs) {
    sxl_series_add_knob_terms(algebra, out, factor, a, b);
  }
}

void sxl_series_multiply(const struct sxl_algebra *algebra, struct sxl_series *out,
                         const struct sxl_series *a, const struct sxl_series *b) {
  algebra->loops->combine(algebra->plain, out->terms, b->terms[0], a->terms, a->terms[0], b->terms);
  out->terms[0] = a->terms[0] * b->terms[0];
  out->coordinates = 0;
  out->has_knobs = false;
  add_higher_terms(algebra, out, 1.0, a, b);
}

void sxl_series_add_product(const struct sxl_algebra *algebra, struct sxl_series *out,
                            double factor, const struct sxl_series *a, const struct sxl_series *b) {
  const double value = out->terms[0] + factor * a->terms[0] * b->terms[0];
  if (b->terms[0] != 0.0) {
    algebra->loops->combine(algebra->plain, out->terms, 1.0, out->terms, factor * b->terms[0],
                            a->terms);
  }
  if (a->terms[0] != 0.0) {
    algebra->loops->combine(algebra->plain, out->terms, 1.0, out->terms, factor * a->terms[0],
                            b->terms);
  }
  out->terms[0] = value;
  add_higher_terms(algebra, out, factor, a, b);
}
