#include "taylor/normal_form/lie_series.h"

#include "base/memory.h"
#include "taylor/series/substitution.h"

#include <string.h>

enum { N = SXL_PHASE_SPACE };

/* The places of the work space's series: three for a Lie series, then a map and two fields. */
enum { SLOPE = 2, TRIAL, FIELD = TRIAL + N, SHIFTS = FIELD + N, WORK_SERIES = SHIFTS + N };

int32_t sxl_lie_open(struct sxl_lie *lie, const struct sxl_basis *basis) {
  lie->basis = basis;
  SXL_NEW(lie->spectrum, sxl_spectrum_size(basis));
  return sxl_series_create(&basis->algebra, WORK_SERIES, &lie->series);
}

void sxl_lie_close(struct sxl_lie *lie) {
  free(lie->series);
  free(lie->spectrum);
}

void sxl_set_identity(const struct sxl_basis *basis, const struct sxl_algebra *algebra,
                      struct sxl_series *map) {
  for (int i = 0; i < basis->variables; ++i) {
    sxl_series_set(algebra, &map[i], 0.0);
    sxl_series_add_term(algebra, &map[i], 1 + i, 0, 1.0);
  }
}

void sxl_remove_constant(const struct sxl_algebra *algebra, struct sxl_series *a) {
  for (int32_t k = 0; k < algebra->knobs.count; ++k) {
    sxl_series_add_term(algebra, a, 0, k, -sxl_series_term(algebra, a, 0, k));
  }
}

void sxl_remove_dispersion(const struct sxl_basis *basis, struct sxl_series *map) {
  const struct sxl_algebra *algebra = &basis->algebra;
  for (int degree = 1; basis->planes < SXL_PLANES && degree <= basis->order; ++degree) {
    const int32_t monomial = sxl_power_of_delta(basis, degree);
    for (struct sxl_series *a = map; a < map + SXL_DELTA_VARIABLE; ++a) {
      for (int32_t k = 0; k < algebra->knobs.count; ++k) {
        sxl_series_add_term(algebra, a, monomial, k, -sxl_series_term(algebra, a, monomial, k));
      }
    }
  }
}

void sxl_apply_flow(const struct sxl_lie *lie, const struct sxl_series *field, double time,
                    int degree, int count, struct sxl_series *functions) {
  const struct sxl_algebra *algebra = &lie->basis->algebra;
  struct sxl_series *slope = &lie->series[SLOPE];
  for (struct sxl_series *function = functions; function < functions + count; ++function) {
    const struct sxl_series *last = function;
    for (int n = 1; n < degree; ++n) {
      struct sxl_series *term = &lie->series[n % 2];
      sxl_series_set(algebra, term, 0.0);
      for (int i = 0; i < 2 * lie->basis->planes; ++i) {
        if ((last->coordinates >> i & 1U) != 0 && field[i].coordinates != 0) {
          sxl_series_differentiate(algebra, slope, last, i);
          sxl_series_add_product(algebra, term, time / n, &field[i], slope);
        }
      }
      sxl_series_combine(algebra, function, 1.0, function, 1.0, term);
      last = term;
    }
  }
}

static void rotate(const struct sxl_lie *lie, const struct sxl_complex *eigenvalues,
                   struct sxl_series *map, bool is_before) {
  const struct sxl_basis *basis = lie->basis;
  sxl_to_spectrum(basis, &basis->algebra, lie->spectrum, map);
  for (int plane = 0; plane < basis->planes; ++plane, eigenvalues += basis->knobs->count) {
    for (int32_t monomial = 0; monomial < basis->algebra.coordinates.count; ++monomial) {
      struct sxl_complex *term = lie->spectrum + sxl_spectrum_index(basis, plane, monomial);
      if (is_before) {
        sxl_coefficient_multiply(basis->knobs, term, sxl_multiplier_of(basis, monomial));
      } else {
        sxl_coefficient_divide(basis->knobs, term, eigenvalues);
      }
    }
  }
  sxl_from_spectrum(basis, &basis->algebra, map, lie->spectrum);
}

void sxl_rotate_before(const struct sxl_lie *lie, const struct sxl_complex *eigenvalues,
                       struct sxl_series *map) {
  sxl_set_multipliers(lie->basis, eigenvalues);
  rotate(lie, eigenvalues, map, true);
}

void sxl_unrotate_after(const struct sxl_lie *lie, const struct sxl_complex *eigenvalues,
                        struct sxl_series *map) {
  rotate(lie, eigenvalues, map, false);
}

void sxl_field_of_spectrum(const struct sxl_lie *lie, struct sxl_series *field,
                           const struct sxl_complex *spectrum) {
  const struct sxl_basis *basis = lie->basis;
  memcpy(lie->spectrum, spectrum, (size_t)sxl_spectrum_size(basis) * sizeof *spectrum);
  sxl_from_spectrum(basis, &basis->algebra, field, lie->spectrum);
}

/* Adds the terms of one degree. */
static void add_degree(const struct sxl_algebra *algebra, struct sxl_series *out,
                       const struct sxl_series *a, int degree) {
  const int32_t *starts = algebra->coordinates.starts;
  for (int32_t monomial = starts[degree]; monomial < starts[degree + 1]; ++monomial) {
    for (int32_t k = 0; k < algebra->knobs.count; ++k) {
      sxl_series_add_term(algebra, out, monomial, k, sxl_series_term(algebra, a, monomial, k));
    }
  }
}

/* Gives the map less the flows of `field` and, if asked, of the SHIFTS, up to a degree. */
static struct sxl_series *miss_of(const struct sxl_lie *lie, const struct sxl_series *map,
                                  bool has_shifts, const struct sxl_series *field, int degree) {
  const struct sxl_basis *basis = lie->basis;
  struct sxl_series *trial = &lie->series[TRIAL];
  sxl_set_identity(basis, &basis->algebra, trial);
  sxl_apply_flow(lie, field, 1.0, degree, 2 * basis->planes, trial);
  if (has_shifts) {
    sxl_apply_flow(lie, &lie->series[SHIFTS], 1.0, degree, 2 * basis->planes, trial);
  }
  for (int i = 0; i < 2 * basis->planes; ++i) {
    sxl_series_combine(&basis->algebra, &trial[i], -1.0, &trial[i], 1.0, &map[i]);
  }
  return trial;
}

void sxl_find_logarithm(const struct sxl_lie *lie, struct sxl_series *field,
                        const struct sxl_series *map) {
  const struct sxl_basis *basis = lie->basis;
  for (int i = 0; i < 2 * basis->planes; ++i) {
    sxl_series_set(&basis->algebra, &field[i], 0.0);
  }
  for (int degree = 2; degree <= basis->order; ++degree) {
    const struct sxl_series *miss = miss_of(lie, map, false, field, degree);
    for (int i = 0; i < 2 * basis->planes; ++i) {
      add_degree(&basis->algebra, &field[i], &miss[i], degree);
    }
  }
}

/* Moves the terms of one degree that are no tune shifts from the work space to `spectrum`. */
static void take_driving_terms(const struct sxl_lie *lie, struct sxl_complex *spectrum,
                               int degree) {
  const struct sxl_basis *basis = lie->basis;
  const int32_t *starts = basis->algebra.coordinates.starts;
  for (int plane = 0; plane < basis->planes; ++plane) {
    for (int32_t monomial = starts[degree]; monomial < starts[degree + 1]; ++monomial) {
      const int64_t index = sxl_spectrum_index(basis, plane, monomial);
      if (!sxl_is_tune_shift(sxl_harmonic_of(basis, plane, monomial))) {
        sxl_coefficient_copy(basis->knobs, spectrum + index, lie->spectrum + index);
        sxl_coefficient_clear(basis->knobs, lie->spectrum + index);
      }
    }
  }
}

void sxl_factor_out_phases(const struct sxl_lie *lie, struct sxl_complex *spectrum,
                           const struct sxl_series *map) {
  const struct sxl_basis *basis = lie->basis;
  const struct sxl_algebra *algebra = &basis->algebra;
  struct sxl_series *field = &lie->series[FIELD];
  struct sxl_series *shifts = &lie->series[SHIFTS];
  memset(spectrum, 0, (size_t)sxl_spectrum_size(basis) * sizeof *spectrum);
  for (int i = 0; i < 2 * basis->planes; ++i) {
    sxl_series_set(algebra, &field[i], 0.0);
    sxl_series_set(algebra, &shifts[i], 0.0);
  }
  for (int degree = 2; degree <= basis->order; ++degree) {
    struct sxl_series *miss = miss_of(lie, map, true, field, degree);
    sxl_to_spectrum(basis, algebra, lie->spectrum, miss);
    take_driving_terms(lie, spectrum, degree);
    if (degree < basis->order) {
      sxl_from_spectrum(basis, algebra, miss, lie->spectrum);
      for (int i = 0; i < 2 * basis->planes; ++i) {
        add_degree(algebra, &shifts[i], &miss[i], degree);
      }
      sxl_field_of_spectrum(lie, field, spectrum);
      sxl_remove_dispersion(basis, field);
    }
  }
}
