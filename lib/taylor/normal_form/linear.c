/* Each equation is solved at the knobs' present values, and then by Newton steps, of which each
 * gains an order in the knobs. */
#include "taylor/normal_form/linear.h"

#include "base/memory.h"
#include "optics/normal_form.h"
#include "taylor/normal_form/lie_series.h"
#include "taylor/series/substitution.h"

#include <math.h>

enum { N = SXL_PHASE_SPACE };

/* The maps of the work space. The last three serve sxl_invert_linear(). */
enum { ORBIT, NORMALIZER, INVERSE, TURN, FIRST, SECOND, GUESS, MISS, STEP, MAPS };

/* The spare coefficients. The last holds one for each plane. */
enum { POSITION, MOMENTUM, AREA, FACTORS, SPARES = FACTORS + SXL_PLANES };

static struct sxl_series *map_of(const struct sxl_linear_form *form, int64_t map) {
  return form->series + map * N;
}

static struct sxl_complex *spare_of(const struct sxl_linear_form *form, int64_t spare) {
  return form->spare + spare * form->basis->knobs->count;
}

int32_t sxl_linear_form_open(struct sxl_linear_form *form, const struct sxl_basis *basis) {
  form->basis = basis;
  SXL_TRY(sxl_series_create(&basis->linear, (int64_t)MAPS * N, &form->series));
  form->orbit = map_of(form, ORBIT);
  form->normalizer = map_of(form, NORMALIZER);
  form->inverse = map_of(form, INVERSE);
  SXL_NEW(form->eigenvalues, (int64_t)SXL_PLANES * basis->knobs->count);
  SXL_NEW(form->spare, (int64_t)SPARES * basis->knobs->count);
  SXL_NEW(form->spectrum, sxl_spectrum_size(basis));
  return SXL_OK;
}

void sxl_linear_form_close(struct sxl_linear_form *form) {
  free(form->series);
  free(form->eigenvalues);
  free(form->spare);
  free(form->spectrum);
}

void sxl_series_convert(const struct sxl_algebra *to, struct sxl_series *out,
                        const struct sxl_algebra *from, const struct sxl_series *a) {
  sxl_series_set(to, out, 0.0);
  for (int32_t monomial = 0; monomial < to->coordinates.count && monomial < from->coordinates.count;
       ++monomial) {
    for (int32_t k = 0; k < to->knobs.count; ++k) {
      sxl_series_add_term(to, out, monomial, k, sxl_series_term(from, a, monomial, k));
    }
  }
}

int32_t sxl_apply_linear(const struct sxl_basis *basis, const struct sxl_series *matrix,
                         const struct sxl_algebra *algebra, struct sxl_series *out,
                         const struct sxl_series *map) {
  return sxl_series_substitute(&basis->linear, basis->variables, matrix, algebra, map, out);
}

static int32_t compose(const struct sxl_basis *basis, struct sxl_series *out,
                       const struct sxl_series *second, const struct sxl_series *first) {
  return sxl_apply_linear(basis, second, &basis->linear, out, first);
}

static struct sxl_matrix matrix_of(const struct sxl_basis *basis, const struct sxl_series *map) {
  struct sxl_matrix matrix = sxl_identity();
  for (int i = 0; i < basis->variables; ++i) {
    for (int j = 0; j < basis->variables; ++j) {
      matrix.at[i][j] = map[i].terms[1 + j];
    }
  }
  return matrix;
}

static void set_matrix(const struct sxl_basis *basis, struct sxl_series *map,
                       const struct sxl_matrix *matrix) {
  for (int i = 0; i < basis->variables; ++i) {
    sxl_series_set(&basis->linear, &map[i], 0.0);
    for (int j = 0; j < basis->variables; ++j) {
      sxl_series_add_term(&basis->linear, &map[i], 1 + j, 0, matrix->at[i][j]);
    }
  }
}

static void add_map(const struct sxl_basis *basis, struct sxl_series *out, double factor,
                    const struct sxl_series *map) {
  for (int i = 0; i < 2 * basis->planes; ++i) {
    sxl_series_combine(&basis->linear, &out[i], 1.0, &out[i], factor, &map[i]);
  }
}

int32_t sxl_invert_linear(const struct sxl_linear_form *form, struct sxl_series *inverse,
                          const struct sxl_series *matrix) {
  const struct sxl_basis *basis = form->basis;
  const struct sxl_matrix guess = sxl_inverse(matrix_of(basis, matrix));
  set_matrix(basis, inverse, &guess);
  for (int round = 0; round < basis->knobs->order; ++round) {
    set_matrix(basis, map_of(form, GUESS), &guess);
    SXL_TRY(compose(basis, map_of(form, MISS), matrix, inverse));
    for (int i = 0; i < basis->variables; ++i) {
      /* Only the knobs' terms are corrected, so that no value depends on the choice of knobs. */
      struct sxl_series *miss = &map_of(form, MISS)[i];
      const struct sxl_series plain = sxl_series_plain(miss);
      sxl_series_combine(&basis->linear, miss, 1.0, miss, -1.0, &plain);
    }
    SXL_TRY(compose(basis, map_of(form, STEP), map_of(form, GUESS), map_of(form, MISS)));
    add_map(basis, inverse, -1.0, map_of(form, STEP));
  }
  return SXL_OK;
}

/* Finds the orbit, and leaves the linear map about it in TURN. */
static int32_t find_orbit(const struct sxl_linear_form *form, const struct sxl_series *turn,
                          const struct sxl_matrix *matrix) {
  const struct sxl_basis *basis = form->basis;
  const struct sxl_algebra *linear = &basis->linear;
  struct sxl_series *start = map_of(form, FIRST);
  struct sxl_series *end = map_of(form, TURN);
  for (int i = 0; i < N; ++i) {
    sxl_series_set(linear, &form->orbit[i], 0.0);
  }
  for (int round = 0; round <= basis->knobs->order; ++round) {
    sxl_set_identity(basis, linear, start);
    add_map(basis, start, 1.0, form->orbit);
    SXL_TRY(sxl_series_substitute(&basis->algebra, basis->variables, turn, linear, start, end));
    for (int32_t k = 1; round < basis->knobs->order && k < basis->knobs->count; ++k) {
      struct sxl_vector miss = {{0}};
      for (int i = 0; i < 2 * basis->planes; ++i) {
        miss.at[i] =
            sxl_series_term(linear, &start[i], 0, k) - sxl_series_term(linear, &end[i], 0, k);
      }
      const struct sxl_vector step = sxl_solve_periodic(matrix, basis->planes, miss);
      for (int i = 0; i < 2 * basis->planes; ++i) {
        sxl_series_add_term(linear, &form->orbit[i], 0, k, step.at[i]);
      }
    }
  }
  for (int i = 0; i < basis->variables; ++i) {
    sxl_remove_constant(linear, &end[i]);
  }
  return SXL_OK;
}

/* Finds the inverse, the eigenvalues, and the spectrum of the normalised matrix. */
static int32_t transform(const struct sxl_linear_form *form) {
  const struct sxl_basis *basis = form->basis;
  SXL_TRY(sxl_invert_linear(form, form->inverse, form->normalizer));
  SXL_TRY(compose(basis, map_of(form, FIRST), map_of(form, TURN), form->normalizer));
  SXL_TRY(compose(basis, map_of(form, SECOND), form->inverse, map_of(form, FIRST)));
  sxl_to_spectrum(basis, &basis->linear, form->spectrum, map_of(form, SECOND));
  for (int plane = 0; plane < basis->planes; ++plane) {
    sxl_coefficient_copy(basis->knobs, form->eigenvalues + (int64_t)plane * basis->knobs->count,
                         form->spectrum + sxl_diagonal_index(basis, plane));
  }
  return SXL_OK;
}

/* Replaces a term of the normalised matrix by the change of coordinates that removes it. */
static int32_t cancel(const struct sxl_linear_form *form, int plane, int variable) {
  const struct sxl_basis *basis = form->basis;
  const struct sxl_monomials *knobs = basis->knobs;
  struct sxl_complex *term = form->spectrum + sxl_spectrum_index(basis, plane, 1 + variable);
  struct sxl_complex *denominator = spare_of(form, AREA);
  sxl_coefficient_copy(knobs, denominator, sxl_multiplier_of(basis, 1 + variable));
  sxl_coefficient_add(knobs, denominator, -1.0, form->eigenvalues + (int64_t)plane * knobs->count);
  if (variable < 2 * basis->planes) {
    /* Without knobs, the modes are separate already. */
    term[0] = (struct sxl_complex){0.0, 0.0};
  }
  if (variable == 2 * plane + 1 || sxl_coefficient_is_zero(knobs, term)) {
    sxl_coefficient_clear(knobs, term);
    return SXL_OK;
  }
  SXL_CHECK(sqrt(sxl_complex_square(denominator[0])) >= SXL_LEAST_DENOMINATOR,
            SXL_ERROR_NO_SOLUTION,
            "a knob couples the %s and %s planes, whose tunes lie on a resonance, so the modes "
            "have no derivative by it",
            sxl_plane_name(plane), sxl_plane_name(variable / 2));
  sxl_coefficient_divide(knobs, term, denominator);
  return SXL_OK;
}

static int32_t separate_modes(const struct sxl_linear_form *form) {
  const struct sxl_basis *basis = form->basis;
  SXL_TRY(transform(form));
  sxl_set_multipliers(basis, form->eigenvalues);
  for (int plane = 0; plane < basis->planes; ++plane) {
    for (int variable = 0; variable < basis->variables; ++variable) {
      SXL_TRY(cancel(form, plane, variable));
    }
  }
  struct sxl_series *step = map_of(form, FIRST);
  sxl_series_set(&basis->linear, &step[SXL_DELTA_VARIABLE], 0.0);
  sxl_from_spectrum(basis, &basis->linear, step, form->spectrum);
  SXL_TRY(compose(basis, map_of(form, SECOND), form->normalizer, step));
  add_map(basis, form->normalizer, 1.0, map_of(form, SECOND));
  return SXL_OK;
}

/* Gives w, such that one mode adds Re(w u) to a coordinate. */
static void read_mode(const struct sxl_basis *basis, struct sxl_complex *w,
                      const struct sxl_series *coordinate, int mode) {
  for (int32_t k = 0; k < basis->knobs->count; ++k) {
    w[k] = (struct sxl_complex){sxl_series_term(&basis->linear, coordinate, 1 + 2 * mode, k),
                                sxl_series_term(&basis->linear, coordinate, 2 + 2 * mode, k)};
  }
}

void sxl_find_phase_factors(const struct sxl_linear_form *form, struct sxl_complex *factors,
                            const struct sxl_series *normalizer) {
  const struct sxl_basis *basis = form->basis;
  const struct sxl_monomials *knobs = basis->knobs;
  struct sxl_complex *position = spare_of(form, POSITION);
  struct sxl_complex *momentum = spare_of(form, MOMENTUM);
  struct sxl_complex *area = spare_of(form, AREA);
  for (int mode = 0; mode < basis->planes; ++mode, factors += knobs->count) {
    sxl_coefficient_clear(knobs, area);
    for (int i = 0; i < 2 * basis->planes; i += 2) {
      read_mode(basis, position, &normalizer[i], mode);
      read_mode(basis, momentum, &normalizer[i + 1], mode);
      sxl_coefficient_conjugate(knobs, position);
      sxl_coefficient_multiply(knobs, momentum, position);
      for (int32_t k = 0; k < knobs->count; ++k) {
        area[k].re += momentum[k].im;
      }
    }
    /* The factor is w sqrt(area / |w|^2), with the w of the mode's own position. */
    read_mode(basis, factors, &normalizer[(int64_t)2 * mode], mode);
    sxl_coefficient_copy(knobs, position, factors);
    sxl_coefficient_conjugate(knobs, position);
    sxl_coefficient_multiply(knobs, position, factors);
    sxl_coefficient_divide(knobs, area, position);
    sxl_coefficient_root(knobs, area);
    sxl_coefficient_multiply(knobs, factors, area);
  }
}

static int32_t fix_phases(const struct sxl_linear_form *form) {
  const struct sxl_basis *basis = form->basis;
  sxl_find_phase_factors(form, spare_of(form, FACTORS), form->normalizer);
  struct sxl_series *change = map_of(form, FIRST);
  sxl_set_identity(basis, &basis->linear, change);
  sxl_to_spectrum(basis, &basis->linear, form->spectrum, change);
  for (int plane = 0; plane < basis->planes; ++plane) {
    sxl_coefficient_divide(basis->knobs, form->spectrum + sxl_diagonal_index(basis, plane),
                           spare_of(form, FACTORS + plane));
  }
  sxl_from_spectrum(basis, &basis->linear, change, form->spectrum);
  SXL_TRY(compose(basis, map_of(form, SECOND), form->normalizer, change));
  for (int i = 0; i < basis->variables; ++i) {
    sxl_series_copy(&basis->linear, &form->normalizer[i], &map_of(form, SECOND)[i]);
  }
  return SXL_OK;
}

int32_t sxl_find_linear_form(struct sxl_linear_form *form, const struct sxl_series *turn) {
  const struct sxl_basis *basis = form->basis;
  const struct sxl_matrix matrix = matrix_of(basis, turn);
  struct sxl_matrix normalizer;
  SXL_TRY(sxl_normal_form(&matrix, basis->planes, INFINITY, &normalizer));
  set_matrix(basis, form->normalizer, &normalizer);
  SXL_TRY(find_orbit(form, turn, &matrix));
  /* The first step finds the dispersion. */
  for (int round = 0; round <= basis->knobs->order; ++round) {
    SXL_TRY(separate_modes(form));
  }
  SXL_TRY(fix_phases(form));
  return transform(form);
}
