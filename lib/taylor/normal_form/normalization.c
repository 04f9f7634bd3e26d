#include "taylor/normal_form/normalization.h"

#include "base/memory_limit.h"
#include "kernels/math/maths.h"
#include "taylor/expansion/energy.h"
#include "taylor/maps/map.h"
#include "taylor/series/functions.h"
#include "taylor/series/substitution.h"

#include <string.h>

enum { N = SXL_PHASE_SPACE };

/* The maps of the work space. TURN and NORMALIZED hold the slips after their planes. */
enum { EXIT, TRANSFORMATION, H_FIELD, TURN, NORMALIZED, F_FIELD, SHIFTS, LEFT, RIGHT, SPARE, MAPS };

static struct sxl_series *map_of(const struct sxl_normalization *form, int64_t map) {
  return form->series + map * N;
}

int32_t sxl_normalization_open(struct sxl_normalization *form, int planes, struct sxl_orders orders,
                               struct sxl_ring_start start) {
  const struct sxl_basis *basis = &form->basis;
  orders.coordinates = planes == SXL_PLANES ? N : N - 1;
  SXL_CHECK(orders.order >= 1, SXL_ERROR_ARGUMENT, "a normal form needs a map of order 1 or more");
  SXL_TRY(sxl_check_memory("the normal form", sxl_algebra_bytes(orders, SXL_NORMAL_FORM_SERIES),
                           sxl_host_memory()));
  form->start = start;
  SXL_TRY(sxl_basis_open(&form->basis, planes, orders));
  SXL_TRY(sxl_lie_open(&form->lie, basis));
  SXL_TRY(sxl_linear_form_open(&form->linear, basis));
  SXL_TRY(sxl_series_create(&basis->algebra, (int64_t)MAPS * N, &form->series));
  form->exit = map_of(form, EXIT);
  form->transformation = map_of(form, TRANSFORMATION);
  form->h_field = map_of(form, H_FIELD);
  SXL_NEW(form->f, sxl_spectrum_size(basis));
  SXL_NEW(form->shifts, sxl_spectrum_size(basis));
  SXL_NEW(form->h, sxl_spectrum_size(basis));
  SXL_NEW(form->slips, sxl_spectrum_size(basis));
  SXL_NEW(form->spent_orders, basis->knobs->count);
  SXL_NEW(form->spare, basis->knobs->count);
  return SXL_OK;
}

void sxl_normalization_close(struct sxl_normalization *form) {
  sxl_linear_form_close(&form->linear);
  sxl_lie_close(&form->lie);
  sxl_basis_close(&form->basis);
  free(form->resonances.items);
  free(form->series);
  free(form->f);
  free(form->shifts);
  free(form->h);
  free(form->slips);
  free(form->spent_orders);
  free(form->spare);
}

/* Gives delta itself in 4-D, in the first of the spare series. */
static struct sxl_series *delta_of(const struct sxl_normalization *form) {
  const struct sxl_algebra *algebra = &form->basis.algebra;
  struct sxl_series *delta = map_of(form, SPARE);
  sxl_series_set(algebra, delta,
                 sxl_delta_of(form->start.origin.at[FIELD_DELTA], form->start.beta0));
  sxl_series_add_term(algebra, delta, 1 + SXL_DELTA_VARIABLE, 0, 1.0);
  return delta;
}

static void copy_map(const struct sxl_basis *basis, struct sxl_series *out,
                     const struct sxl_series *map) {
  for (int i = 0; i < basis->variables; ++i) {
    sxl_series_copy(&basis->algebra, &out[i], &map[i]);
  }
}

void sxl_canonical_offsets(const struct sxl_normalization *form, struct sxl_series *offsets,
                           const struct sxl_series *map) {
  const struct sxl_algebra *algebra = &form->basis.algebra;
  copy_map(&form->basis, offsets, map);
  if (form->basis.planes < SXL_PLANES) {
    sxl_series_set(algebra, &offsets[FIELD_ZETA], 0.0);
    sxl_series_copy(algebra, &offsets[FIELD_DELTA], delta_of(form));
    sxl_series_to_pzeta(algebra, &offsets[FIELD_DELTA], form->start.beta0, map_of(form, SPARE));
    offsets[FIELD_DELTA].terms[0] = 0.0;
  }
}

static void keep_delta(const struct sxl_basis *basis, struct sxl_series *map) {
  if (basis->planes < SXL_PLANES) {
    sxl_series_set(&basis->algebra, &map[SXL_DELTA_VARIABLE], 0.0);
    sxl_series_add_term(&basis->algebra, &map[SXL_DELTA_VARIABLE], 1 + SXL_DELTA_VARIABLE, 0, 1.0);
  }
}

void sxl_offsets_from_orbit(const struct sxl_basis *basis, struct sxl_series *coordinates) {
  for (int i = 0; i < 2 * basis->planes; ++i) {
    sxl_remove_constant(&basis->algebra, &coordinates[i]);
  }
  keep_delta(basis, coordinates);
}

void sxl_scale_momenta(const struct sxl_normalization *form, struct sxl_series *map, bool divides) {
  const struct sxl_algebra *algebra = &form->basis.algebra;
  if (form->basis.planes == SXL_PLANES) {
    return;
  }
  struct sxl_series *momentum = delta_of(form);
  struct sxl_series *scaled = momentum + 1;
  momentum->terms[0] += 1.0;
  sxl_series_scale(algebra, momentum, 1.0 / momentum->terms[0], momentum);
  for (int i = FIELD_PX; i <= FIELD_PY; i += 2) {
    (divides ? sxl_series_divide : sxl_series_multiply)(algebra, scaled, &map[i], momentum);
    sxl_series_copy(algebra, &map[i], scaled);
  }
}

/* A knob that moves the orbit by an amount of the first order brings each term of the map down by
 * one degree, so each of its powers leaves one more degree incomplete. */
static void count_spent_orders(const struct sxl_normalization *form) {
  const struct sxl_basis *basis = &form->basis;
  const struct sxl_monomials *knobs = basis->knobs;
  int *spent = form->spent_orders;
  memset(spent, 0, (size_t)knobs->count * sizeof *spent);
  for (int32_t k = 1; k < knobs->count; ++k) {
    bool moves = false;
    for (int i = 0; i < 2 * basis->planes; ++i) {
      moves |= sxl_series_term(&basis->linear, &form->linear.orbit[i], 0, k) != 0.0;
    }
    if (k >= knobs->starts[2]) {
      /* A product moves it of itself only if none of its knobs does. */
      for (int32_t rest = k; rest != 0; rest = knobs->lower[rest]) {
        moves &= spent[1 + knobs->factor[rest]] == 0;
      }
    }
    for (int32_t rest = k; moves && rest != 0; rest = knobs->lower[rest]) {
      spent[1 + knobs->factor[rest]] = 1;
    }
  }
  for (int32_t k = 1 + knobs->variables; k < knobs->count; ++k) {
    spent[k] = spent[knobs->lower[k]] + spent[1 + knobs->factor[k]];
  }
}

int32_t sxl_check_closed(const struct sxl_normalization *form, int planes) {
  static const char *const names[] = {"x", "px", "y", "py", "zeta", "pzeta"};
  for (int i = 0; i < 2 * planes; ++i) {
    const double gap = form->exit[i].terms[0] - form->start.origin.at[i];
    SXL_CHECK(fabs(gap) <= SXL_MOST_GAP, SXL_ERROR_ARGUMENT,
              "a normal form needs a map about a closed orbit, but this one moves its origin by "
              "%.3g in %s",
              gap, names[i]);
  }
  return SXL_OK;
}

int32_t sxl_normalize_linear(struct sxl_normalization *form, bool is_centred) {
  const struct sxl_basis *basis = &form->basis;
  struct sxl_series *turn = map_of(form, TURN);
  copy_map(basis, turn, form->exit);
  keep_delta(basis, turn);
  for (int i = 0; i < 2 * basis->planes; ++i) {
    turn[i].terms[0] = 0.0;
  }
  if (is_centred) {
    sxl_offsets_from_orbit(basis, turn);
  }
  SXL_TRY(sxl_find_linear_form(&form->linear, turn));
  count_spent_orders(form);
  for (int plane = 0; plane < basis->planes; ++plane) {
    const struct sxl_complex value = form->linear.eigenvalues[(int64_t)plane * basis->knobs->count];
    const double tune = sxl_atan2(value.im, value.re) / TWO_PI;
    form->resonances.tunes[plane] = tune < 0.0 && plane != PLANE_ZETA ? tune + 1.0 : tune;
  }
  return SXL_OK;
}

/* Puts the slips after the planes of the turn. With zeta = s - beta0 c t, the period is T0 (1 -
 * slip / length), and the path is that times the speed. */
static void append_slips(const struct sxl_normalization *form) {
  const struct sxl_algebra *algebra = &form->basis.algebra;
  const struct sxl_ring_start *start = &form->start;
  struct sxl_series *slips = map_of(form, TURN) + FIELD_ZETA;
  struct sxl_series *momentum = delta_of(form);
  struct sxl_series *energy = momentum + 1;
  struct sxl_series *speed = momentum + 2;
  sxl_series_copy(algebra, energy, momentum);
  sxl_series_to_pzeta(algebra, energy, start->beta0, speed);
  sxl_series_scale(algebra, energy, start->beta0 * start->beta0, energy);
  energy->terms[0] += 1.0;
  momentum->terms[0] += 1.0;
  sxl_series_divide(algebra, speed, momentum, energy);

  sxl_series_copy(algebra, &slips[SLIP_PERIOD], &form->exit[FIELD_ZETA]);
  slips[SLIP_PERIOD].terms[0] -= start->origin.at[FIELD_ZETA];
  sxl_series_scale(algebra, &slips[SLIP_PERIOD], start->length != 0.0 ? -1.0 / start->length : 0.0,
                   &slips[SLIP_PERIOD]);
  sxl_series_multiply(algebra, &slips[SLIP_PATH], speed, &slips[SLIP_PERIOD]);
  speed->terms[0] -= 1.0;
  sxl_series_combine(algebra, &slips[SLIP_PATH], 1.0, &slips[SLIP_PATH], 1.0, speed);
}

static void add_orbit(const struct sxl_normalization *form, struct sxl_series *map) {
  const struct sxl_basis *basis = &form->basis;
  struct sxl_series *orbit = map_of(form, SPARE);
  for (int i = 0; i < 2 * basis->planes; ++i) {
    sxl_series_convert(&basis->algebra, orbit, &basis->linear, &form->linear.orbit[i]);
    sxl_series_combine(&basis->algebra, &map[i], 1.0, &map[i], 1.0, orbit);
  }
}

/* Gives NORMALIZED, the turn in the linear form's coordinates, which TRANSFORMATION then holds. */
static int32_t normalize_turn(const struct sxl_normalization *form, bool uses_slopes) {
  const struct sxl_basis *basis = &form->basis;
  const struct sxl_algebra *algebra = &basis->algebra;
  struct sxl_series *end = map_of(form, LEFT);
  for (int i = 0; i < basis->variables; ++i) {
    sxl_series_convert(algebra, &form->transformation[i], &basis->linear,
                       &form->linear.normalizer[i]);
  }
  if (uses_slopes) {
    sxl_scale_momenta(form, form->transformation, false);
  }
  add_orbit(form, form->transformation);
  SXL_TRY(
      sxl_series_substitute(algebra, N, map_of(form, TURN), algebra, form->transformation, end));
  struct sxl_series *normalized = map_of(form, NORMALIZED);
  struct sxl_series *offsets = map_of(form, RIGHT);
  copy_map(basis, offsets, end);
  sxl_offsets_from_orbit(basis, offsets);
  if (uses_slopes) {
    sxl_scale_momenta(form, offsets, true);
  }
  SXL_TRY(sxl_apply_linear(basis, form->linear.inverse, algebra, normalized, offsets));
  for (int i = 2 * basis->planes; i < N; ++i) {
    sxl_series_copy(algebra, &normalized[i], &end[i]);
  }
  return SXL_OK;
}

static void note_obstacle(struct sxl_normalization *form, int32_t monomial,
                          struct sxl_harmonic harmonic) {
  const struct sxl_basis *basis = &form->basis;
  const struct sxl_obstacle obstacle = {basis->algebra.coordinates.degrees[monomial], harmonic};
  const int delta = basis->planes < SXL_PLANES ? basis->powers[monomial][SXL_DELTA_VARIABLE] : 0;
  if (form->resonances.any.degree == 0) {
    form->resonances.any = obstacle;
  }
  if (form->resonances.linear.degree == 0 && obstacle.degree - delta <= 1) {
    form->resonances.linear = obstacle;
  }
}

/* A term E of the miss is removed by the term E / (lambda^m - lambda) of the transformation. A tune
 * shift cannot be, nor a term on its resonance, so these stay in the normal map. */
static int32_t remove_term(struct sxl_normalization *form, int plane, int32_t monomial) {
  const struct sxl_basis *basis = &form->basis;
  const struct sxl_monomials *knobs = basis->knobs;
  const int64_t index = sxl_spectrum_index(basis, plane, monomial);
  const struct sxl_complex *miss = form->lie.spectrum + index;
  if (sxl_coefficient_is_zero(knobs, miss)) {
    return SXL_OK;
  }
  const struct sxl_complex *eigenvalue = form->linear.eigenvalues + (int64_t)plane * knobs->count;
  const struct sxl_harmonic harmonic = sxl_harmonic_of(basis, plane, monomial);
  struct sxl_complex *denominator = form->spare;
  sxl_coefficient_copy(knobs, denominator, sxl_multiplier_of(basis, monomial));
  sxl_coefficient_add(knobs, denominator, -1.0, eigenvalue);
  bool stays = sxl_is_tune_shift(harmonic);
  if (!stays) {
    SXL_TRY(sxl_note_resonance(&form->resonances, harmonic));
    stays = TWO_PI * sxl_distance_of(&form->resonances, harmonic) < SXL_LEAST_DENOMINATOR;
    if (stays) {
      note_obstacle(form, monomial, harmonic);
    }
  }
  struct sxl_complex *term = (stays ? form->shifts : form->f) + index;
  sxl_coefficient_copy(knobs, term, miss);
  sxl_coefficient_divide(knobs, term, stays ? eigenvalue : denominator);
  return SXL_OK;
}

/* Applies the flow of f to the transformation, and to the series of NORMALIZED from `first` on. */
static void transform(const struct sxl_normalization *form, int first) {
  const struct sxl_basis *basis = &form->basis;
  const struct sxl_series *field = map_of(form, F_FIELD);
  sxl_apply_flow(&form->lie, field, 1.0, basis->order, 2 * basis->planes, form->transformation);
  sxl_apply_flow(&form->lie, field, 1.0, basis->order, N - first, map_of(form, NORMALIZED) + first);
}

/* Moves the origin to the closed orbit of each delta. No later step then lowers a term's degree in
 * the amplitudes, so the small denominators of high orders cannot spoil the chromaticity. */
static int32_t follow_dispersion(struct sxl_normalization *form) {
  const struct sxl_basis *basis = &form->basis;
  struct sxl_series *field = map_of(form, F_FIELD);
  struct sxl_series *shifted = map_of(form, LEFT);
  sxl_set_multipliers(basis, form->linear.eigenvalues);
  for (int degree = 2; degree <= basis->order; ++degree) {
    copy_map(basis, shifted, map_of(form, NORMALIZED));
    sxl_apply_flow(&form->lie, field, 1.0, degree, 2 * basis->planes, shifted);
    sxl_to_spectrum(basis, &basis->algebra, form->lie.spectrum, shifted);
    for (int plane = 0; plane < basis->planes; ++plane) {
      SXL_TRY(remove_term(form, plane, sxl_power_of_delta(basis, degree)));
    }
    sxl_field_of_spectrum(&form->lie, field, form->f);
  }
  transform(form, 0);
  sxl_remove_dispersion(basis, map_of(form, NORMALIZED));
  sxl_remove_dispersion(basis, field);
  return SXL_OK;
}

/* With A the flow of f, and S that of the shifts, the normalised turn P must have P A = A R S. */
static int32_t remove_degree(struct sxl_normalization *form, int degree) {
  const struct sxl_basis *basis = &form->basis;
  const struct sxl_lie *lie = &form->lie;
  const int count = 2 * basis->planes;
  struct sxl_series *left = map_of(form, LEFT);
  struct sxl_series *right = map_of(form, RIGHT);
  copy_map(basis, left, map_of(form, NORMALIZED));
  sxl_apply_flow(lie, map_of(form, F_FIELD), 1.0, degree, count, left);
  sxl_set_identity(basis, &basis->algebra, right);
  sxl_apply_flow(lie, map_of(form, F_FIELD), 1.0, degree, count, right);
  sxl_rotate_before(lie, form->linear.eigenvalues, right);
  sxl_apply_flow(lie, map_of(form, SHIFTS), 1.0, degree, count, right);
  for (int i = 0; i < count; ++i) {
    sxl_series_combine(&basis->algebra, &left[i], 1.0, &left[i], -1.0, &right[i]);
  }
  sxl_to_spectrum(basis, &basis->algebra, lie->spectrum, left);
  const int32_t *starts = basis->algebra.coordinates.starts;
  for (int plane = 0; plane < basis->planes; ++plane) {
    for (int32_t monomial = starts[degree]; monomial < starts[degree + 1]; ++monomial) {
      SXL_TRY(remove_term(form, plane, monomial));
    }
  }
  sxl_field_of_spectrum(lie, map_of(form, F_FIELD), form->f);
  sxl_remove_dispersion(basis, map_of(form, F_FIELD));
  sxl_field_of_spectrum(lie, map_of(form, SHIFTS), form->shifts);
  return SXL_OK;
}

int32_t sxl_normalize(struct sxl_normalization *form) {
  const struct sxl_basis *basis = &form->basis;
  const struct sxl_lie *lie = &form->lie;
  const bool is_coasting = basis->planes < SXL_PLANES;
  struct sxl_series *normalized = map_of(form, NORMALIZED);
  if (is_coasting) {
    append_slips(form);
  }
  SXL_TRY(normalize_turn(form, is_coasting));
  copy_map(basis, map_of(form, LEFT), normalized);
  sxl_unrotate_after(lie, form->linear.eigenvalues, map_of(form, LEFT));
  sxl_find_logarithm(lie, form->h_field, map_of(form, LEFT));
  sxl_to_spectrum(basis, &basis->algebra, form->h, form->h_field);

  SXL_TRY(is_coasting ? normalize_turn(form, false) : SXL_OK);
  SXL_TRY(is_coasting ? follow_dispersion(form) : SXL_OK);
  for (int degree = 2; degree <= basis->order; ++degree) {
    SXL_TRY(remove_degree(form, degree));
  }
  transform(form, 2 * basis->planes);
  for (int slip = 0; is_coasting && slip < SXL_SLIPS; ++slip) {
    sxl_function_to_spectrum(basis, form->slips + sxl_spectrum_index(basis, slip, 0),
                             &normalized[FIELD_ZETA + slip]);
  }
  return SXL_OK;
}
