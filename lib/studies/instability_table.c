/* The result of the study "instability": its points in order, and the threshold among them. */
#include "base/memory.h"
#include "studies/instability.h"

#include <string.h>

/* A rate that is at least this part of what a higher population's would give in proportion has no
 * threshold of its own. The other population must be higher by the second factor. */
#define PROPORTIONAL_RATE 0.6
#define HIGHER_POPULATION 1.5

static int compare_values(const void *left, const void *right) {
  const double a = ((const struct sxl_scan_point *)left)->value;
  const double b = ((const struct sxl_scan_point *)right)->value;
  return (a > b) - (a < b);
}

static bool is_unstable(const struct sxl_scan_point *point) {
  return sxl_rate_at(point) > 0.0;
}

/* Each is NULL if there is no threshold. */
struct bracket {
  const struct sxl_scan_point *stable, *unstable;
};

/* The first two points of which one is stable and one grows, with only lost ones between. */
static struct bracket find_bracket(const struct sxl_scan_point *points, int64_t count,
                                   bool may_fall) {
  const struct sxl_scan_point *last = NULL;
  for (const struct sxl_scan_point *point = points; point < points + count; ++point) {
    if (!sxl_is_stable(point) && !is_unstable(point)) {
      continue;
    }
    if (last != NULL && is_unstable(last) != is_unstable(point)) {
      return is_unstable(point) ? (struct bracket){last, point}
             : may_fall         ? (struct bracket){point, last}
                                : (struct bracket){0};
    }
    last = point;
  }
  return (struct bracket){0};
}

static bool grows_in_proportion(const struct sxl_scan_point *first,
                                const struct sxl_scan_point *end) {
  for (const struct sxl_scan_point *point = first; point < end; ++point) {
    if (is_unstable(point) && point->value >= HIGHER_POPULATION * first->value) {
      const double in_proportion = sxl_rate_at(point) * first->value / point->value;
      return sxl_rate_at(first) >= PROPORTIONAL_RATE * in_proportion &&
             PROPORTIONAL_RATE * sxl_rate_at(first) <= in_proportion;
    }
  }
  return false;
}

static void add_threshold(const struct sxl_study_run *run, const struct sxl_scan_point *points,
                          int64_t count, struct sxl_table_builder *table) {
  const bool of_chromaticity = run->options[SCAN_CHROMATICITY] != 0.0;
  const struct bracket bracket = find_bracket(points, count, of_chromaticity);
  const double stable = bracket.stable != NULL ? bracket.stable->value : NAN;
  const double unstable = bracket.unstable != NULL ? bracket.unstable->value : NAN;
  sxl_table_add_real(table, "threshold", 0.5 * (stable + unstable));
  sxl_table_add_real(table, "threshold_stable", stable);
  sxl_table_add_real(table, "threshold_unstable", unstable);
  sxl_table_add_integer(table, "is_gradual",
                        !of_chromaticity && bracket.unstable != NULL &&
                            grows_in_proportion(bracket.unstable, points + count));
}

static void add_ring(const struct sxl_study_run *run, struct sxl_table_builder *table) {
  static const char *const tunes[] = {"qx", "qy", "qs"};
  static const char *const detunings[] = {"det_xx", "det_xy", "det_yy"};
  const struct sxl_scan *scan = run->state;
  for (int i = 0; i < SXL_PLANES; ++i) {
    sxl_table_add_real(table, tunes[i], scan->ring.tunes[i]);
    sxl_table_add_real(table, detunings[i], scan->detuning[i]);
  }
  sxl_table_add_real(table, "t_rev0", scan->revolution_time);
  sxl_table_add_real(table, "least_rate", sxl_least_growth_rate(run->plan.last_turn));
  sxl_table_add_integer(table, "particles", scan->particles);
  sxl_table_add_integer(table, "one_turn_map", run->options[SCAN_ONE_TURN_MAP] != 0.0);
  sxl_table_add_integer(table, "scan_chromaticity", run->options[SCAN_CHROMATICITY] != 0.0);
  int64_t *driven = sxl_table_add_integers(table, "is_driven", SXL_SHAPE(SXL_PLANES));
  double *modes = sxl_table_add_reals(table, "mode", SXL_SHAPE(SPECTRUM_LINES));
  double *turns = sxl_table_add_reals(table, "turn", SXL_SHAPE(HISTORY_SAMPLES));
  if (table->status != SXL_OK) {
    return;
  }
  for (int plane = 0; plane < SXL_PLANES; ++plane) {
    driven[plane] = scan->is_driven[plane];
  }
  for (int line = 0; line < SPECTRUM_LINES; ++line) {
    modes[line] = SPECTRUM_FIRST + (double)line / SPECTRUM_STEPS;
  }
  for (int sample = 0; sample < HISTORY_SAMPLES; ++sample) {
    turns[sample] = (sample + 0.5) * (double)(run->plan.last_turn - 1) / HISTORY_SAMPLES;
  }
}

static void add_points(const struct sxl_study_run *run, const struct sxl_scan_point *points,
                       int64_t count, struct sxl_table_builder *table) {
  const double *options = run->options;
  const bool of_chromaticity = options[SCAN_CHROMATICITY] != 0.0;
  double *populations = sxl_table_add_reals(table, "population", SXL_SHAPE(count));
  double *chromaticities = sxl_table_add_reals(table, "chromaticity", SXL_SHAPE(count, 2));
  const int64_t verdicts = sxl_table_add_texts(table, "verdict", count);
  double *lasted = sxl_table_add_reals(table, "survived", SXL_SHAPE(count));
  double *lengths = sxl_table_add_reals(table, "sigma_zeta", SXL_SHAPE(count));
  double *spreads = sxl_table_add_reals(table, "sigma_delta", SXL_SHAPE(count));
  int64_t *settled = sxl_table_add_integers(table, "is_matched_to_wakes", SXL_SHAPE(count));
  for (int64_t row = 0; table->status == SXL_OK && row < count; ++row) {
    const struct sxl_scan_point *point = &points[row];
    populations[row] = of_chromaticity ? options[SCAN_POPULATION] : point->value;
    for (int plane = 0; plane < 2; ++plane) {
      chromaticities[2 * row + plane] = of_chromaticity ? point->value : options[SCAN_DQ + plane];
    }
    settled[row] = point->has_settled != 0.0;
    lasted[row] = point->lasted;
    lengths[row] = point->sizes[0];
    spreads[row] = point->sizes[1];
    sxl_table_set_text(table, verdicts, row,
                       is_unstable(point)     ? "unstable"
                       : sxl_is_stable(point) ? "stable"
                                              : "lost");
  }
}

/* A plane in which nothing grew has no rate if the beam did not last. */
static void add_planes(const struct sxl_scan_point *points, int64_t count,
                       struct sxl_table_builder *table) {
  double *rates = sxl_table_add_reals(table, "growth_rate", SXL_SHAPE(count, 2));
  double *errors = sxl_table_add_reals(table, "growth_rate_error", SXL_SHAPE(count, 2));
  double *shifts = sxl_table_add_reals(table, "tune_shift", SXL_SHAPE(count, 2));
  double *actions = sxl_table_add_reals(table, "action_ratio", SXL_SHAPE(count, 2));
  double *histories = sxl_table_add_reals(table, "amplitude", SXL_SHAPE(count, 2, HISTORY_SAMPLES));
  double *spectra = sxl_table_add_reals(table, "spectrum", SXL_SHAPE(count, 2, SPECTRUM_LINES));
  for (int64_t cell = 0; table->status == SXL_OK && cell < 2 * count; ++cell) {
    const struct sxl_scan_plane *plane = &points[cell / 2].planes[cell % 2];
    const bool is_known = plane->rate > 0.0 || points[cell / 2].is_lost == 0.0;
    rates[cell] = is_known ? plane->rate : NAN;
    errors[cell] = plane->rate > 0.0 ? plane->error : NAN;
    shifts[cell] = plane->tune_shift;
    actions[cell] = plane->action;
    memcpy(histories + cell * HISTORY_SAMPLES, plane->history, sizeof plane->history);
    memcpy(spectra + cell * SPECTRUM_LINES, plane->spectrum, sizeof plane->spectrum);
  }
}

/* The words are done with, so the points are sorted where they lie. */
int32_t sxl_tabulate_scan(struct sxl_study_run *run, struct sxl_table_builder *table) {
  struct sxl_scan_findings *findings = sxl_findings_of(run);
  const int64_t count =
      (int64_t)(run->options[SCAN_POINTS] +
                (findings->refined != 0.0 ? run->options[SCAN_THRESHOLD_POINTS] : 0.0));
  qsort(findings->points, (size_t)count, sizeof *findings->points, compare_values);
  add_points(run, findings->points, count, table);
  add_planes(findings->points, count, table);
  add_threshold(run, findings->points, count, table);
  add_ring(run, table);
  findings->fault[FAULT_BYTES - 1] = '\0';
  sxl_table_set_text(table, sxl_table_add_texts(table, "fault", 1), 0, findings->fault);
  return SXL_OK;
}
