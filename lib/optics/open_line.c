/* Initial values at a later row are first taken back to the start: the orbit by Newton's method on
 * the forward map, and the rest by that map's inverse. So no element needs a map that runs
 * backwards. */
#include "optics/open_line.h"

#include "kernels/math/maths.h"
#include "optics/chromatic_functions.h"
#include "optics/lattice_functions.h"
#include "optics/mode_series.h"
#include "optics/range.h"

enum { N = SXL_PHASE_SPACE, MOST_STEPS = 100 };

/* The miss that is rounding, and the greatest that rounding may leave, in metres and radians. */
#define EXACT 1e-17
#define MOST_MISS 1e-10

/* The change of the start that changes the point at the end of a map by `change`. */
static struct sxl_vector change_of_start(const struct sxl_passage *passage, struct sxl_vector start,
                                         const struct sxl_transfer *map, struct sxl_vector change) {
  const double mass = sxl_kinematic_mass(passage->line);
  change.at[FIELD_DELTA] /= sxl_kinematics(map->point.at[FIELD_DELTA], map->p0c, mass).slowness;
  const struct sxl_matrix inverse = sxl_inverse(map->matrix);
  change = sxl_apply(&inverse, change);
  change.at[FIELD_DELTA] /= sxl_starting_rate(passage, start.at[FIELD_DELTA]);
  return change;
}

static struct sxl_vector difference(struct sxl_vector left, struct sxl_vector right) {
  for (int i = 0; i < N; ++i) {
    left.at[i] -= right.at[i];
  }
  return left;
}

static double greatest_in(struct sxl_vector vector) {
  double greatest = 0.0;
  for (int i = 0; i < N; ++i) {
    greatest = fmax(greatest, fabs(vector.at[i]));
  }
  return greatest;
}

/* A step that does not come nearer is halved. `map` receives the map from the start found. */
static int32_t find_start(const struct sxl_passage *passage, int64_t row, struct sxl_vector wanted,
                          struct sxl_vector *start, struct sxl_transfer *map) {
  *start = (struct sxl_vector){{[FIELD_DELTA] = wanted.at[FIELD_DELTA]}};
  SXL_TRY(sxl_pass_to(passage, row, *start, map));
  double miss = greatest_in(difference(wanted, map->point));
  double fraction = 1.0;
  for (int step = 0; step < MOST_STEPS && miss > EXACT && (fraction == 1.0 || miss > MOST_MISS);
       ++step) {
    struct sxl_vector trial = change_of_start(passage, *start, map, difference(wanted, map->point));
    for (int i = 0; i < N; ++i) {
      trial.at[i] = start->at[i] + fraction * trial.at[i];
    }
    struct sxl_transfer reached;
    const int32_t status = sxl_pass_to(passage, row, trial, &reached);
    SXL_TRY(status == SXL_ERROR_NO_SOLUTION ? SXL_OK : status);
    if (status == SXL_OK && greatest_in(difference(wanted, reached.point)) < miss) {
      *start = trial;
      *map = reached;
      miss = greatest_in(difference(wanted, reached.point));
      fraction = 1.0;
    } else {
      fraction *= 0.5;
    }
  }
  SXL_CHECK(miss <= MOST_MISS, SXL_ERROR_NO_SOLUTION,
            "no trajectory from the start of the range reaches the initial orbit: the best misses "
            "it by %.3g",
            miss);
  return SXL_OK;
}

/* With beta and
 * alpha linear in delta, and u^2 = 1 + b delta, a mode's columns are multiplied by
 * [[u, 0], [-a delta / u, 1 / u]]. */
struct sxl_expansion sxl_initial_series(const struct sxl_optics_request *request, double rate) {
  const struct sxl_initial_values *initial = &request->initial;
  struct sxl_expansion series = {.point = {request->guess, {{[FIELD_DELTA] = 1.0}}},
                                 .matrix = {initial->normalizer}};
  for (int mode = 0; mode < PLANE_ZETA; ++mode) {
    const struct sxl_block dispersion = sxl_dispersion_of(&initial->normalizer, mode);
    const int position = 2 * mode;
    series.point[1].at[position] = rate * dispersion.b;
    series.point[1].at[position + 1] = rate * dispersion.d;
    const double a = initial->chromatic_a[mode];
    const double b = initial->chromatic_b[mode];
    sxl_set_block(&series.matrix[1], mode, mode, (struct sxl_block){0.5 * b, 0.0, -a, -0.5 * b});
    sxl_set_block(&series.matrix[2], mode, mode,
                  (struct sxl_block){-0.125 * b * b, 0.0, 0.5 * a * b, 0.375 * b * b});
  }
  for (int i = 0; i < FIELD_ZETA; ++i) {
    series.point[2].at[i] = 0.5 * initial->second_dispersion[i];
  }
  for (int term = 1; term < SXL_TERMS; ++term) {
    series.matrix[term] = sxl_product(&initial->normalizer, &series.matrix[term]);
  }
  return series;
}

/* Replaces the series at a later row by those at the start, whose orbit and map are known. */
static int32_t take_back(const struct sxl_passage *passage, int64_t row, struct sxl_vector start,
                         const struct sxl_transfer *map, struct sxl_expansion *series) {
  /* A mode that has no zeta at the later row has some at the start, which a crab cavity sees. */
  struct sxl_expansion first = {
      .point = {start, change_of_start(passage, start, map, series->point[1])},
      .matrix = {sxl_identity()},
      .is_whole = true};
  series->is_whole = true;
  struct sxl_expansion later = first;
  SXL_TRY(sxl_expand(passage, row, &later, NULL, NULL));
  first.point[2] =
      change_of_start(passage, start, map, difference(series->point[2], later.point[2]));
  later = first;
  SXL_TRY(sxl_expand(passage, row, &later, NULL, NULL));
  sxl_divide_series(&later, series);
  for (int term = 0; term < SXL_TERMS; ++term) {
    series->point[term] = first.point[term];
  }
  return SXL_OK;
}

static int32_t add_chromaticity(const struct sxl_optics_work *work, int64_t row,
                                const struct sxl_transfer *to_row) {
  const struct sxl_passage *passage = work->passage;
  const struct particle particle =
      sxl_kinematics(to_row->point.at[FIELD_DELTA], to_row->p0c, sxl_kinematic_mass(passage->line));
  struct sxl_expansion first = sxl_initial_series(work->request, 1.0 / particle.slowness);
  SXL_TRY(row > 0 ? take_back(passage, row, work->orbit->start, to_row, &first) : SXL_OK);
  struct sxl_expansion last = first;
  SXL_TRY(sxl_expand(passage, passage->count, &last, NULL, NULL));
  for (int mode = 0; mode < PLANE_ZETA; ++mode) {
    struct sxl_complex before[SXL_TERMS];
    struct sxl_complex after[SXL_TERMS];
    sxl_phase_series(&first, mode, before);
    sxl_phase_series(&last, mode, after);
    sxl_table_add_real(work->table, mode == PLANE_X ? "dqx" : "dqy",
                       (after[1].im - before[1].im) / (TWO_PI * last.point[1].at[FIELD_DELTA]));
  }
  return sxl_add_chromatic_functions(work, &first);
}

static void shift_phases(struct sxl_rows *rows, int64_t initial_row, const double *phases) {
  for (int mode = 0; mode < rows->planes; ++mode) {
    const double origin = rows->phases[mode][initial_row];
    for (int64_t row = 0; row < rows->count; ++row) {
      rows->phases[mode][row] = rows->phases[mode][row] - origin + phases[mode];
    }
  }
}

int32_t sxl_add_open_line(const struct sxl_optics_work *work, int64_t *initial_row) {
  const struct sxl_optics_request *request = work->request;
  const struct sxl_passage *passage = work->passage;
  struct sxl_closed_orbit *orbit = work->orbit;
  SXL_TRY(sxl_find_initial_row(passage, request, initial_row));
  struct sxl_transfer to_row = {request->guess, passage->p0c, sxl_identity()};
  orbit->start = request->guess;
  orbit->normalizer = request->initial.normalizer;
  if (*initial_row > 0) {
    SXL_TRY(find_start(passage, *initial_row, request->guess, &orbit->start, &to_row));
    const struct sxl_matrix inverse = sxl_inverse(to_row.matrix);
    orbit->normalizer = sxl_product(&inverse, &request->initial.normalizer);
  }
  struct sxl_transfer whole;
  SXL_TRY(sxl_pass_to(passage, passage->count, orbit->start, &whole));
  orbit->turn = whole.matrix;
  SXL_TRY(sxl_fill_rows(work->rows, passage, orbit->start, &orbit->normalizer));
  if (!request->only_orbit) {
    sxl_table_add_real(work->table, "qx", sxl_advance_of(work->rows, PLANE_X));
    sxl_table_add_real(work->table, "qy", sxl_advance_of(work->rows, PLANE_Y));
    shift_phases(work->rows, *initial_row, request->initial.phases);
    SXL_TRY(request->skips_chromaticity ? SXL_OK : add_chromaticity(work, *initial_row, &to_row));
  }
  sxl_table_add_real(work->table, "length", sxl_length_of_rows(work->rows));
  sxl_table_add_real(work->table, "synchrotron_motion", request->synchrotron_motion);
  sxl_add_matrix(work->table, "R_matrix", &orbit->turn);
  return work->table->status;
}
