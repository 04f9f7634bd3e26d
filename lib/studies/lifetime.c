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

struct survey {
  const struct sxl_touschek_bunch *bunch;
  const struct sxl_acceptance_curve *curve;
  const double *optics[COLUMNS];
  double *rates; /* For each row from the curve's first place to its end, both included. */
};

/* The row at which a point's reach ends. */
static int64_t row_after(const struct sxl_acceptance_curve *curve, int64_t point) {
  return point + 1 < curve->count ? curve->places[point + 1] : curve->end;
}

static int64_t point_before(const struct sxl_acceptance_curve *curve, int64_t row) {
  int64_t low = 0;
  for (int64_t high = curve->count; high - low > 1;) {
    const int64_t middle = (low + high) / 2;
    *(curve->places[middle] <= row ? &low : &high) = middle;
  }
  return low;
}

/* The length that a row stands for, by the trapezoidal rule. */
static double weight_of(const struct survey *survey, int64_t row) {
  const double *s = survey->optics[S];
  return 0.5 * (s[row < survey->curve->end ? row + 1 : row] -
                s[row > survey->curve->places[0] ? row - 1 : row]);
}

/* Of two particles that scatter, one gains momentum and the other loses as much. */
static double rate_at(const struct survey *survey, int64_t row) {
  const struct sxl_acceptance_curve *curve = survey->curve;
  const double *const *optics = survey->optics;
  const struct sxl_touschek_plane planes[] = {
      {optics[BETX][row], optics[ALFX][row], optics[DX][row], optics[DPX][row]},
      {optics[BETY][row], optics[ALFY][row], optics[DY][row], optics[DPY][row]}};
  const int64_t point = point_before(curve, row);
  const double from = optics[S][curve->places[point]];
  const double reach = optics[S][row_after(curve, point)] - from;
  /* Elements of negative length can lead outside the interval. */
  const double part = reach > 0.0 ? fmin(fmax((optics[S][row] - from) / reach, 0.0), 1.0) : 0.0;
  double sum = 0.0;
  for (int side = 0; side < SXL_SIDES; ++side) {
    const double *limits = curve->limits[side];
    const double limit = (1.0 - part) * limits[point] + part * limits[(point + 1) % curve->count];
    sum += sxl_touschek_rate(survey->bunch, planes, limit);
  }
  return sum / SXL_SIDES;
}

static void survey_row(const void *context, int64_t index) {
  const struct survey *survey = context;
  const int64_t row = survey->curve->places[0] + index;
  const fenv_t callers = sxl_arithmetic_enter();
  const bool is_point = survey->curve->places[point_before(survey->curve, row)] == row;
  survey->rates[index] = is_point || weight_of(survey, row) != 0.0 ? rate_at(survey, row) : 0.0;
  sxl_arithmetic_leave(&callers);
}

int32_t sxl_touschek_lifetime(const sxl_controller *controller, const sxl_table *twiss,
                              const struct sxl_touschek_bunch *bunch,
                              const struct sxl_acceptance_curve *curve, double *rates,
                              double *lifetime) {
  static const char *const names[COLUMNS] = {"s",    "betx", "alfx", "dx", "dpx",
                                             "bety", "alfy", "dy",   "dpy"};
  struct survey survey = {.bunch = bunch, .curve = curve};
  SXL_TRY(sxl_read_columns(twiss, names, COLUMNS, survey.optics));
  const int64_t begin = curve->places[0];
  const int64_t rows = curve->end - begin + 1;
  SXL_NEW(survey.rates, rows);
  sxl_run_in_parallel(
      survey_row, &survey, rows,
      sxl_cpu_threads_for(controller->devices[0], (double)rows * INSTRUCTIONS_PER_ROW));
  double sum = 0.0;
  for (int64_t index = 0; index < rows; ++index) {
    const double weight = weight_of(&survey, begin + index);
    sum += weight != 0.0 ? weight * survey.rates[index] : 0.0;
  }
  for (int64_t point = 0; point < curve->count; ++point) {
    rates[point] = survey.rates[curve->places[point] - begin];
  }
  *lifetime = (survey.optics[S][curve->end] - survey.optics[S][begin]) / sum;
  free(survey.rates);
  return SXL_OK;
}
