/* The study "instability": its rounds. They search for the range of the populations, scan it, and
 * then divide the step in which the beam becomes unstable. */
#include "studies/instability.h"

#include "base/memory.h"
#include "kernels/math/maths.h"
#include "studies/range.h"
#include "tracking/job/job.h"

#include <stdio.h>
#include <string.h>

/* clang-format off */
static const struct sxl_option options[SCAN_OPTIONS + 1] = {
    SXL_STUDY_OPTIONS(2000),
    [SCAN_POINTS] = {"points", 21, 2, MOST_POINTS, true},
    [SCAN_THRESHOLD_POINTS] = {"threshold_points", 7, 0, MOST_POINTS, true},
    [SCAN_POPULATION] = {"population", 0, 0, 1e30, false},
    [SCAN_POPULATION_MIN] = {"population_min", 0, 0, 1e30, false},
    [SCAN_CHROMATICITY] = {"scan_chromaticity", 0, 0, 1, true},
    [SCAN_CHROMATICITY_MIN] = {"chromaticity_min", -10, -1e6, 1e6, false},
    [SCAN_CHROMATICITY_MAX] = {"chromaticity_max", 10, -1e6, 1e6, false},
    [SCAN_DQ] = {"dqx", 0, -1e6, 1e6, false}, {"dqy", 0, -1e6, 1e6, false},
    [SCAN_ONE_TURN_MAP] = {"one_turn_map", 1, 0, 1, true},
    [SCAN_PARTICLES] = {"particles", 20000, 100, 1e9, true},
    [SCAN_NEMITT] = {"nemitt_x", 0, 0, 1e30, false}, {"nemitt_y", 0, 0, 1e30, false},
    [SCAN_GEMITT] = {"gemitt_x", 0, 0, 1e30, false}, {"gemitt_y", 0, 0, 1e30, false},
    [SCAN_SIGMA_ZETA] = {"sigma_zeta", 0, 0, 1e30, false},
    [SCAN_SIGMA_DELTA] = {"sigma_delta", 0, 0, 1e30, false}};
/* clang-format on */

/* The search looks for a mode that grows by this for each radian of the synchrotron motion, as
 * coupled modes soon do. The scan goes on to a multiple of that population. */
#define STRONG_GROWTH 0.05
#define BEYOND_STRONG 1.5

/* Moments need some weight, so this stands for a population of 0. */
#define LEAST_POPULATION 1e-3

/* ---- The points of a round ------------------------------------------------------------------ */

enum stage { STAGE_SEARCH, STAGE_SCAN, STAGE_THRESHOLD };

/* Outside the search, the values go from `first` in equal steps. */
struct round {
  enum stage stage;
  int64_t points, particles;
  double first, step;
};

static bool scans_chromaticity(const struct sxl_study_run *run) {
  return run->options[SCAN_CHROMATICITY] != 0.0;
}

/* It has no points if all of the scan's are alike. */
static void divide_first_change(const struct sxl_study_run *run, struct round *round) {
  const struct sxl_scan_point *points = sxl_findings_of(run)->points;
  const int64_t count = (int64_t)run->options[SCAN_POINTS];
  int64_t changed = 1;
  while (changed < count && sxl_is_stable(&points[changed]) == sxl_is_stable(&points[0])) {
    ++changed;
  }
  if (changed < count && (scans_chromaticity(run) || sxl_is_stable(&points[0]))) {
    round->points = (int64_t)run->options[SCAN_THRESHOLD_POINTS];
    round->step = (points[changed].value - points[changed - 1].value) / (double)(round->points + 1);
    round->first = points[changed - 1].value + round->step;
  }
}

static struct round round_of(const struct sxl_study_run *run, int64_t number) {
  const struct sxl_scan *scan = run->state;
  const double *given = run->options;
  struct round round = {.stage = (enum stage)(number + !scan->searches),
                        .particles = scan->particles};
  if (round.stage == STAGE_SEARCH) {
    round.points = SEARCH_POINTS;
    round.particles = sxl_particles_in_search(run);
  } else if (round.stage == STAGE_SCAN) {
    const double last = scans_chromaticity(run) ? given[SCAN_CHROMATICITY_MAX]
                        : scan->searches        ? sxl_findings_of(run)->greatest_population
                                                : given[SCAN_POPULATION];
    round.points = (int64_t)given[SCAN_POINTS];
    round.first = given[scans_chromaticity(run) ? SCAN_CHROMATICITY_MIN : SCAN_POPULATION_MIN];
    round.step = (last - round.first) / (double)(round.points - 1);
  } else {
    divide_first_change(run, &round);
  }
  return round;
}

static double value_at(const struct round *round, int64_t point) {
  return round->stage == STAGE_SEARCH ? ldexp(LEAST_SEARCHED_POPULATION, (int)point)
                                      : round->first + (double)point * round->step;
}

static double population_at(const struct sxl_study_run *run, const struct round *round,
                            int64_t point) {
  return fmax(scans_chromaticity(run) ? run->options[SCAN_POPULATION] : value_at(round, point),
              LEAST_POPULATION);
}

/* ---- Tracking ------------------------------------------------------------------------------- */

static int32_t copy_bunch(const sxl_particles *bunch, double population, int64_t point,
                          sxl_particles *all) {
  const double *weights = sxl_reals(bunch, FIELD_WEIGHT);
  double total = 0.0;
  for (int64_t i = 0; i < bunch->count; ++i) {
    total += weights[i];
  }
  const int64_t first = point * bunch->count;
  SXL_TRY(sxl_particles_copy_range(bunch, 0, bunch->count, all, first));
  for (int64_t i = 0; i < bunch->count; ++i) {
    sxl_reals(all, FIELD_WEIGHT)[first + i] = population / total * weights[i];
    sxl_integers(all, FIELD_VARIANT)[first + i] = point;
    sxl_integers(all, FIELD_AT_TURN)[first + i] = 0;
  }
  return SXL_OK;
}

/* All points have the same random numbers, and so the same bunch unless wakes shape it. */
static int32_t make_points(struct sxl_study_run *run, const struct round *round,
                           sxl_particles **bunch, sxl_particles **all) {
  struct sxl_scan *scan = run->state;
  bool has_settled = false;
  for (int64_t point = 0; point < round->points; ++point) {
    const double population = population_at(run, round, point);
    if (point == 0 || (scan->settles && !scans_chromaticity(run))) {
      struct sxl_primaries primaries;
      sxl_particles_release(*bunch);
      *bunch = NULL;
      SXL_TRY(sxl_describe_scan_bunch(run, population, &primaries, &has_settled));
      SXL_TRY(sxl_make_scan_bunch(run, primaries, round->particles, bunch));
    }
    if (point == 0) {
      SXL_TRY(sxl_particles_create(round->points * round->particles, 1.0, (*bunch)->mass0,
                                   (*bunch)->q0, all));
      SXL_TRY(sxl_particles_add_fields(*all, FIELD_BIT(FIELD_VARIANT)));
    }
    scan->has_settled[point] = has_settled;
    SXL_TRY(copy_bunch(*bunch, population, point, *all));
  }
  return SXL_OK;
}

static int32_t make(struct sxl_study_run *run, const struct sxl_study_part *part,
                    sxl_particles **particles) {
  const struct round round = round_of(run, part->round);
  if (round.points == 0) {
    return sxl_study_create_particles(run, &(struct sxl_study_part){0}, particles);
  }
  sxl_particles *bunch = NULL;
  const int32_t status = make_points(run, &round, &bunch, particles);
  sxl_particles_release(bunch);
  return status;
}

static int32_t set_chromaticity(const struct sxl_scan *scan, sxl_elements *line, double wanted) {
  SXL_TRY(
      sxl_elements_set_number(line, CHROMATIC_MAP, "dqx", wanted - scan->chromaticities[PLANE_X]));
  return sxl_elements_set_number(line, CHROMATIC_MAP, "dqy",
                                 wanted - scan->chromaticities[PLANE_Y]);
}

static int32_t add_chromatic_variant(const struct sxl_study_run *run, sxl_job *job, double wanted) {
  sxl_elements *line = NULL;
  SXL_TRY(sxl_elements_copy(run->lines[0], &line));
  int32_t status = set_chromaticity(run->state, line, wanted);
  status = status == SXL_OK ? sxl_job_add_variant(job, line, NULL) : status;
  sxl_elements_release(line);
  return status;
}

static int32_t equip(struct sxl_study_run *run, const struct sxl_study_part *part,
                     int64_t job_variant) {
  (void)job_variant;
  const struct round round = round_of(run, part->round);
  SXL_TRY(scans_chromaticity(run) ? set_chromaticity(run->state, run->lines[0], value_at(&round, 0))
                                  : SXL_OK);
  for (int64_t point = 1; point < round.points; ++point) {
    SXL_TRY(scans_chromaticity(run) ? add_chromatic_variant(run, part->job, value_at(&round, point))
                                    : sxl_job_add_variant(part->job, run->lines[0], NULL));
  }
  return SXL_OK;
}

/* A point whose beam an element refuses is lost, and the others go on. But if that happens before
 * the beam can have changed, the element does not suit it. */
static int32_t recover(struct sxl_study_run *run, int64_t number, sxl_job *job, int32_t status) {
  const struct round round = round_of(run, number);
  const struct sxl_fault fault = job->fault;
  const char *named = strstr(sxl_error_message(), "element '");
  char cause[FAULT_BYTES] = {0};
  (void)snprintf(cause, sizeof cause, "%s", named != NULL ? named : sxl_error_message());
  const bool is_weak = population_at(run, &round, 0) <= LEAST_SEARCHED_POPULATION;
  SXL_CHECK(fault.variant > 0 || round.stage == STAGE_THRESHOLD || (fault.turn > 0 && !is_weak),
            status, "%s", cause);
  char *kept = sxl_findings_of(run)->fault;
  if (round.stage != STAGE_SEARCH && *kept == '\0') {
    memcpy(kept, cause, sizeof cause);
  }
  sxl_particles *particles = job->beams[0].particles;
  int64_t *states = NULL;
  SXL_TRY(sxl_particles_view_integers(particles, "state", SXL_WRITE, &states));
  for (int64_t i = 0; i < round.particles; ++i) {
    states[fault.variant * round.particles + i] = SXL_STATE_ABSENT;
  }
  return sxl_particles_end_view(particles, "state", SXL_WRITE);
}

/* ---- Collecting ----------------------------------------------------------------------------- */

static void write_history(const struct sxl_oscillation *oscillation, int64_t turns,
                          double *history) {
  for (int64_t sample = 0; sample < HISTORY_SAMPLES; ++sample) {
    const int64_t begin = sample * (turns - 1) / HISTORY_SAMPLES;
    const int64_t end = (sample + 1) * (turns - 1) / HISTORY_SAMPLES;
    double sum = 0.0;
    int64_t turn = begin;
    for (; (turn < end || turn == begin) && turn < oscillation->turns; ++turn) {
      sum += oscillation->at[turn].power;
    }
    history[sample] = turn > begin ? sqrt(sum / (double)(turn - begin)) : NAN;
  }
}

/* The search needs no spectra. */
static void analyse(const struct sxl_study_run *run, const struct sxl_moments *samples,
                    bool is_whole, struct sxl_oscillation *oscillation,
                    struct sxl_scan_point *point) {
  const struct sxl_scan *scan = run->state;
  const int64_t turns = run->plan.last_turn;
  const int64_t lasted = sxl_samples_until_loss(samples, turns, SXL_MOST_LOSS);
  point->lasted = (double)lasted;
  point->is_lost = lasted < turns;
  for (int plane = 0; plane < 2; ++plane) {
    const int along = FIELD_ZETA + plane;
    point->sizes[plane] =
        lasted > 0 ? sqrt(fmax(samples[lasted - 1].covariance[along][along], 0.0)) : NAN;
    sxl_trace_oscillation(&scan->ring, samples, turns, plane, oscillation);
    const struct sxl_growth_fit fit = sxl_fit_growth(oscillation);
    point->planes[plane].rate = fit.rate;
    point->planes[plane].error = fit.error;
    point->planes[plane].tune_shift = fit.end > 0 ? sxl_growing_tune_shift(oscillation, fit) : NAN;
    point->planes[plane].action =
        oscillation->turns > 0 ? oscillation->at[oscillation->turns - 1].action : NAN;
    if (is_whole) {
      write_history(oscillation, turns, point->planes[plane].history);
      sxl_find_mode_spectrum(oscillation, fit, point->planes[plane].spectrum);
    }
  }
}

static void end_search(const struct sxl_study_run *run, const struct round *round,
                       const struct sxl_moments *samples, struct sxl_oscillation *oscillation) {
  const struct sxl_scan *scan = run->state;
  const double strong = STRONG_GROWTH * TWO_PI * scan->ring.tunes[PLANE_ZETA];
  int64_t last = 0;
  for (; last < round->points - 1; ++last) {
    struct sxl_scan_point point = {0};
    analyse(run, samples + last * run->plan.last_turn, false, oscillation, &point);
    if (sxl_rate_at(&point) > 0.0 ? sxl_rate_at(&point) >= strong : point.is_lost != 0.0) {
      break;
    }
  }
  sxl_findings_of(run)->greatest_population = sxl_round_up(BEYOND_STRONG * value_at(round, last));
}

static int32_t collect(struct sxl_study_run *run, const struct sxl_study_part *part) {
  const struct round round = round_of(run, part->round);
  const struct sxl_moments *samples = part->job->beams[0].records.items[0].moments;
  struct sxl_scan_findings *findings = sxl_findings_of(run);
  struct sxl_oscillation oscillation = {0};
  SXL_NEW(oscillation.at, run->plan.last_turn);
  if (round.stage == STAGE_SEARCH) {
    end_search(run, &round, samples, &oscillation);
  }
  const bool refines = round.stage == STAGE_THRESHOLD;
  struct sxl_scan_point *points =
      findings->points + (refines ? (int64_t)run->options[SCAN_POINTS] : 0);
  for (int64_t point = 0; round.stage != STAGE_SEARCH && point < round.points; ++point) {
    points[point].value = value_at(&round, point);
    points[point].has_settled = ((const struct sxl_scan *)run->state)->has_settled[point];
    analyse(run, samples + point * run->plan.last_turn, true, &oscillation, &points[point]);
  }
  findings->refined = refines && round.points > 0;
  free(oscillation.at);
  return SXL_OK;
}

const struct sxl_study_kind sxl_instability = {.name = "instability",
                                               .options = options,
                                               .takes_beam = true,
                                               .plan = sxl_plan_scan,
                                               .make = make,
                                               .equip = equip,
                                               .recover = recover,
                                               .collect = collect,
                                               .tabulate = sxl_tabulate_scan};
