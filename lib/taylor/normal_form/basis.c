#include "taylor/normal_form/basis.h"

#include "base/memory.h"

/* The coefficients of (1 + t)^(degree - row) (1 - t)^row. */
static double *krawtchouk_of(const struct sxl_basis *basis, int degree, int row) {
  const int64_t side = basis->order + 1;
  return basis->krawtchouk + (degree * side + row) * side;
}

static void fill_krawtchouk(const struct sxl_basis *basis) {
  basis->krawtchouk[0] = 1.0;
  for (int degree = 1; degree <= basis->order; ++degree) {
    for (int row = 0; row <= degree; ++row) {
      const double *lower = krawtchouk_of(basis, degree - 1, row < degree ? row : row - 1);
      double *terms = krawtchouk_of(basis, degree, row);
      for (int power = 0; power < degree; ++power) {
        terms[power] += lower[power];
        terms[power + 1] += row < degree ? lower[power] : -lower[power];
      }
    }
  }
}

static void list_monomials(const struct sxl_basis *basis) {
  const struct sxl_monomials *monomials = &basis->algebra.coordinates;
  for (int32_t monomial = 0; monomial < monomials->count; ++monomial) {
    int *powers = basis->powers[monomial];
    sxl_monomial_powers(monomials, monomial, powers);
    for (int position = 0; position < 2 * basis->planes; position += 2) {
      if (powers[position] > 0) {
        --powers[position];
        ++powers[position + 1];
        basis->next[monomial][position / 2] = sxl_monomial_number(monomials, powers);
        ++powers[position];
        --powers[position + 1];
      }
    }
  }
}

int32_t sxl_basis_open(struct sxl_basis *basis, int planes, struct sxl_orders orders) {
  orders.coordinates = planes == SXL_PLANES ? SXL_PHASE_SPACE : SXL_DELTA_VARIABLE + 1;
  *basis = (struct sxl_basis){.planes = planes,
                              .variables = orders.coordinates,
                              .order = orders.order,
                              .knobs = &basis->algebra.knobs};
  SXL_TRY(sxl_algebra_open(&basis->algebra, orders));
  orders.order = 1;
  SXL_TRY(sxl_algebra_open(&basis->linear, orders));
  const int64_t count = basis->algebra.coordinates.count;
  const int64_t side = basis->order + 1;
  SXL_NEW(basis->powers, count);
  SXL_NEW(basis->next, count);
  SXL_NEW(basis->krawtchouk, side * side * side);
  SXL_NEW(basis->multipliers, count * basis->knobs->count);
  fill_krawtchouk(basis);
  list_monomials(basis);
  return SXL_OK;
}

void sxl_basis_close(struct sxl_basis *basis) {
  sxl_algebra_close(&basis->algebra);
  sxl_algebra_close(&basis->linear);
  free(basis->powers);
  free(basis->next);
  free(basis->krawtchouk);
  free(basis->multipliers);
}

static struct sxl_complex times_power_of_i(struct sxl_complex a, int power) {
  const struct sxl_complex turned = power % 2 == 0 ? a : (struct sxl_complex){-a.im, a.re};
  return power % 4 < 2 ? turned : (struct sxl_complex){-turned.re, -turned.im};
}

/* Changes the basis of the terms x^(degree - n) px^n of one plane, which lie at terms[places[n]].
 */
static void change_group(const struct sxl_basis *basis, struct sxl_complex *terms,
                         const int64_t *places, int degree, bool to_real) {
  struct sxl_complex sums[SXL_MOST_SERIES_ORDER + 1];
  for (int n = 0; n <= degree; ++n) {
    sums[n] = (struct sxl_complex){0.0, 0.0};
  }
  for (int row = 0; row <= degree; ++row) {
    const struct sxl_complex term = times_power_of_i(terms[places[row]], to_real ? 0 : 3 * row);
    const double *weights = krawtchouk_of(basis, degree, row);
    for (int n = 0; n <= degree; ++n) {
      sums[n].re += weights[n] * term.re;
      sums[n].im += weights[n] * term.im;
    }
  }
  const double scale = 1.0 / (double)((uint64_t)1 << degree);
  for (int n = 0; n <= degree; ++n) {
    terms[places[n]] = to_real ? times_power_of_i(sums[n], n)
                               : (struct sxl_complex){scale * sums[n].re, scale * sums[n].im};
  }
}

static void change_basis(const struct sxl_basis *basis, int32_t count, struct sxl_complex *terms,
                         bool to_real) {
  int64_t places[SXL_MOST_SERIES_ORDER + 1];
  for (int position = 0; position < 2 * basis->planes; position += 2) {
    for (int32_t first = 1; first < count; ++first) {
      const int degree = basis->powers[first][position];
      if (degree <= 0 || basis->powers[first][position + 1] != 0) {
        continue;
      }
      for (int32_t n = 0, monomial = first; n <= degree; ++n) {
        places[n] = sxl_spectrum_index(basis, 0, monomial);
        monomial = basis->next[monomial][position / 2];
      }
      for (int32_t k = 0; k < basis->knobs->count; ++k) {
        change_group(basis, terms + k, places, degree, to_real);
      }
    }
  }
}

/* `momentum` may be NULL. */
static void component_to_spectrum(const struct sxl_basis *basis, const struct sxl_algebra *algebra,
                                  struct sxl_complex *terms, const struct sxl_series *position,
                                  const struct sxl_series *momentum) {
  struct sxl_complex *term = terms;
  for (int32_t monomial = 0; monomial < algebra->coordinates.count; ++monomial) {
    for (int32_t k = 0; k < basis->knobs->count; ++k, ++term) {
      term->re = sxl_series_term(algebra, position, monomial, k);
      term->im = momentum != NULL ? -sxl_series_term(algebra, momentum, monomial, k) : 0.0;
    }
  }
  change_basis(basis, algebra->coordinates.count, terms, false);
}

void sxl_to_spectrum(const struct sxl_basis *basis, const struct sxl_algebra *algebra,
                     struct sxl_complex *spectrum, const struct sxl_series *map) {
  for (int plane = 0; plane < basis->planes; ++plane, map += 2) {
    component_to_spectrum(basis, algebra, spectrum + sxl_spectrum_index(basis, plane, 0), &map[0],
                          &map[1]);
  }
}

void sxl_function_to_spectrum(const struct sxl_basis *basis, struct sxl_complex *component,
                              const struct sxl_series *function) {
  component_to_spectrum(basis, &basis->algebra, component, function, NULL);
}

void sxl_from_spectrum(const struct sxl_basis *basis, const struct sxl_algebra *algebra,
                       struct sxl_series *map, struct sxl_complex *spent) {
  for (int plane = 0; plane < basis->planes; ++plane, map += 2) {
    struct sxl_complex *term = spent + sxl_spectrum_index(basis, plane, 0);
    change_basis(basis, algebra->coordinates.count, term, true);
    sxl_series_set(algebra, &map[0], 0.0);
    sxl_series_set(algebra, &map[1], 0.0);
    for (int32_t monomial = 0; monomial < algebra->coordinates.count; ++monomial) {
      for (int32_t k = 0; k < basis->knobs->count; ++k, ++term) {
        sxl_series_add_term(algebra, &map[0], monomial, k, term->re);
        sxl_series_add_term(algebra, &map[1], monomial, k, -term->im);
      }
    }
  }
}

void sxl_set_multipliers(const struct sxl_basis *basis, const struct sxl_complex *factors) {
  const struct sxl_monomials *monomials = &basis->algebra.coordinates;
  const struct sxl_monomials *knobs = basis->knobs;
  basis->multipliers[0] = (struct sxl_complex){1.0, 0.0};
  for (int32_t monomial = 1; monomial < monomials->count; ++monomial) {
    struct sxl_complex *multiplier = basis->multipliers + sxl_spectrum_index(basis, 0, monomial);
    const int variable = monomials->factor[monomial];
    if (variable >= 2 * basis->planes) {
      sxl_coefficient_copy(knobs, multiplier, basis->multipliers);
    } else {
      sxl_coefficient_copy(knobs, multiplier, factors + (int64_t)(variable / 2) * knobs->count);
      if (variable % 2 == 0) {
        sxl_coefficient_conjugate(knobs, multiplier);
      }
    }
    sxl_coefficient_multiply(knobs, multiplier,
                             sxl_multiplier_of(basis, monomials->lower[monomial]));
  }
}

struct sxl_harmonic sxl_harmonic_of(const struct sxl_basis *basis, int plane, int32_t monomial) {
  struct sxl_harmonic harmonic = {{0}};
  const int *powers = basis->powers[monomial];
  for (int mode = 0; mode < basis->planes; ++mode, powers += 2) {
    harmonic.of[mode] = powers[1] - powers[0] - (mode == plane);
  }
  return harmonic;
}
