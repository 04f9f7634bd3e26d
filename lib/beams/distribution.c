#include "beams/distribution.h"

#include "base/ranks.h"
#include "beams/haissinski.h"
#include "lattice/idle_cavities.h"
#include "optics/lattice_functions.h"
#include "optics/optics.h"
#include "optics/twiss.h"

#include <string.h>

enum { N = SXL_PHASE_SPACE };

/* Three primaries in ten million lie more than this many sigmas below the centre. */
enum { SAFE_SIGMAS = 5 };

enum { MOST_SETTLINGS = 20 };

bool sxl_is_source_default(const struct sxl_beam_description *beam, int option) {
  return beam->options[option] == sxl_source_options[option].initial;
}

static int32_t read_match(const sxl_table *table, struct sxl_match *match) {
  struct sxl_twiss twiss;
  SXL_TRY(sxl_read_twiss(table, &twiss));
  const int64_t row = sxl_row_of_place(&twiss, match->place);
  SXL_CHECK(row != SXL_NONE, SXL_ERROR_ARGUMENT,
            "there is no index %" PRId64 " in a %s of %" PRId64 " elements", match->place,
            twiss.places != NULL ? "range" : "line", twiss.rows - 1);
  match->made = true;
  match->length = sxl_table_has(table, "qs") && twiss.places == NULL
                      ? twiss.s[twiss.rows - 1] - twiss.s[0]
                      : 0.0;
  match->orbit = sxl_orbit_at(&twiss, row);
  match->p0c = twiss.orbit[FIELD_P0C][row];
  match->normalizer = sxl_normalizer_at(&twiss, row);
  return SXL_OK;
}

static int32_t solve_for_match(struct sxl_optics_order order, struct sxl_match *match,
                               sxl_table **twiss) {
  struct sxl_optics_request *request = &order.request;
  request->seeks_bucket = true;
  request->only_orbit = request->chromatic_functions = request->radiation_integrals = false;
  request->scattering = (struct sxl_scattering_request){0};
  if (order.is_method_open) {
    SXL_TRY(sxl_has_rf(order.line, request->turn, &request->synchrotron_motion));
  }
  /* The optics would switch the cavities on, but the tracking of the bunch would not. */
  sxl_elements_lock(order.line);
  const bool is_off = request->synchrotron_motion && sxl_has_idle_rf(order.line);
  match->wavelength = sxl_find_rf_systems(order.line).longest;
  sxl_elements_unlock(order.line, SXL_OK);
  SXL_CHECK(!is_off, SXL_ERROR_ARGUMENT,
            "a bunch needs RF, but the lattice's cavities are off; set the model's rf to on");
  const int32_t status = sxl_solve_optics(order.line, request, twiss, &match->well);
  match->bunched = request->synchrotron_motion && !request->is_open && status == SXL_OK;
  match->lacks_bucket =
      order.is_method_open && request->synchrotron_motion && status == SXL_ERROR_NO_SOLUTION;
  request->synchrotron_motion = false;
  return match->lacks_bucket ? sxl_solve_optics(order.line, request, twiss, NULL) : status;
}

static int32_t match_to_optics(struct sxl_optics_order order, int64_t place,
                               struct sxl_reference reference, struct sxl_match *match) {
  struct sxl_reference own;
  SXL_TRY(sxl_elements_get_reference(order.line, &own.p0c, &own.mass0, &own.q0));
  SXL_CHECK(own.p0c == reference.p0c && own.mass0 == reference.mass0 && own.q0 == reference.q0,
            SXL_ERROR_ARGUMENT,
            "the source has p0c %.17g, mass0 %.17g and q0 %g, but the ring has %.17g, %.17g and %g",
            reference.p0c, reference.mass0, reference.q0, own.p0c, own.mass0, own.q0);
  sxl_table *twiss = NULL;
  SXL_TRY(solve_for_match(order, match, &twiss));
  match->place = place;
  const int32_t status = read_match(twiss, match);
  sxl_table_release(twiss);
  return status;
}

static struct sxl_matrix stated_normalizer(const double *options) {
  struct sxl_matrix matrix = sxl_identity();
  for (int plane = PLANE_X; plane <= PLANE_Y; ++plane) {
    const double *twiss = &options[SOURCE_TWISS + TWISS_VALUES * plane];
    const double root_beta = sqrt(twiss[0]);
    sxl_set_block(&matrix, plane, plane,
                  (struct sxl_block){root_beta, 0.0, -twiss[1] / root_beta, 1.0 / root_beta});
    sxl_set_block(&matrix, plane, PLANE_ZETA, (struct sxl_block){0.0, twiss[2], 0.0, twiss[3]});
  }
  return matrix;
}

/* A bunch that is given only one of sigma_zeta and sigma_delta takes the other from the RF. */
static bool is_half_sized(const double *options) {
  return (options[SOURCE_SIGMA_ZETA] > 0.0) != (options[SOURCE_SIGMA_DELTA] > 0.0) &&
         options[SOURCE_LENGTH] == 0.0;
}

/* `size` receives the scale of both coordinates of the third mode. */
static int32_t fill_bucket(const struct sxl_beam_description *beam, struct sxl_primaries *primaries,
                           double *size) {
  const struct sxl_match *match = &beam->match;
  const double length = beam->options[SOURCE_SIGMA_ZETA];
  struct sxl_bunch bunch;
  SXL_TRY(sxl_fit_bunch(&match->well, &match->normalizer, length > 0.0 ? FIELD_ZETA : FIELD_DELTA,
                        length > 0.0 ? length : beam->options[SOURCE_SIGMA_DELTA], &bunch));
  primaries->pass.bucket = bunch.bucket;
  memcpy(primaries->ratios, bunch.ratios, sizeof primaries->ratios);
  *size = bunch.unit / fabs(match->normalizer.at[FIELD_ZETA][FIELD_ZETA]);
  return SXL_OK;
}

/* A bunch that is matched to a bucket has an edge, but a Gaussian has none. */
static int32_t check_energy_spread(const struct sxl_primaries_pass *pass, double sigma) {
  const struct particle centre =
      sxl_kinematics(pass->centre[FIELD_DELTA], pass->centre[FIELD_P0C], pass->mass0);
  const double speed_squared = centre.beta0 * centre.beta0;
  const double to_rest = (centre.energy - sqrt(centre.inverse_gamma0_squared)) / speed_squared;
  SXL_CHECK(pass->bucket.left > 0.0 || sigma == 0.0 || SAFE_SIGMAS * sigma <= to_rest,
            SXL_ERROR_ARGUMENT,
            "sigma_delta is %g, but may be at most %.3g: the energy at rest must lie %d sigmas "
            "below the centre",
            sigma, to_rest / SAFE_SIGMAS, SAFE_SIGMAS);
  return SXL_OK;
}

static int32_t fill_spans(const struct sxl_beam_description *beam, struct sxl_span *spans) {
  for (int axis = 0; axis < 2; ++axis) {
    const int first = SOURCE_SPANS + SPAN_VALUES * (axis + (beam->shape == SHAPE_POLAR ? 2 : 0));
    const struct sxl_span span = {beam->options[first], beam->options[first + 1],
                                  (int64_t)beam->options[first + 2]};
    const char *least = sxl_source_options[first].name;
    const char *greatest = sxl_source_options[first + 1].name;
    SXL_CHECK(beam->shape != SHAPE_HALO || (span.least >= 0.0 && span.least <= span.greatest),
              SXL_ERROR_ARGUMENT, "%s is %g and %s is %g, but a halo needs 0 <= %s <= %s", least,
              span.least, greatest, span.greatest, least, greatest);
    SXL_CHECK(beam->shape != SHAPE_PENCIL ||
                  (span.least <= span.greatest && span.least * span.greatest >= 0.0),
              SXL_ERROR_ARGUMENT,
              "%s is %g and %s is %g, but a pencil needs them in order, and of one sign", least,
              span.least, greatest, span.greatest);
    /* The kernel takes a pencil's nearer edge first. */
    const bool mirrored = beam->shape == SHAPE_PENCIL && span.least < 0.0;
    spans[axis] = mirrored ? (struct sxl_span){span.greatest, span.least, 1} : span;
  }
  return SXL_OK;
}

static int32_t fill_slots(const struct sxl_beam_description *beam, struct sxl_filling *filling) {
  const double *options = beam->options;
  const struct sxl_match *match = &beam->match;
  const int64_t bunches = (int64_t)options[SOURCE_BUNCHES];
  const int64_t per_train = (int64_t)options[SOURCE_BUNCHES_PER_TRAIN];
  const int64_t gap = (int64_t)options[SOURCE_TRAIN_GAP];
  SXL_CHECK((per_train > 0) == (gap > 0), SXL_ERROR_ARGUMENT,
            "bunches_per_train and train_gap must be given together");
  if (bunches == 1) {
    return SXL_OK;
  }
  const bool has_buckets = match->bunched && match->wavelength > 0.0;
  const double given = options[SOURCE_BUNCH_SPACING];
  SXL_CHECK(given > 0.0 || has_buckets, SXL_ERROR_ARGUMENT,
            "%" PRId64 " bunches need a bunch_spacing_zeta, since no RF gives one", bunches);
  double spacing = given;
  const bool fits = !has_buckets || sxl_round_to_buckets(given, match->wavelength, &spacing);
  SXL_CHECK(
      given == 0.0 || fits, SXL_ERROR_ARGUMENT,
      "bunch_spacing_zeta is %g, but the RF buckets are %.9g m apart; the nearest multiple is %.9g",
      given, match->wavelength, spacing);
  *filling = (struct sxl_filling){bunches, per_train > 0 ? per_train : bunches, gap, spacing};
  const int64_t slots = bunches + (bunches - 1) / filling->per_train * gap;
  SXL_CHECK(match->length == 0.0 || ((double)slots - 0.5) * spacing < match->length,
            SXL_ERROR_ARGUMENT,
            "the bunches take %" PRId64 " slots of %g m, but the ring is %g m long", slots, spacing,
            match->length);
  return SXL_OK;
}

/* Of all that the equilibrium with wakes depends on, or 0 if none is asked for. */
static uint64_t digest_of_intensity(const double *options) {
  static const int read[] = {SOURCE_INTENSITY, SOURCE_SIGMA_ZETA,    SOURCE_SIGMA_DELTA,
                             SOURCE_LENGTH,    SOURCE_MASS_RATIO,    SOURCE_CHARGE_RATIO,
                             SOURCE_BUNCHES,   SOURCE_BUNCH_SPACING, SOURCE_BUNCHES_PER_TRAIN};
  uint64_t digest = 0;
  for (size_t i = 0; i < sizeof read / sizeof *read; ++i) {
    digest = sxl_digest_real(digest, options[read[i]]);
  }
  return options[SOURCE_INTENSITY] > 0.0 ? digest | 1 : 0;
}

/* In a bucket that is nearly full, the unit that gives the energy spread depends on the wakes. */
static int32_t settle_bunch(const sxl_elements *line, struct sxl_charged_bunch bunch,
                            double sigma_delta, struct sxl_match *match) {
  const struct sxl_well bare = match->well;
  for (int attempt = 0; attempt < MOST_SETTLINGS; ++attempt) {
    double shift = 0.0;
    struct sxl_bunch fitted;
    match->well = bare;
    SXL_TRY(sxl_distort_well(line, &bunch, &match->well, &shift));
    SXL_TRY(sxl_fit_bunch(&match->well, &match->normalizer, FIELD_DELTA, sigma_delta, &fitted));
    if (fabs(fitted.unit / bunch.unit - 1.0) < 2e-3) {
      match->orbit.at[FIELD_ZETA] += shift;
      return SXL_OK;
    }
    bunch.unit = 0.5 * (bunch.unit + fitted.unit);
  }
  return SXL_FAIL(SXL_ERROR_NO_SOLUTION,
                  "with this bunch_intensity, no bunch in the RF bucket has a sigma_delta of %g",
                  sigma_delta);
}

static int32_t match_to_wakes(const sxl_elements *line, struct sxl_beam_description *beam) {
  const double *options = beam->options;
  struct sxl_match *match = &beam->match;
  SXL_CHECK(match->bunched && is_half_sized(options) && options[SOURCE_SIGMA_DELTA] > 0.0,
            SXL_ERROR_ARGUMENT,
            "bunch_intensity needs a ring with RF, in 6-D, and sigma_delta without sigma_zeta");
  struct sxl_bunch natural;
  struct sxl_filling filling = {.bunches = 1};
  SXL_TRY(sxl_fit_bunch(&match->well, &match->normalizer, FIELD_DELTA, options[SOURCE_SIGMA_DELTA],
                        &natural));
  SXL_TRY(fill_slots(beam, &filling));
  const double ratio = options[SOURCE_CHARGE_RATIO];
  const struct sxl_charged_bunch bunch = {{match->p0c, beam->reference.mass0, beam->reference.q0},
                                          options[SOURCE_INTENSITY] * ratio * ratio /
                                              options[SOURCE_MASS_RATIO],
                                          natural.unit,
                                          filling.bunches,
                                          filling.spacing,
                                          filling.gap > 0 && filling.per_train < filling.bunches};
  SXL_TRY(settle_bunch(line, bunch, options[SOURCE_SIGMA_DELTA], match));
  match->distorted_for = digest_of_intensity(options);
  return SXL_OK;
}

int32_t sxl_find_match(const sxl_optics *optics, int64_t place, struct sxl_beam_description *beam) {
  struct sxl_optics_order order;
  SXL_TRY(sxl_optics_describe(optics, &order));
  SXL_TRY(match_to_optics(order, place, beam->reference, &beam->match));
  return beam->options[SOURCE_INTENSITY] > 0.0 ? match_to_wakes(order.line, beam) : SXL_OK;
}

int32_t sxl_describe_primaries(const struct sxl_beam_description *beam,
                               struct sxl_primaries *primaries) {
  const double *options = beam->options;
  const struct sxl_match *match = &beam->match;
  struct sxl_primaries_pass *pass = &primaries->pass;
  SXL_CHECK(match->distorted_for == digest_of_intensity(options), SXL_ERROR_ARGUMENT,
            "a source with a bunch_intensity must be matched to its ring after that is set, and "
            "after any change of its sizes in zeta and delta, its species or its bunches");
  const double p0c = match->made ? match->p0c : beam->reference.p0c;
  double sizes[N] = {[FIELD_ZETA] = options[SOURCE_SIGMA_ZETA], options[SOURCE_SIGMA_DELTA]};
  for (int field = 0; field < FIELD_ZETA; ++field) {
    sizes[field] = sqrt(options[SOURCE_NEMITT + field / 2] * beam->reference.mass0 / p0c);
  }
  const bool is_bunch =
      sizes[FIELD_ZETA] + sizes[FIELD_DELTA] > 0.0 && options[SOURCE_LENGTH] == 0.0;
  SXL_CHECK(!match->lacks_bucket || !is_bunch, SXL_ERROR_NO_SOLUTION,
            "the ring's RF forms no bucket for the bunch, and the optics in 6-D say why; match the "
            "source in 4-D to do without");
  struct sxl_matrix normalizer = match->made ? match->normalizer : stated_normalizer(options);
  if (match->bunched && is_half_sized(options)) {
    SXL_TRY(fill_bucket(beam, primaries, &sizes[FIELD_ZETA]));
    sizes[FIELD_DELTA] = sizes[FIELD_ZETA];
  } else if (match->bunched) {
    sxl_remove_third_mode(&normalizer);
  }
  for (int field = 0; field < N; ++field) {
    for (int column = 0; column < N; ++column) {
      pass->matrix[field][column] = normalizer.at[field][column] * sizes[column];
    }
    pass->centre[field] = match->orbit.at[field] + options[field];
  }
  pass->centre[FIELD_P0C] = p0c;
  pass->centre[FIELD_MASS_RATIO] = options[SOURCE_MASS_RATIO];
  pass->centre[FIELD_CHARGE_RATIO] = options[SOURCE_CHARGE_RATIO];
  pass->centre[FIELD_WEIGHT] = options[SOURCE_WEIGHT];
  pass->mass0 = beam->reference.mass0;
  primaries->q0 = beam->reference.q0;
  pass->length = options[SOURCE_LENGTH];
  pass->position.element = (int64_t)options[SOURCE_PLACE];
  pass->variant = (int64_t)options[SOURCE_VARIANT];
  pass->seed = (int64_t)options[SOURCE_SEED];
  pass->shape = beam->shape;
  SXL_TRY(check_energy_spread(pass, options[SOURCE_SIGMA_DELTA]));
  SXL_TRY(fill_slots(beam, &pass->filling));
  return fill_spans(beam, pass->spans);
}
