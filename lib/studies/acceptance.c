/* The local momentum acceptance. An item is one sign of delta in one search. Each round divides the
 * step in which the previous round found the first loss, and the item's word counts the finest
 * steps that are known to survive. */
#include "base/memory.h"
#include "studies/lifetime.h"
#include "studies/orbit.h"
#include "studies/range.h"
#include "studies/starts.h"

enum {
  DELTA_MAX = STUDY_OPTIONS,
  STEPS,
  ROUNDS,
  OFFSET,
  POINTS,
  S_MIN,
  S_MAX,
  POPULATION,
  GEMITT_X,
  GEMITT_Y,
  SIGMA_ZETA,
  SIGMA_DELTA,
  NEMITT_X,
  NEMITT_Y,
  SCATTERING,
  COULOMB_LOG,
  COUPLED_SHARE
};

static const struct sxl_option options[] = {SXL_STUDY_OPTIONS(1000),
                                            [DELTA_MAX] = {"delta_max", 0.1, 1e-12, 0.99, false},
                                            [STEPS] = {"steps", 32, 2, 1e6, true},
                                            [ROUNDS] = {"rounds", 2, 1, 50, true},
                                            [OFFSET] = {"offset", 1e-6, -1, 1, false},
                                            [POINTS] = {"points", 0, 0, 1e9, true},
                                            [S_MIN] = {"s_min", 0, -INFINITY, INFINITY, false},
                                            [S_MAX] = {"s_max", INFINITY, 0, INFINITY, false},
                                            [POPULATION] = {"population", 0, 0, 1e30, false},
                                            [GEMITT_X] = {"gemitt_x", 0, 0, 1, false},
                                            [GEMITT_Y] = {"gemitt_y", 0, 0, 1, false},
                                            [SIGMA_ZETA] = {"sigma_zeta", 0, 0, 1e6, false},
                                            [SIGMA_DELTA] = {"sigma_delta", 0, 0, 1, false},
                                            [NEMITT_X] = {"nemitt_x", 0, 0, 1e30, false},
                                            [NEMITT_Y] = {"nemitt_y", 0, 0, 1e30, false},
                                            [SCATTERING] = {"intrabeam_scattering", 0, 0, 1, true},
                                            [COULOMB_LOG] = {"coulomb_log", 0, 0, 1000, false},
                                            [COUPLED_SHARE] = {"coupled_share", 0, 0, 1, false},
                                            {0}};

/* The limit on searches, unless the caller says where to start. More hardly change a lifetime. */
enum { MOST_SEARCHES = 64 };

/* The number of finest steps in the interval that a round divides. Round 0 divides the whole
 * range. */
static double span_of(const struct sxl_study_run *run, int64_t round) {
  double span = 1.0;
  for (; round < (int64_t)run->options[ROUNDS]; ++round) {
    span *= run->options[STEPS];
  }
  return span;
}

static double delta_after(const struct sxl_study_run *run, int64_t item, double steps) {
  const double size = run->options[DELTA_MAX] * (steps / span_of(run, 0));
  return item % SXL_SIDES == SIDE_ABOVE ? size : 0.0 - size;
}

static int32_t bunch_in(const struct sxl_study_run *run, int64_t variant, const sxl_table *twiss,
                        struct sxl_touschek_bunch *bunch) {
  const double *option = run->options;
  *bunch = (struct sxl_touschek_bunch){.population = option[POPULATION],
                                       .emittances = {option[GEMITT_X], option[GEMITT_Y]},
                                       .sigma_zeta = option[SIGMA_ZETA],
                                       .sigma_delta = option[SIGMA_DELTA]};
  const struct sxl_reference reference = run->lines[variant]->reference;
  for (int plane = 0; plane < 2; ++plane) {
    SXL_CHECK(option[GEMITT_X + plane] * option[NEMITT_X + plane] == 0.0, SXL_ERROR_ARGUMENT,
              "an emittance is given twice, as nemitt and as gemitt");
    bunch->emittances[plane] += option[NEMITT_X + plane] * reference.mass0 / reference.p0c;
  }
  SXL_TRY(sxl_complete_bunch(run->lines[variant], twiss,
                             run->synchrotron_motion ? &run->well : NULL, bunch));
  const struct sxl_scattering_request scattering = {.population = option[POPULATION],
                                                    .sigma_zeta = option[SIGMA_ZETA],
                                                    .coulomb_log = option[COULOMB_LOG],
                                                    .steady_state = true,
                                                    .coupled_share = option[COUPLED_SHARE]};
  return option[SCATTERING] != 0.0
             ? sxl_scatter_bunch(run->lines[variant], run->synchrotron_motion, scattering, bunch)
             : SXL_OK;
}

/* ---- Planning ------------------------------------------------------------------------------- */

static int32_t check_options(const struct sxl_study_run *run) {
  SXL_CHECK(span_of(run, 0) <= 0x1p50, SXL_ERROR_ARGUMENT,
            "%.0f rounds of %.0f steps are finer than a double can resolve", run->options[ROUNDS],
            run->options[STEPS]);
  for (int option = GEMITT_X; option <= COUPLED_SHARE; ++option) {
    SXL_CHECK(
        run->options[option] == 0.0 || option <= SCATTERING || run->options[SCATTERING] != 0.0,
        SXL_ERROR_ARGUMENT, "%s is set, but intrabeam_scattering is not", options[option].name);
    SXL_CHECK(run->options[option] == 0.0 || run->options[POPULATION] > 0.0, SXL_ERROR_ARGUMENT,
              "%s is set, but the lifetime also needs the bunch's population",
              options[option].name);
  }
  for (int64_t variant = 1; variant < run->variants; ++variant) {
    SXL_CHECK(run->lines[variant]->count == run->lines[0]->count, SXL_ERROR_ARGUMENT,
              "variant %" PRId64 " has %" PRId64 " places and the first has %" PRId64
              ", so they cannot share start points",
              variant, run->lines[variant]->count, run->lines[0]->count);
  }
  return SXL_OK;
}

static int32_t find_positions(struct sxl_study_run *run, const double **s) {
  const sxl_table *twiss = NULL;
  SXL_TRY(sxl_blame_variant(run, 0, sxl_study_optics(run, 0, 0.0, &twiss)));
  return sxl_read_columns(twiss, (const char *[]){"s"}, 1, s);
}

/* The search ends well beyond the bucket, whose two sides may differ, but no further. */
static int32_t choose_delta_max(struct sxl_study_run *run) {
  const sxl_table *twiss = NULL;
  SXL_TRY(sxl_blame_variant(run, 0, sxl_study_optics(run, 0, 0.0, &twiss)));
  const double height = run->synchrotron_motion ? sxl_bucket_height(&run->well) : INFINITY;
  if (!run->is_set[DELTA_MAX] && isfinite(height)) {
    const double end = fmin(fmax(run->options[DELTA_MAX], 1.5 * height), 2.0 * height);
    run->options[DELTA_MAX] = fmin(sxl_round_up(end), 0.5);
  }
  return SXL_OK;
}

static int32_t plan(struct sxl_study_run *run) {
  SXL_TRY(check_options(run));
  SXL_TRY(sxl_study_choose_optics(run));
  const double *option = run->options;
  SXL_TRY(choose_delta_max(run));
  const bool has_stretch = run->is_set[S_MIN] || run->is_set[S_MAX];
  const struct sxl_starts_request request = {
      option[S_MIN], option[S_MAX], has_stretch, (int64_t)option[POINTS],
      has_stretch || run->is_set[POINTS] ? INT64_MAX : MOST_SEARCHES};
  SXL_TRY(run->state == NULL ? sxl_choose_starts(run, request) : SXL_OK);
  run->plan.items = SXL_SIDES * ((const struct sxl_starts *)run->state)->searches;
  run->plan.particles_per_item = (int64_t)run->options[STEPS];
  run->plan.item_words = 1;
  run->plan.adds_to_words = true;
  run->plan.rounds = (int64_t)run->options[ROUNDS];
  ++run->plan.last_turn; /* The partial turn to the end of the line does not count. */
  return SXL_OK;
}

/* ---- Tracking ------------------------------------------------------------------------------- */

static bool is_unbounded(const struct sxl_study_run *run, const union sxl_word *stable) {
  return (double)stable->integer == span_of(run, 0);
}

static int32_t make(struct sxl_study_run *run, const struct sxl_study_part *part,
                    sxl_particles **particles) {
  const sxl_table *twiss = NULL;
  SXL_TRY(sxl_study_optics(run, part->variant, 0.0, &twiss));
  if (run->options[POPULATION] > 0.0 && part->round == 0) {
    struct sxl_touschek_bunch bunch; /* A missing size should not show only after the tracking. */
    SXL_TRY(bunch_in(run, part->variant, twiss, &bunch));
  }
  struct sxl_twiss optics;
  SXL_TRY(sxl_read_twiss(twiss, &optics));
  SXL_TRY(sxl_study_create_particles(run, part, particles));
  const struct sxl_starts *starts = run->state;
  const int64_t steps = run->plan.particles_per_item;
  const double step = span_of(run, part->round + 1);
  for (int64_t i = 0; i < part->count; ++i) {
    const int64_t item = part->begin + i / steps;
    const int64_t place = starts->origins[item / SXL_SIDES];
    const union sxl_word *stable = sxl_item_words(run, part->variant, item);
    for (int field = 0; field < SXL_COORDINATES; ++field) {
      sxl_reals(*particles, field)[i] = optics.orbit[field][place];
    }
    sxl_integers(*particles, FIELD_AT_ELEMENT)[i] = place;
    /* The end of a later round's interval is known to be lost. */
    if (is_unbounded(run, stable) || (part->round > 0 && i % steps == steps - 1)) {
      sxl_integers(*particles, FIELD_STATE)[i] = SXL_STATE_APERTURE;
      continue;
    }
    sxl_reals(*particles, FIELD_X)[i] += run->options[OFFSET];
    sxl_reals(*particles, FIELD_Y)[i] += run->options[OFFSET];
    sxl_reals(*particles, FIELD_DELTA)[i] +=
        delta_after(run, item, (double)stable->integer + step * (double)(i % steps + 1));
  }
  return SXL_OK;
}

/* A run of fewer synchrotron periods may end before a particle has left the bucket. */
#define LEAST_PERIODS 1.5

/* Tracking may never lose a particle that has left the bucket. Such a particle is recognised by its
 * zeta, unless the run is too short for that; then the bucket's height decides. */
struct bucket {
  double least_zeta, greatest_zeta, height;
  double period; /* In turns. */
};

static int32_t find_bucket(struct sxl_study_run *run, int64_t variant, struct bucket *bucket) {
  static const char *const names[] = {"zeta", "slip_factor", "length", "p0c", "energy_loss"};
  *bucket = (struct bucket){-INFINITY, INFINITY, INFINITY, INFINITY};
  const sxl_table *twiss = NULL;
  SXL_TRY(sxl_study_optics(run, variant, 0.0, &twiss));
  const struct sxl_rim rim = run->well.bucket;
  if (!run->synchrotron_motion || rim.left == 0.0) {
    return SXL_OK;
  }
  const double *columns[SXL_COUNT_OF(names)] = {[4] = &(double){0.0}};
  SXL_TRY(sxl_read_columns(twiss, names, 4 + sxl_table_has(twiss, "energy_loss"), columns));
  const double height = sxl_bucket_height(&run->well);
  const double period = 2.0 * (rim.left + rim.right) / (fabs(*columns[1] * *columns[2]) * height);
  const double turns = (double)run->plan.last_turn;
  const double centre = *columns[0] + turns * sxl_find_rf_systems(run->lines[variant]).drift;
  const bool is_short = turns < LEAST_PERIODS * period;
  bucket->period = period;
  /* If the energy loss in a synchrotron period is comparable to the bucket's height, damping
   * captures particles from well above that height. So a short run of such a ring can only say what
   * it has lost so far. */
  if (!is_short || *columns[4] / *columns[3] * period < 0.5 * height) {
    *bucket = (struct bucket){centre - rim.left, centre + rim.right, is_short ? height : INFINITY,
                              period};
  }
  return SXL_OK;
}

/* Islands beyond the first loss do not count. */
static int32_t collect(struct sxl_study_run *run, const struct sxl_study_part *part) {
  const int64_t steps = run->plan.particles_per_item;
  const int64_t step = (int64_t)span_of(run, part->round + 1);
  struct bucket bucket;
  SXL_TRY(find_bucket(run, part->variant, &bucket));
  for (int64_t item = part->begin; item < part->end; ++item) {
    const int64_t first = part->first + (item - part->begin) * steps;
    union sxl_word *stable = sxl_item_words(run, part->variant, item);
    for (int64_t i = first; i < first + steps; ++i, stable->integer += step) {
      const double zeta = sxl_reals(part->particles, FIELD_ZETA)[i];
      if (sxl_integers(part->particles, FIELD_STATE)[i] <= 0 || zeta < bucket.least_zeta ||
          zeta > bucket.greatest_zeta ||
          fabs(delta_after(run, item, (double)(stable->integer + step))) > bucket.height) {
        break;
      }
    }
  }
  return SXL_OK;
}

/* ---- The result ----------------------------------------------------------------------------- */

static int32_t add_starts(struct sxl_study_run *run, struct sxl_table_builder *table) {
  const struct sxl_starts *starts = run->state;
  const double *s = NULL;
  SXL_TRY(find_positions(run, &s));
  const int64_t names = sxl_table_add_texts(table, "name", starts->count);
  int64_t *places = sxl_table_add_integers(table, "at_element", SXL_SHAPE(starts->count));
  double *positions = sxl_table_add_reals(table, "s", SXL_SHAPE(starts->count));
  SXL_TRY(table->status);
  for (int64_t point = 0; point < starts->count; ++point) {
    places[point] = starts->points[point].place;
    positions[point] = s[places[point]];
    sxl_table_set_text(table, names, point, run->lines[0]->places[places[point]]->name);
  }
  return table->status;
}

static int32_t add_lifetimes(struct sxl_study_run *run, double *const *limits,
                             struct sxl_table_builder *table) {
  static const char *const names[] = {"gemitt_x", "gemitt_y", "sigma_zeta", "sigma_delta"};
  const struct sxl_starts *starts = run->state;
  double *sizes[SXL_COUNT_OF(names)];
  for (int i = 0; i < SXL_COUNT_OF(names); ++i) {
    sizes[i] = sxl_table_add_reals(table, names[i], SXL_SHAPE(run->variants));
  }
  double *rates = sxl_table_add_reals(table, "loss_rate", SXL_SHAPE(run->variants, starts->count));
  double *lifetimes = sxl_table_add_reals(table, "lifetime", SXL_SHAPE(run->variants));
  SXL_TRY(table->status);
  for (int64_t variant = 0; variant < run->variants; ++variant) {
    const int64_t first = variant * starts->count;
    const struct sxl_acceptance_curve curve = {starts, {limits[0] + first, limits[1] + first}};
    const sxl_table *twiss = NULL;
    struct sxl_touschek_bunch bunch;
    SXL_TRY(sxl_study_optics(run, variant, 0.0, &twiss));
    SXL_TRY(bunch_in(run, variant, twiss, &bunch));
    SXL_TRY(sxl_touschek_lifetime(run->controller, twiss, &bunch, &curve, rates + first,
                                  &lifetimes[variant]));
    sizes[0][variant] = bunch.emittances[0];
    sizes[1][variant] = bunch.emittances[1];
    sizes[2][variant] = bunch.sigma_zeta;
    sizes[3][variant] = bunch.sigma_delta;
  }
  return SXL_OK;
}

static int32_t tabulate(struct sxl_study_run *run, struct sxl_table_builder *table) {
  sxl_table_add_integer(table, "synchrotron_motion", run->synchrotron_motion);
  sxl_table_add_integer(table, "periods", ((const struct sxl_starts *)run->state)->periods);
  sxl_table_add_real(table, "delta_max", run->options[DELTA_MAX]);
  sxl_table_add_real(table, "resolution", delta_after(run, SIDE_ABOVE, 1.0));
  sxl_table_add_real(table, "population", run->options[POPULATION]);
  if (run->options[SCATTERING] != 0.0) {
    sxl_table_add_integer(table, options[SCATTERING].name, 1);
  }
  struct bucket bucket;
  SXL_TRY(find_bucket(run, 0, &bucket));
  sxl_table_add_real(table, "synchrotron_periods", run->options[STUDY_TURNS] / bucket.period);
  SXL_TRY(add_starts(run, table));
  const struct sxl_starts *starts = run->state;
  const struct sxl_shape shape = SXL_SHAPE(run->variants, starts->count);
  double *limits[SXL_SIDES];
  limits[SIDE_BELOW] = sxl_table_add_reals(table, "negative", shape);
  limits[SIDE_ABOVE] = sxl_table_add_reals(table, "positive", shape);
  SXL_TRY(table->status);
  for (int64_t row = 0; row < run->variants * starts->count; ++row) {
    for (int side = 0; side < SXL_SIDES; ++side) {
      const int64_t item = SXL_SIDES * starts->points[row % starts->count].search + side;
      const union sxl_word *stable = sxl_item_words(run, row / starts->count, item);
      limits[side][row] = delta_after(run, item, (double)stable->integer);
    }
  }
  return run->options[POPULATION] > 0.0 ? add_lifetimes(run, limits, table) : SXL_OK;
}

const struct sxl_study_kind sxl_momentum_acceptance = {.name = "acceptance",
                                                       .options = options,
                                                       .plan = plan,
                                                       .walk_state = sxl_walk_starts,
                                                       .make = make,
                                                       .collect = collect,
                                                       .tabulate = tabulate};
