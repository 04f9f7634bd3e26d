/* Prepares the line and the bunch of the study "instability". */
#include "base/memory.h"
#include "compiler/elements/wake_terms.h"
#include "lattice/parents.h"
#include "optics/natural_beam.h"
#include "optics/solution.h"
#include "optics/twiss.h"
#include "studies/instability.h"
#include "studies/orbit.h"
#include "studies/range.h"
#include "studies/reduction.h"

/* By default the run lasts so many synchrotron periods, within these bounds. */
enum { USUAL_PERIODS = 32, FEWEST_USUAL_TURNS = 500, MOST_USUAL_TURNS = 50000, FEWEST_TURNS = 16 };

/* A flat ring's bunch gets this part of the horizontal emittance in y. */
#define USUAL_COUPLING 0.01

#define MONITOR_NAME "instability:monitor"

/* ---- The scan ------------------------------------------------------------------------------- */

static int32_t check_scan(struct sxl_study_run *run) {
  double *options = run->options;
  SXL_CHECK(options[STUDY_FREEZE_LONGITUDINAL] == 0.0, SXL_ERROR_ARGUMENT,
            "the modes of a bunch need its synchrotron motion, which freeze_longitudinal stops");
  if (!run->is_set[SCAN_CHROMATICITY]) {
    options[SCAN_CHROMATICITY] =
        run->is_set[SCAN_CHROMATICITY_MIN] || run->is_set[SCAN_CHROMATICITY_MAX];
  }
  if (options[SCAN_CHROMATICITY] == 0.0) {
    SXL_CHECK(options[SCAN_POPULATION_MIN] == 0.0 ||
                  options[SCAN_POPULATION_MIN] < options[SCAN_POPULATION],
              SXL_ERROR_ARGUMENT,
              "population_min is %g, so the scan needs a greater population to end at",
              options[SCAN_POPULATION_MIN]);
    return SXL_OK;
  }
  SXL_CHECK(options[SCAN_CHROMATICITY_MIN] < options[SCAN_CHROMATICITY_MAX], SXL_ERROR_ARGUMENT,
            "chromaticity_min is %g, but must be below chromaticity_max, which is %g",
            options[SCAN_CHROMATICITY_MIN], options[SCAN_CHROMATICITY_MAX]);
  SXL_CHECK(
      options[SCAN_POPULATION_MIN] == 0.0 && options[SCAN_DQ] == 0.0 && options[SCAN_DQ + 1] == 0.0,
      SXL_ERROR_ARGUMENT, "a scan of the chromaticity has no use for population_min, dqx or dqy");
  SXL_CHECK(options[SCAN_POPULATION] > 0.0 || run->beam.count > 0, SXL_ERROR_ARGUMENT,
            "a scan of the chromaticity needs the bunch's population");
  return SXL_OK;
}

/* ---- The line ------------------------------------------------------------------------------- */

static int32_t find_driven_planes(const sxl_elements *line, bool *is_driven) {
  for (int64_t place = 0; place < line->count; ++place) {
    const struct sxl_element *element = sxl_resolve(line->places[place]);
    if (!sxl_type_has(element->type, ATTR_WAKE_METHOD)) {
      continue;
    }
    struct sxl_wake_terms terms = {0};
    const int32_t status = sxl_find_wake_terms(element, &terms);
    for (int64_t i = 0; status == SXL_OK && i < terms.count; ++i) {
      is_driven[PLANE_ZETA] |= terms.items[i].output == WAKE_Z;
      if (terms.items[i].source_field != FIELD_WEIGHT) {
        is_driven[terms.items[i].output == WAKE_X ? PLANE_X : PLANE_Y] = true;
      }
    }
    free(terms.items);
    SXL_TRY(sxl_element_prefix_error(element, status));
  }
  SXL_CHECK(is_driven[PLANE_X] || is_driven[PLANE_Y], SXL_ERROR_ARGUMENT,
            "the study finds transverse instabilities, but the line has no dipolar wake");
  return SXL_OK;
}

static int32_t read_ring(const sxl_table *table, struct sxl_scan *scan) {
  static const char *const names[] = {"qx", "qy", "qs", "dqx", "dqy", "t_rev0"};
  const double *columns[SXL_COUNT_OF(names)];
  struct sxl_twiss twiss;
  SXL_TRY(sxl_read_twiss(table, &twiss));
  SXL_TRY(sxl_read_columns(table, names, SXL_COUNT_OF(names), columns));
  scan->ring = (struct sxl_linear_ring){sxl_orbit_at(&twiss, 0),
                                        sxl_inverse(sxl_normalizer_at(&twiss, 0)),
                                        {*columns[0], *columns[1], fabs(*columns[2])}};
  scan->chromaticities[PLANE_X] = *columns[3];
  scan->chromaticities[PLANE_Y] = *columns[4];
  scan->revolution_time = *columns[5];
  return SXL_OK;
}

static int32_t set_chromaticities(struct sxl_study_run *run, const sxl_table *twiss) {
  const struct sxl_scan *scan = run->state;
  double *wanted = &run->options[SCAN_DQ];
  const bool scans = run->options[SCAN_CHROMATICITY] != 0.0;
  double changes[2] = {0.0, 0.0};
  for (int plane = 0; !scans && plane < 2; ++plane) {
    wanted[plane] = run->is_set[SCAN_DQ + plane] ? wanted[plane] : scan->chromaticities[plane];
    changes[plane] = wanted[plane] - scan->chromaticities[plane];
  }
  if (!scans && changes[PLANE_X] == 0.0 && changes[PLANE_Y] == 0.0) {
    return SXL_OK;
  }
  SXL_TRY(sxl_append_betatron_map(run->lines[0], CHROMATIC_MAP, twiss, 0, 0));
  SXL_TRY(sxl_elements_set_number(run->lines[0], CHROMATIC_MAP, "dqx", changes[PLANE_X]));
  return sxl_elements_set_number(run->lines[0], CHROMATIC_MAP, "dqy", changes[PLANE_Y]);
}

/* The monitor comes first, so it has the first record, and sees the bunch as it starts. */
static int32_t add_monitor(struct sxl_study_run *run) {
  const struct sxl_scan *scan = run->state;
  double *turns = &run->options[STUDY_TURNS];
  if (!run->is_set[STUDY_TURNS]) {
    const double wanted = sxl_round_up(USUAL_PERIODS / scan->ring.tunes[PLANE_ZETA]);
    *turns = rint(fmin(fmax(wanted, FEWEST_USUAL_TURNS), MOST_USUAL_TURNS));
  }
  SXL_CHECK(*turns >= FEWEST_TURNS, SXL_ERROR_ARGUMENT,
            "turns is %.0f, but a growth rate needs at least %d", *turns, FEWEST_TURNS);
  run->plan.last_turn = (int64_t)*turns;
  sxl_elements *line = run->lines[0];
  SXL_TRY(sxl_elements_insert(line, 0, "Monitor", MONITOR_NAME));
  SXL_TRY(sxl_elements_set_number(line, MONITOR_NAME, "moments", 1));
  SXL_TRY(sxl_elements_set_number(line, MONITOR_NAME, "by_variant", 1));
  return sxl_elements_set_number(line, MONITOR_NAME, "samples", *turns);
}

/* ---- The bunch ------------------------------------------------------------------------------ */

/* The sizes that are left out are those that the ring's own magnets give an electron beam. */
static int32_t complete_sizes(struct sxl_study_run *run) {
  double *options = run->options;
  bool has_emittances[2];
  for (int plane = 0; plane < 2; ++plane) {
    SXL_CHECK(options[SCAN_NEMITT + plane] * options[SCAN_GEMITT + plane] == 0.0,
              SXL_ERROR_ARGUMENT, "an emittance is given twice, as nemitt and as gemitt");
    has_emittances[plane] = options[SCAN_NEMITT + plane] + options[SCAN_GEMITT + plane] > 0.0;
  }
  const bool has_length = options[SCAN_SIGMA_ZETA] + options[SCAN_SIGMA_DELTA] > 0.0;
  if (has_length && has_emittances[PLANE_X] && has_emittances[PLANE_Y]) {
    return SXL_OK;
  }
  const sxl_table *twiss = NULL;
  struct sxl_natural_beam natural;
  SXL_TRY(sxl_study_optics(run, 0, 0.0, &twiss));
  SXL_TRY(sxl_find_natural_beam(run->lines[0], twiss, &natural));
  SXL_CHECK(natural.emittances[0] > 0.0 && natural.sigma_delta > 0.0, SXL_ERROR_ARGUMENT,
            "the ring has no equilibrium that would give the bunch's %s",
            has_length ? "emittances; give nemitt_x and nemitt_y, or gemitt_x and gemitt_y"
                       : "sizes; give sigma_zeta or sigma_delta, and nemitt_x and nemitt_y");
  natural.emittances[1] = fmax(natural.emittances[1], USUAL_COUPLING * natural.emittances[0]);
  for (int plane = 0; plane < 2; ++plane) {
    if (!has_emittances[plane]) {
      options[SCAN_GEMITT + plane] = natural.emittances[plane];
    }
  }
  options[SCAN_SIGMA_DELTA] = has_length ? options[SCAN_SIGMA_DELTA] : natural.sigma_delta;
  return SXL_OK;
}

static int32_t match(sxl_elements *line, struct sxl_beam_description bunch,
                     struct sxl_primaries *primaries) {
  sxl_optics *optics = NULL;
  SXL_TRY(sxl_optics_create(line, &optics));
  int32_t status = sxl_optics_set_option(optics, "synchrotron_motion", 1);
  status = status == SXL_OK ? sxl_find_match(optics, 0, &bunch) : status;
  sxl_optics_release(optics);
  return status == SXL_OK ? sxl_describe_primaries(&bunch, primaries) : status;
}

static int32_t match_bunch(struct sxl_study_run *run) {
  struct sxl_scan *scan = run->state;
  const double *options = run->options;
  struct sxl_beam_description *bunch = &scan->bunch;
  bunch->shape = SHAPE_GAUSSIAN;
  bunch->reference = run->lines[0]->reference;
  SXL_RESET_OPTIONS(bunch->options, sxl_source_options);
  for (int plane = 0; plane < 2; ++plane) {
    bunch->options[SOURCE_NEMITT + plane] =
        options[SCAN_NEMITT + plane] +
        options[SCAN_GEMITT + plane] * bunch->reference.p0c / bunch->reference.mass0;
  }
  bunch->options[SOURCE_SIGMA_ZETA] = options[SCAN_SIGMA_ZETA];
  bunch->options[SOURCE_SIGMA_DELTA] = options[SCAN_SIGMA_DELTA];
  bunch->options[SOURCE_SEED] = options[STUDY_SEED];
  scan->particles = (int64_t)options[SCAN_PARTICLES];
  scan->settles = scan->is_driven[PLANE_ZETA] && options[SCAN_SIGMA_ZETA] == 0.0;
  return match(run->lines[0], *bunch, &scan->primaries);
}

int32_t sxl_describe_scan_bunch(const struct sxl_study_run *run, double population,
                                struct sxl_primaries *primaries, bool *has_settled) {
  const struct sxl_scan *scan = run->state;
  struct sxl_beam_description bunch = scan->bunch;
  bunch.options[SOURCE_INTENSITY] = population;
  *primaries = (struct sxl_primaries){0};
  const int32_t status = scan->settles ? match(run->lines[0], bunch, primaries) : SXL_OK;
  *has_settled = scan->settles && status == SXL_OK;
  if (!*has_settled) {
    *primaries = scan->primaries;
  }
  return status == SXL_ERROR_MEMORY ? status : SXL_OK;
}

int32_t sxl_make_scan_bunch(const struct sxl_study_run *run, struct sxl_primaries primaries,
                            int64_t count, sxl_particles **bunch) {
  if (run->beam.particles != NULL) {
    return sxl_particles_copy(run->beam.particles, bunch);
  }
  primaries.pass.count = count;
  SXL_TRY(sxl_generate_primaries(run->controller->devices[0], &primaries, bunch));
  return sxl_particles_collect(*bunch, NULL);
}

/* An instability grows from what the bunch already does, so a bunch on the axis would hide it. */
static int32_t check_given_bunch(struct sxl_study_run *run, const sxl_particles *bunch) {
  const struct sxl_scan *scan = run->state;
  bool moves[2] = {false, false};
  double population = 0.0;
  for (int64_t i = 0; i < bunch->count; ++i) {
    SXL_CHECK(sxl_integers(bunch, FIELD_STATE)[i] > 0 &&
                  sxl_integers(bunch, FIELD_AT_ELEMENT)[i] == 0,
              SXL_ERROR_ARGUMENT,
              "particle %" PRId64 " of the bunch is lost, or not at the start of the line", i);
    population += sxl_reals(bunch, FIELD_WEIGHT)[i];
    for (int field = 0; field < FIELD_ZETA; ++field) {
      moves[field / 2] |= sxl_reals(bunch, field)[i] != scan->ring.orbit.at[field];
    }
  }
  SXL_CHECK(population > 0.0, SXL_ERROR_ARGUMENT, "the bunch has no weight");
  for (int plane = 0; plane < 2; ++plane) {
    SXL_CHECK(moves[plane] || !scan->is_driven[plane], SXL_ERROR_ARGUMENT,
              "the bunch has neither a size nor an offset in %c, from which a mode could grow",
              "xy"[plane]);
  }
  if (run->options[SCAN_CHROMATICITY] != 0.0 && run->options[SCAN_POPULATION] == 0.0) {
    SXL_CHECK(population != (double)bunch->count, SXL_ERROR_ARGUMENT,
              "a scan of the chromaticity needs the bunch's population, or particles with weights");
    run->options[SCAN_POPULATION] = population;
  }
  return SXL_OK;
}

static int32_t take_given_bunch(struct sxl_study_run *run) {
  struct sxl_scan *scan = run->state;
  for (int option = SCAN_PARTICLES; option < SCAN_OPTIONS; ++option) {
    const struct sxl_option *own = &run->kind->options[option];
    SXL_CHECK(run->options[option] == own->initial, SXL_ERROR_ARGUMENT,
              "%s is set, but the study is given its beam", own->name);
  }
  SXL_CHECK(run->beam.count <= SXL_MAX_PARTICLES, SXL_ERROR_ARGUMENT,
            "the bunch has %" PRId64 " particles, which is more than a set holds", run->beam.count);
  scan->primaries = run->beam.primaries;
  scan->particles = run->beam.count;
  sxl_particles *bunch = NULL;
  int32_t status = sxl_make_scan_bunch(run, scan->primaries, scan->particles, &bunch);
  status = status == SXL_OK ? check_given_bunch(run, bunch) : status;
  sxl_particles_release(bunch);
  return status;
}

/* ---- The plan ------------------------------------------------------------------------------- */

static void size_rounds(struct sxl_study_run *run) {
  struct sxl_scan *scan = run->state;
  struct sxl_study_plan *plan = &run->plan;
  const int64_t points = (int64_t)run->options[SCAN_POINTS];
  const int64_t more = (int64_t)run->options[SCAN_THRESHOLD_POINTS];
  scan->searches = run->options[SCAN_POPULATION] == 0.0;
  const int64_t in_scan = points > more ? points : more;
  const int64_t in_search = scan->searches ? SEARCH_POINTS : 0;
  const int64_t tracked = in_scan * scan->particles;
  const int64_t searched = in_search * sxl_particles_in_search(run);
  plan->items = 1;
  plan->rounds = scan->searches + 1 + (more > 0);
  plan->particles_per_item = tracked > searched ? tracked : searched;
  plan->bytes_per_item = (double)(in_scan > in_search ? in_scan : in_search) *
                         run->options[STUDY_TURNS] * sizeof(struct sxl_moments);
  plan->item_words = (int64_t)((sizeof(struct sxl_scan_findings) +
                                (size_t)(points + more) * sizeof(struct sxl_scan_point)) /
                               sizeof(union sxl_word));
}

int32_t sxl_plan_scan(struct sxl_study_run *run) {
  SXL_TRY(check_scan(run));
  struct sxl_scan *scan = NULL;
  SXL_NEW(scan, 1);
  run->state = scan;
  sxl_elements *line = run->lines[0];
  SXL_TRY(find_driven_planes(line, scan->is_driven));
  SXL_TRY(sxl_study_choose_optics(run));
  SXL_CHECK(run->synchrotron_motion, SXL_ERROR_ARGUMENT, "a bunch needs RF, but the line has none");
  SXL_TRY(run->beam.count == 0 ? complete_sizes(run) : SXL_OK);
  if (!run->is_set[SCAN_ONE_TURN_MAP]) {
    run->options[SCAN_ONE_TURN_MAP] = sxl_is_whole_ring(line);
  }
  scan->detuning[0] = scan->detuning[1] = scan->detuning[2] = NAN;
  if (run->options[SCAN_ONE_TURN_MAP] != 0.0) {
    SXL_TRY(sxl_reduce_ring(line, scan->detuning));
    sxl_forget_optics(run);
  }
  const sxl_table *twiss = NULL;
  SXL_TRY(sxl_study_optics(run, 0, 0.0, &twiss));
  SXL_TRY(read_ring(twiss, scan));
  SXL_TRY(run->beam.count > 0 ? take_given_bunch(run) : match_bunch(run));
  SXL_TRY(set_chromaticities(run, twiss));
  SXL_TRY(add_monitor(run));
  size_rounds(run);
  return SXL_OK;
}
