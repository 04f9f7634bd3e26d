/* The map from the normal coordinates of the start to a row is a linear map after a map B whose
 * linear part is the identity. The terms follow from B, and are then turned to the row's phases. */
#include "taylor/normal_form/along_ring.h"

#include "base/memory.h"

enum { N = SXL_PHASE_SPACE };

struct walk {
  const struct sxl_ring_form *ring;
  const bool *is_wanted;
  sxl_result_visitor *visit;
  void *context;
  struct sxl_row_expander rows;
  struct sxl_series *maps;     /* The coordinates at the row, B, and a field. */
  struct sxl_series *matrices; /* The linear map, and its inverse. */
  struct sxl_complex *spectrum, *factors, *value;
};

static void visit_kind(const struct walk *walk, int64_t row, enum sxl_result_kind kind,
                       const struct sxl_complex *spectrum) {
  const struct sxl_ring_form *ring = walk->ring;
  for (int64_t i = 0; i < ring->count; ++i) {
    if (ring->results[i].kind == kind) {
      sxl_read_result(&ring->form, &ring->results[i], spectrum, walk->value);
      walk->visit(walk->context, row, i, walk->value);
    }
  }
}

/* The turn from this row is B after the start's turn after the inverse of B. */
static void carry_h(const struct walk *walk, struct sxl_series *map) {
  const struct sxl_normalization *form = &walk->ring->form;
  const struct sxl_basis *basis = &form->basis;
  struct sxl_series *field = map + N;
  sxl_find_logarithm(&form->lie, field, map);
  sxl_rotate_before(&form->lie, form->linear.eigenvalues, map);
  sxl_apply_flow(&form->lie, form->h_field, 1.0, basis->order, 2 * basis->planes, map);
  sxl_apply_flow(&form->lie, field, -1.0, basis->order, 2 * basis->planes, map);
  sxl_unrotate_after(&form->lie, form->linear.eigenvalues, map);
  sxl_find_logarithm(&form->lie, field, map);
  sxl_to_spectrum(basis, &basis->algebra, walk->spectrum, field);
}

static void turn_to_row(const struct walk *walk) {
  const struct sxl_normalization *form = &walk->ring->form;
  const struct sxl_basis *basis = &form->basis;
  sxl_find_phase_factors(&form->linear, walk->factors, walk->matrices);
  sxl_set_multipliers(basis, walk->factors);
  for (int plane = 0; plane < basis->planes; ++plane) {
    const struct sxl_complex *factor = walk->factors + (int64_t)plane * basis->knobs->count;
    for (int32_t monomial = 1; monomial < basis->algebra.coordinates.count; ++monomial) {
      struct sxl_complex *term = walk->spectrum + sxl_spectrum_index(basis, plane, monomial);
      if (!sxl_coefficient_is_zero(basis->knobs, term)) {
        sxl_coefficient_multiply(basis->knobs, term, factor);
        sxl_coefficient_divide(basis->knobs, term, sxl_multiplier_of(basis, monomial));
      }
    }
  }
}

static int32_t visit_row(struct walk *walk, int64_t row, enum sxl_result_kind kind) {
  const struct sxl_normalization *form = &walk->ring->form;
  const struct sxl_basis *basis = &form->basis;
  struct sxl_series *coordinates = walk->maps;
  struct sxl_series *nonlinear = walk->maps + N;
  SXL_TRY(sxl_row_expander_advance(&walk->rows, row, coordinates));
  sxl_offsets_from_orbit(basis, coordinates);
  if (kind == RESULT_H) {
    sxl_scale_momenta(form, coordinates, true);
  }
  for (int i = 0; i < basis->variables; ++i) {
    sxl_series_convert(&basis->linear, &walk->matrices[i], &basis->algebra, &coordinates[i]);
  }
  SXL_TRY(sxl_invert_linear(&form->linear, walk->matrices + N, walk->matrices));
  SXL_TRY(sxl_apply_linear(basis, walk->matrices + N, &basis->algebra, nonlinear, coordinates));
  if (kind == RESULT_H) {
    carry_h(walk, nonlinear);
  } else {
    sxl_factor_out_phases(&form->lie, walk->spectrum, nonlinear);
  }
  turn_to_row(walk);
  visit_kind(walk, row, kind, walk->spectrum);
  return SXL_OK;
}

/* The pass for h starts with the linear normaliser alone, so that it meets no small denominator. */
static int32_t start(struct walk *walk, enum sxl_result_kind kind) {
  const struct sxl_normalization *form = &walk->ring->form;
  const struct sxl_basis *basis = &form->basis;
  if (kind == RESULT_F) {
    return sxl_ring_form_start(walk->ring, &walk->rows, form->transformation);
  }
  for (int i = 0; i < basis->variables; ++i) {
    sxl_series_convert(&basis->algebra, &walk->maps[i], &basis->linear,
                       &form->linear.normalizer[i]);
  }
  sxl_scale_momenta(form, walk->maps, false);
  return sxl_ring_form_start(walk->ring, &walk->rows, walk->maps);
}

static int32_t run_pass(struct walk *walk, enum sxl_result_kind kind) {
  const struct sxl_ring_form *ring = walk->ring;
  bool is_needed = false;
  for (int64_t i = 0; i < ring->count; ++i) {
    is_needed |= ring->results[i].kind == kind;
  }
  walk->rows = (struct sxl_row_expander){0};
  int32_t status = is_needed ? start(walk, kind) : SXL_OK;
  const int64_t last = is_needed ? ring->preparation.solution.passage.count : 0;
  for (int64_t row = 1; status == SXL_OK && row <= last; ++row) {
    status = walk->is_wanted == NULL || walk->is_wanted[row] ? visit_row(walk, row, kind) : SXL_OK;
  }
  sxl_row_expander_close(&walk->rows);
  return status;
}

static int32_t run(struct walk *walk) {
  const struct sxl_normalization *form = &walk->ring->form;
  const struct sxl_basis *basis = &form->basis;
  SXL_TRY(sxl_series_create(&basis->algebra, (int64_t)3 * N, &walk->maps));
  SXL_TRY(sxl_series_create(&basis->linear, (int64_t)2 * N, &walk->matrices));
  SXL_NEW(walk->spectrum, sxl_spectrum_size(basis));
  SXL_NEW(walk->factors, (int64_t)SXL_PLANES * basis->knobs->count);
  SXL_NEW(walk->value, basis->knobs->count);
  visit_kind(walk, 0, RESULT_TUNE, NULL);
  visit_kind(walk, 0, RESULT_SLIP, NULL);
  visit_kind(walk, 0, RESULT_F, form->f);
  visit_kind(walk, 0, RESULT_H, form->h);
  SXL_TRY(run_pass(walk, RESULT_F));
  return run_pass(walk, RESULT_H);
}

int32_t sxl_visit_results(const struct sxl_ring_form *ring, const bool *is_wanted,
                          sxl_result_visitor *visit, void *context) {
  struct walk walk = {.ring = ring, .is_wanted = is_wanted, .visit = visit, .context = context};
  const int32_t status = run(&walk);
  free(walk.maps);
  free(walk.matrices);
  free(walk.spectrum);
  free(walk.factors);
  free(walk.value);
  return status;
}
