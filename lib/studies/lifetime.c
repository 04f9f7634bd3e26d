#include "studies/lifetime.h"

#include "backends/cpu/cpu.h"
#include "backends/cpu/threads.h"
#include "base/arithmetic.h"
#include "base/memory.h"
#include "base/table.h"
#include "kernels/maps/synchrotron.h"
#include "optics/bunch.h"
#include "optics/natural_beam.h"
#include "optics/solution.h"
#include "optics/twiss.h"

/* A rough count, for choosing the number of threads. */
enum { INSTRUCTIONS_PER_ROW = 200000 };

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
  const double y = natural.emittances[1] > SXL_LEAST_COUPLING * x ? natural.emittances[1] : 0.0;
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

int32_t sxl_scatter_bunch(const sxl_elements *line, bool synchrotron_motion,
                          struct sxl_scattering_request scattering,
                          struct sxl_touschek_bunch *bunch) {
  static const char *const names[] = {"ibs_gemitt_x", "ibs_gemitt_y", "ibs_sigma_zeta",
                                      "ibs_sigma_delta"};
  const struct sxl_optics_request request = {
      .synchrotron_motion = synchrotron_motion,
      .seeks_bucket = true,
      .skips_chromaticity = true,
      .beam_sizes = true,
      .emittances = {{bunch->emittances[0], bunch->emittances[1]}, {NAN, NAN}, bunch->sigma_delta},
      .scattering = scattering};
  sxl_table *twiss = NULL;
  SXL_TRY(sxl_solve_optics(line, &request, &twiss, NULL));
  const double *sizes[SXL_COUNT_OF(names)];
  const int32_t status = sxl_read_columns(twiss, names, SXL_COUNT_OF(names), sizes);
  if (status == SXL_OK) {
    bunch->emittances[0] = *sizes[0];
    bunch->emittances[1] = *sizes[1];
    bunch->sigma_zeta = *sizes[2];
    bunch->sigma_delta = *sizes[3];
  }
  sxl_table_release(twiss);
  return status;
}

/* ---- The ring ------------------------------------------------------------------------------- */

enum { S, BETX, ALFX, DX, DPX, BETY, ALFY, DY, DPY, COLUMNS };

/* The optics have INSIDE samples inside each element. The samples are used where a function changes
 * by more than the fraction MOST_CHANGE between the middle and an end. */
enum { INSIDE = 7 };
#define MOST_CHANGE 0.1

/* A start point, and the amplitude that a change of momentum excites there. */
struct sample {
  double excitation;
  int64_t point;
};

struct integral {
  const struct sxl_touschek_bunch *bunch;
  const struct sxl_acceptance_curve *curve;
  const double *optics[COLUMNS];
  struct sample *samples;  /* In the order of their excitation. */
  const double *inside[4]; /* Beta and dispersion, in x and then in y, at each eighth. */
  double *rates;           /* For each row of the stretch, and for its end. */
  double *inner_sums;      /* Simpson's sum inside each element, or NaN if its ends suffice. */
};

/* sqrt(Hx + Hy), where H is the dispersion invariant. */
static double excitation_at(const struct integral *integral, int64_t row) {
  double invariant = 0.0;
  for (int first = BETX; first < COLUMNS; first += BETY - BETX) {
    const double *const *optics = integral->optics + first - BETX;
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

/* The point that stands where a row does, or SXL_NONE. */
static int64_t point_at(const struct integral *integral, int64_t row) {
  const struct sxl_starts *starts = integral->curve->starts;
  int64_t low = -1;
  int64_t high = starts->count - 1;
  while (high - low > 1) {
    const int64_t middle = (low + high) / 2;
    *(starts->points[middle].place < row ? &low : &high) = middle;
  }
  return integral->optics[S][starts->points[high].place] == integral->optics[S][row] ? high
                                                                                     : SXL_NONE;
}

/* The acceptance follows the excitation far more closely than the position. So between the starts
 * it is interpolated in the excitation, and a few starts serve for many cells. */
static double limit_at(const struct integral *integral, int64_t row, int side) {
  const double *limits = integral->curve->limits[side];
  const int64_t point = point_at(integral, row);
  if (point != SXL_NONE) {
    return limits[point];
  }
  const struct sample *samples = integral->samples;
  const double excitation = excitation_at(integral, row);
  int64_t low = 0;
  int64_t high = integral->curve->starts->count - 1;
  while (high - low > 1) {
    const int64_t middle = (low + high) / 2;
    *(samples[middle].excitation <= excitation ? &low : &high) = middle;
  }
  const double reach = samples[high].excitation - samples[low].excitation;
  const double part =
      reach > 0.0 ? fmin(fmax((excitation - samples[low].excitation) / reach, 0.0), 1.0) : 0.0;
  return (1.0 - part) * limits[samples[low].point] + part * limits[samples[high].point];
}

/* Of two particles that scatter, one gains momentum and the other loses as much. The limits are
 * those at `part` of the way from a row to the next. */
static double rate_of(const struct integral *integral, const struct sxl_touschek_plane *planes,
                      int64_t row, double part) {
  double sum = 0.0;
  for (int side = 0; side < SXL_SIDES; ++side) {
    const double first = limit_at(integral, row, side);
    const double rise = part > 0.0 ? limit_at(integral, row + 1, side) - first : 0.0;
    sum += sxl_touschek_rate(integral->bunch, planes, first + part * rise);
  }
  return sum / SXL_SIDES;
}

static double rate_at(const struct integral *integral, int64_t row) {
  const double *const *optics = integral->optics;
  const struct sxl_touschek_plane planes[] = {
      {optics[BETX][row], optics[ALFX][row], optics[DX][row], optics[DPX][row]},
      {optics[BETY][row], optics[ALFY][row], optics[DY][row], optics[DPY][row]}};
  return rate_of(integral, planes, row, 0.0);
}

static double length_at(const struct integral *integral, int64_t row) {
  return integral->optics[S][row + 1] - integral->optics[S][row];
}

static const int sampled[] = {BETX, DX, BETY, DY};

/* One of the `sampled` functions, at 0 to 8 eighths of an element. */
static double sample_of(const struct integral *integral, ptrdiff_t function, int64_t row,
                        int eighths) {
  return eighths > 0 && eighths <= INSIDE
             ? integral->inside[function][INSIDE * row + eighths - 1]
             : integral->optics[sampled[function]][row + (eighths > 0)];
}

static double rate_inside(const struct integral *integral, int64_t row, int eighths) {
  const double step = length_at(integral, row) / (INSIDE + 1);
  double values[SXL_COUNT_OF(sampled)];
  double slopes[SXL_COUNT_OF(sampled)];
  for (int i = 0; i < SXL_COUNT_OF(sampled); ++i) {
    values[i] = sample_of(integral, i, row, eighths);
    slopes[i] =
        (sample_of(integral, i, row, eighths + 1) - sample_of(integral, i, row, eighths - 1)) /
        (2.0 * step);
  }
  const struct sxl_touschek_plane planes[] = {{values[0], -0.5 * slopes[0], values[1], slopes[1]},
                                              {values[2], -0.5 * slopes[2], values[3], slopes[3]}};
  return rate_of(integral, planes, row, eighths / (INSIDE + 1.0));
}

static bool changes_much(const struct integral *integral, int64_t row) {
  bool changes = false;
  for (int i = 0; i < SXL_COUNT_OF(sampled); ++i) {
    const double *ends = integral->optics[sampled[i]] + row;
    const double middle = integral->inside[i][INSIDE * row + INSIDE / 2];
    /* A change of dispersion is measured against the dispersion that would double the beam's
     * size. */
    const double own =
        integral->optics[sampled[i - i % 2]][row] * integral->bunch->emittances[i / 2];
    const double scale =
        fabs(middle) + (i % 2 != 0 ? sqrt(own) / integral->bunch->sigma_delta : 0.0);
    changes |= fmax(fabs(ends[0] - middle), fabs(ends[1] - middle)) > MOST_CHANGE * scale;
  }
  return changes;
}

static void evaluate_row(const void *context, int64_t index) {
  const struct integral *integral = context;
  const struct sxl_starts *starts = integral->curve->starts;
  const int64_t row = starts->begin + index;
  const fenv_t callers = sxl_arithmetic_enter();
  const bool enters = row < starts->end && length_at(integral, row) != 0.0;
  const bool leaves = index > 0 && length_at(integral, row - 1) != 0.0;
  integral->rates[index] = enters || leaves ? rate_at(integral, row) : 0.0;
  integral->inner_sums[index] = NAN;
  if (enters && changes_much(integral, row)) {
    integral->inner_sums[index] = 0.0;
    for (int eighths = 1; eighths <= INSIDE; ++eighths) {
      integral->inner_sums[index] +=
          (eighths % 2 != 0 ? 4.0 : 2.0) * rate_inside(integral, row, eighths);
    }
  }
  sxl_arithmetic_leave(&callers);
}

static int32_t integrate_stretch(const sxl_controller *controller, struct integral *integral,
                                 double *rates, double *lifetime) {
  const struct sxl_starts *starts = integral->curve->starts;
  const int64_t rows = starts->end - starts->begin + 1;
  SXL_NEW(integral->rates, 2 * rows);
  integral->inner_sums = integral->rates + rows;
  SXL_NEW(integral->samples, starts->count);
  for (int64_t point = 0; point < starts->count; ++point) {
    integral->samples[point] =
        (struct sample){excitation_at(integral, starts->points[point].place), point};
  }
  qsort(integral->samples, (size_t)starts->count, sizeof *integral->samples, compare_samples);
  sxl_run_in_parallel(
      evaluate_row, integral, rows,
      sxl_cpu_threads_for(controller->devices[0], (double)rows * INSTRUCTIONS_PER_ROW));
  double sum = 0.0;
  for (int64_t index = 0; index + 1 < rows; ++index) {
    const double length = length_at(integral, starts->begin + index);
    const double ends = integral->rates[index] + integral->rates[index + 1];
    const double inner = integral->inner_sums[index];
    sum += length != 0.0
               ? length * (isnan(inner) ? 0.5 * ends : (ends + inner) / (3.0 * (INSIDE + 1)))
               : 0.0;
  }
  for (int64_t point = 0; point < starts->count; ++point) {
    rates[point] = integral->rates[starts->points[point].place - starts->begin];
  }
  *lifetime = (integral->optics[S][starts->end] - integral->optics[S][starts->begin]) / sum;
  return SXL_OK;
}

int32_t sxl_touschek_lifetime(const sxl_controller *controller, const sxl_table *twiss,
                              const struct sxl_touschek_bunch *bunch,
                              const struct sxl_acceptance_curve *curve, double *rates,
                              double *lifetime) {
  static const char *const names[COLUMNS] = {"s",    "betx", "alfx", "dx", "dpx",
                                             "bety", "alfy", "dy",   "dpy"};
  struct integral integral = {.bunch = bunch, .curve = curve};
  SXL_TRY(sxl_read_columns(twiss, names, COLUMNS, integral.optics));
  static const char *const inside[] = {"betx_inside", "dx_inside", "bety_inside", "dy_inside"};
  SXL_TRY(sxl_read_columns(twiss, inside, SXL_COUNT_OF(inside), integral.inside));
  const int32_t status = integrate_stretch(controller, &integral, rates, lifetime);
  free(integral.samples);
  free(integral.rates);
  return status;
}
