#include "studies/lifetime.h"

#include "analysis/bunch.h"
#include "analysis/natural_beam.h"
#include "analysis/twiss.h"
#include "base/arithmetic.h"
#include "base/memory.h"
#include "base/table.h"
#include "cpu/cpu.h"
#include "cpu/threads.h"
#include "synchrotron.h"

/* A rough count, for choosing the number of threads. */
enum { INSTRUCTIONS_PER_ROW = 200000 };

/* A flat ring's vertical emittance is rounding, and less than this part of the horizontal. */
#define LEAST_COUPLING 1e-9

/* ---- The bunch ------------------------------------------------------------------------------ */

static int32_t take_equilibrium(const char *name, double equilibrium, double *size) {
  if (*size == 0.0) {
    SXL_CHECK(equilibrium > 0.0 && isfinite(equilibrium), SXL_ERROR_ARGUMENT,
              "the lifetime needs %s, since radiation gives it no equilibrium in this ring", name);
    *size = equilibrium;
  }
  return SXL_OK;
}

static int32_t complete_sizes(const sxl_elements *line, const sxl_table *table,
                              const struct sxl_well *well, struct sxl_touschek_bunch *bunch) {
  struct sxl_natural_beam natural = {0};
  if (bunch->emittances[0] == 0.0 || bunch->emittances[1] == 0.0 || bunch->sigma_delta == 0.0) {
    SXL_TRY(sxl_find_natural_beam(line, table, &natural));
  }
  const double x = natural.emittances[0];
  const double y = natural.emittances[1] > LEAST_COUPLING * x ? natural.emittances[1] : 0.0;
  SXL_TRY(take_equilibrium("gemitt_x", x, &bunch->emittances[0]));
  SXL_TRY(take_equilibrium("gemitt_y", y, &bunch->emittances[1]));
  SXL_TRY(take_equilibrium("sigma_delta", natural.sigma_delta, &bunch->sigma_delta));
  if (bunch->sigma_zeta == 0.0) {
    SXL_CHECK(well != NULL, SXL_ERROR_ARGUMENT,
              "the lifetime needs sigma_zeta, since no RF gives the bunch a length");
    struct sxl_twiss twiss;
    SXL_TRY(sxl_read_twiss(table, &twiss));
    const struct sxl_matrix normalizer = sxl_normalizer_at(&twiss, 0);
    bunch->sigma_zeta = sxl_bunch_length(well, &normalizer, bunch->sigma_delta);
    SXL_CHECK(bunch->sigma_zeta > 0.0, SXL_ERROR_ARGUMENT,
              "the lifetime needs sigma_zeta, since the RF bucket cannot hold a sigma_delta of %g",
              bunch->sigma_delta);
  }
  return SXL_OK;
}

int32_t sxl_complete_bunch(const sxl_elements *line, const sxl_table *twiss,
                           const struct sxl_well *well, struct sxl_touschek_bunch *bunch) {
  const struct sxl_reference reference = line->reference;
  const double mass = radiating_mass(reference.mass0);
  bunch->beta_gamma = reference.p0c / mass;
  bunch->classical_radius = COULOMB_CONSTANT * reference.q0 * reference.q0 / mass;
  return complete_sizes(line, twiss, well, bunch);
}

/* ---- The ring ------------------------------------------------------------------------------- */

enum { S, BETX, ALFX, DX, DPX, BETY, ALFY, DY, DPY, COLUMNS };

/* A start, by the amplitude that a change of momentum excites there. */
struct sample {
  double excitation;
  int64_t point;
};

struct survey {
  const struct sxl_touschek_bunch *bunch;
  const struct sxl_acceptance_curve *curve;
  const double *optics[COLUMNS];
  struct sample *samples; /* In the order of their excitation. */
  double *rates;          /* For each row of the stretch, and for its end. */
};

/* The root of the dispersion's invariant, H, in both planes together. */
static double excitation_at(const struct survey *survey, int64_t row) {
  double invariant = 0.0;
  for (int first = BETX; first < COLUMNS; first += BETY - BETX) {
    const double *const *optics = survey->optics + first - BETX;
    const double slope = optics[ALFX][row] * optics[DX][row] + optics[BETX][row] * optics[DPX][row];
    invariant += (optics[DX][row] * optics[DX][row] + slope * slope) / optics[BETX][row];
  }
  return sqrt(invariant);
}

static int compare_samples(const void *left, const void *right) {
  const struct sample *a = left;
  const struct sample *b = right;
  if (a->excitation != b->excitation) {
    return a->excitation < b->excitation ? -1 : 1;
  }
  return (a->point > b->point) - (a->point < b->point);
}

/* The point that stands at a row, or SXL_NONE. */
static int64_t point_at(const struct sxl_starts *starts, int64_t row) {
  int64_t low = 0;
  for (int64_t high = starts->count; high - low > 1;) {
    const int64_t middle = (low + high) / 2;
    *(starts->points[middle].place <= row ? &low : &high) = middle;
  }
  return starts->points[low].place == row ? low : SXL_NONE;
}

/* The acceptance follows the excitation far more closely than the position. So between the starts
 * it is interpolated in that, and a few starts serve for many cells. */
static double limit_at(const struct survey *survey, int64_t row, int side) {
  const double *limits = survey->curve->limits[side];
  const int64_t point = point_at(survey->curve->starts, row);
  if (point != SXL_NONE) {
    return limits[point];
  }
  const struct sample *samples = survey->samples;
  const double excitation = excitation_at(survey, row);
  int64_t low = 0;
  int64_t high = survey->curve->starts->count - 1;
  while (high - low > 1) {
    const int64_t middle = (low + high) / 2;
    *(samples[middle].excitation <= excitation ? &low : &high) = middle;
  }
  const double reach = samples[high].excitation - samples[low].excitation;
  const double part =
      reach > 0.0 ? fmin(fmax((excitation - samples[low].excitation) / reach, 0.0), 1.0) : 0.0;
  return (1.0 - part) * limits[samples[low].point] + part * limits[samples[high].point];
}

/* The length that a row stands for, by the trapezoidal rule. */
static double weight_of(const struct survey *survey, int64_t row) {
  const double *s = survey->optics[S];
  const struct sxl_starts *starts = survey->curve->starts;
  return 0.5 * (s[row < starts->end ? row + 1 : row] - s[row > starts->begin ? row - 1 : row]);
}

/* Of two particles that scatter, one gains momentum and the other loses as much. */
static double rate_at(const struct survey *survey, int64_t row) {
  const double *const *optics = survey->optics;
  const struct sxl_touschek_plane planes[] = {
      {optics[BETX][row], optics[ALFX][row], optics[DX][row], optics[DPX][row]},
      {optics[BETY][row], optics[ALFY][row], optics[DY][row], optics[DPY][row]}};
  double sum = 0.0;
  for (int side = 0; side < SXL_SIDES; ++side) {
    sum += sxl_touschek_rate(survey->bunch, planes, limit_at(survey, row, side));
  }
  return sum / SXL_SIDES;
}

static void survey_row(const void *context, int64_t index) {
  const struct survey *survey = context;
  const int64_t row = survey->curve->starts->begin + index;
  const fenv_t callers = sxl_arithmetic_enter();
  const bool is_point = point_at(survey->curve->starts, row) != SXL_NONE;
  survey->rates[index] = is_point || weight_of(survey, row) != 0.0 ? rate_at(survey, row) : 0.0;
  sxl_arithmetic_leave(&callers);
}

static int32_t survey_stretch(const sxl_controller *controller, struct survey *survey,
                              double *rates, double *lifetime) {
  const struct sxl_starts *starts = survey->curve->starts;
  const int64_t rows = starts->end - starts->begin + 1;
  SXL_NEW(survey->rates, rows);
  SXL_NEW(survey->samples, starts->count);
  for (int64_t point = 0; point < starts->count; ++point) {
    survey->samples[point] =
        (struct sample){excitation_at(survey, starts->points[point].place), point};
  }
  qsort(survey->samples, (size_t)starts->count, sizeof *survey->samples, compare_samples);
  sxl_run_in_parallel(
      survey_row, survey, rows,
      sxl_cpu_threads_for(controller->devices[0], (double)rows * INSTRUCTIONS_PER_ROW));
  double sum = 0.0;
  for (int64_t index = 0; index < rows; ++index) {
    const double weight = weight_of(survey, starts->begin + index);
    sum += weight != 0.0 ? weight * survey->rates[index] : 0.0;
  }
  for (int64_t point = 0; point < starts->count; ++point) {
    rates[point] = survey->rates[starts->points[point].place - starts->begin];
  }
  *lifetime = (survey->optics[S][starts->end] - survey->optics[S][starts->begin]) / sum;
  return SXL_OK;
}

int32_t sxl_touschek_lifetime(const sxl_controller *controller, const sxl_table *twiss,
                              const struct sxl_touschek_bunch *bunch,
                              const struct sxl_acceptance_curve *curve, double *rates,
                              double *lifetime) {
  static const char *const names[COLUMNS] = {"s",    "betx", "alfx", "dx", "dpx",
                                             "bety", "alfy", "dy",   "dpy"};
  struct survey survey = {.bunch = bunch, .curve = curve};
  SXL_TRY(sxl_read_columns(twiss, names, COLUMNS, survey.optics));
  const int32_t status = survey_stretch(controller, &survey, rates, lifetime);
  free(survey.samples);
  free(survey.rates);
  return status;
}
