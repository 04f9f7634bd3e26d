#include "taylor/series/substitution.h"

#include "base/memory.h"

#include <string.h>

/* The monomials form a tree, which is walked depth first, so that only one power of each degree is
 * held at a time. */
struct substitution {
  const struct sxl_algebra *from, *to;
  int64_t count;
  const struct sxl_series *series, *arguments;
  struct sxl_series *results;
  struct sxl_series *powers; /* By degree, and then one for a coefficient. */
  bool *is_needed;           /* Whether a series has the monomial, or one beyond it in the tree. */
  /* No argument has a value or a knob, so a power has no terms below its own degree. */
  bool is_centred;
};

static bool has_knob_terms(const struct sxl_algebra *algebra, const struct sxl_series *a,
                           int32_t monomial) {
  const double *row = sxl_series_row(algebra, a, monomial);
  for (int64_t k = 0; a->has_knobs && k < algebra->width; ++k) {
    if (row[k] != 0.0) {
      return true;
    }
  }
  return false;
}

static void find_needed(const struct substitution *work) {
  const struct sxl_monomials *monomials = &work->from->coordinates;
  for (int32_t monomial = monomials->count - 1; monomial > 0; --monomial) {
    for (int64_t i = 0; i < work->count && !work->is_needed[monomial]; ++i) {
      work->is_needed[monomial] = work->series[i].terms[monomial] != 0.0 ||
                                  has_knob_terms(work->from, &work->series[i], monomial);
    }
    work->is_needed[monomials->lower[monomial]] |= work->is_needed[monomial];
  }
}

/* A multiple of the vector's width, below which a power has only zeros. */
static int64_t first_term(const struct substitution *work, int degree) {
  const struct sxl_monomials *monomials = &work->to->coordinates;
  const int32_t first = degree <= monomials->order ? monomials->starts[degree] : monomials->count;
  return first - first % SXL_SERIES_VECTOR;
}

static void add_power(const struct substitution *work, struct sxl_series *sum, double factor,
                      int degree) {
  const struct sxl_series *power = &work->powers[degree];
  if (!work->is_centred) {
    sxl_series_combine(work->to, sum, 1.0, sum, factor, power);
    return;
  }
  const int64_t first = first_term(work, degree);
  work->to->loops->combine(work->to->plain - first, sum->terms + first, 1.0, sum->terms + first,
                           factor, power->terms + first);
  sum->coordinates |= power->coordinates;
}

static void raise_power(const struct substitution *work, int degree,
                        const struct sxl_series *argument) {
  const struct sxl_algebra *to = work->to;
  const struct sxl_series *power = &work->powers[degree];
  struct sxl_series *next = &work->powers[degree + 1];
  if (!work->is_centred || degree == 0) {
    sxl_series_multiply(to, next, power, argument);
    return;
  }
  const int64_t first = first_term(work, degree + 1);
  memset(next->terms + first, 0, (size_t)(to->plain - first) * sizeof(double));
  to->loops->add_sparse_product(&to->coordinates, next->terms, 1.0, power->terms, argument->terms);
  next->coordinates = power->coordinates | argument->coordinates;
}

static void add_terms(const struct substitution *work, int32_t monomial,
                      const struct sxl_series *power) {
  const struct sxl_algebra *to = work->to;
  struct sxl_series *coefficient = &work->powers[work->from->coordinates.order + 1];
  for (int64_t i = 0; i < work->count; ++i) {
    const struct sxl_series *a = &work->series[i];
    if (has_knob_terms(work->from, a, monomial)) {
      coefficient->terms[0] = a->terms[monomial];
      coefficient->has_knobs = true;
      memcpy(coefficient->terms + to->plain, sxl_series_row(work->from, a, monomial),
             (size_t)to->width * sizeof(double));
      sxl_series_add_product(to, &work->results[i], 1.0, coefficient, power);
    } else if (a->terms[monomial] != 0.0) {
      add_power(work, &work->results[i], a->terms[monomial],
                work->from->coordinates.degrees[monomial]);
    }
  }
}

static int32_t visit(const struct substitution *work, int32_t monomial) {
  const struct sxl_monomials *monomials = &work->from->coordinates;
  const int degree = monomials->degrees[monomial];
  add_terms(work, monomial, &work->powers[degree]);
  for (int factor = monomials->factor[monomial];
       degree < monomials->order && factor < monomials->variables; ++factor) {
    const int32_t next = sxl_monomial_product(monomials, monomial, 1 + factor);
    if (work->is_needed[next]) {
      raise_power(work, degree, &work->arguments[factor]);
      SXL_TRY(visit(work, next));
    }
  }
  return sxl_watch_count(work->to->watch, work->to->size);
}

int32_t sxl_series_substitute(const struct sxl_algebra *from, int64_t count,
                              const struct sxl_series *series, const struct sxl_algebra *to,
                              const struct sxl_series *arguments, struct sxl_series *results) {
  struct substitution work = {from, to, count, series, arguments, results, NULL, NULL, true};
  for (int i = 0; i < from->coordinates.variables; ++i) {
    work.is_centred &= arguments[i].terms[0] == 0.0 && !arguments[i].has_knobs;
  }
  SXL_NEW(work.is_needed, from->coordinates.count);
  int32_t status = sxl_series_create(to, from->coordinates.order + 2, &work.powers);
  if (status == SXL_OK) {
    for (int64_t i = 0; i < count; ++i) {
      sxl_series_set(to, &results[i], 0.0);
    }
    find_needed(&work);
    work.powers[0].terms[0] = 1.0;
    status = visit(&work, 0);
  }
  free(work.powers);
  free(work.is_needed);
  return status;
}

void sxl_series_differentiate(const struct sxl_algebra *algebra, struct sxl_series *out,
                              const struct sxl_series *a, int coordinate) {
  const struct sxl_monomials *monomials = &algebra->coordinates;
  memset(out->terms, 0, (size_t)(a->has_knobs ? algebra->size : algebra->plain) * sizeof(double));
  out->coordinates = a->coordinates;
  out->has_knobs = a->has_knobs;
  for (int32_t monomial = 0; monomial < monomials->starts[monomials->order]; ++monomial) {
    const int32_t higher = sxl_monomial_product(monomials, monomial, 1 + coordinate);
    int power = 1;
    for (int32_t rest = monomial; rest != 0; rest = monomials->lower[rest]) {
      power += monomials->factor[rest] == coordinate;
    }
    out->terms[monomial] = power * a->terms[higher];
    if (a->has_knobs) {
      algebra->loops->scale(algebra->width, sxl_series_row(algebra, out, monomial), power,
                            sxl_series_row(algebra, a, higher));
    }
  }
}
