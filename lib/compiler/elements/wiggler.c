/* Wiggler. Its steps become a list of stages, which is cut into as many ops as it needs. Where the
 * stages of one period fit in an op, that op repeats them. */
#include "kernels/maps/wiggler.h"
#include "compiler/elements/insertion_devices.h"
#include "compiler/elements/radiation.h"
#include "lattice/elements.h"

enum { ROW_WEIGHT, ROW_KX, ROW_KY, ROW_KZ, ROW_PHASE, ROW_NUMBERS };
enum { MOST_HARMONICS = 120, MOST_STEPS = 1000000, MOST_OPERANDS = SXL_RUN_WORDS - 16 };

/* The outer moves of a step of the fourth order have the fraction 1 / (2 - 2^(1/3)) of it. */
#define OUTER_SHARE (1.0 / (2.0 - 1.25992104989487316477))

/* ---- The field ------------------------------------------------------------------------------ */

/* The harmonics that deflect in one plane. */
static struct sxl_array rows_of(const struct sxl_element *element, int plane) {
  static const double sinusoid[ROW_NUMBERS] = {[ROW_WEIGHT] = 1.0, [ROW_KY] = 1.0, [ROW_KZ] = 1.0};
  const struct sxl_array rows[] = {sxl_array(element, ATTR_BY_HARMONICS),
                                   sxl_array(element, ATTR_BX_HARMONICS)};
  const bool is_default = plane == 0 && rows[0].count + rows[1].count == 0;
  return is_default ? (struct sxl_array){sinusoid, ROW_NUMBERS} : rows[plane];
}

static int32_t check_rows(const struct sxl_element *element, int plane) {
  const struct sxl_array rows = rows_of(element, plane);
  const char *name = sxl_attributes[plane == 0 ? ATTR_BY_HARMONICS : ATTR_BX_HARMONICS].name;
  SXL_CHECK(rows.count % ROW_NUMBERS == 0, SXL_ERROR_ARGUMENT,
            "%s has %" PRId64 " entries, but each harmonic has 5: weight, kx, ky, kz and phase",
            name, rows.count);
  for (int64_t i = 0; i < rows.count / ROW_NUMBERS; ++i) {
    const double *row = rows.values + i * ROW_NUMBERS;
    const double kt = row[plane == 0 ? ROW_KX : ROW_KY];
    const double kg = row[plane == 0 ? ROW_KY : ROW_KX];
    SXL_CHECK(row[ROW_KZ] != 0.0, SXL_ERROR_ARGUMENT, "row %" PRId64 " of %s has kz = 0", i, name);
    SXL_CHECK(fabs((kt * kt + row[ROW_KZ] * row[ROW_KZ]) / (kg * kg) - 1.0) < 1e-3,
              SXL_ERROR_ARGUMENT, "row %" PRId64 " of %s is no field in vacuum, which needs %s", i,
              name, plane == 0 ? "ky^2 = kx^2 + kz^2" : "kx^2 = ky^2 + kz^2");
  }
  return SXL_OK;
}

double sxl_wiggler_second_integral(const struct sxl_element *element) {
  const double rigidity = sxl_number(element, ATTR_RIGIDITY);
  const double peak = rigidity != 0.0 ? sxl_number(element, ATTR_PEAK_FIELD) / rigidity : 0.0;
  double mean_square = 0.0;
  for (int plane = 0; plane < 2; ++plane) {
    const struct sxl_array rows = rows_of(element, plane);
    for (int64_t i = 0; i + ROW_NUMBERS <= rows.count; i += ROW_NUMBERS) {
      for (int64_t j = 0; j + ROW_NUMBERS <= rows.count; j += ROW_NUMBERS) {
        const double *a = rows.values + i;
        const double *b = rows.values + j;
        const double phase = a[ROW_PHASE] - (a[ROW_KZ] == b[ROW_KZ] ? 1.0 : -1.0) * b[ROW_PHASE];
        if (fabs(a[ROW_KZ]) == fabs(b[ROW_KZ])) {
          mean_square += 0.5 * a[ROW_WEIGHT] * b[ROW_WEIGHT] * sxl_phasor(phase).cos;
        }
      }
    }
  }
  return peak * peak * mean_square * sxl_number(element, ATTR_LENGTH);
}

struct sxl_axis_field sxl_wiggler_field(const struct sxl_element *element, double s) {
  const double peak = sxl_number(element, ATTR_PEAK_FIELD) / sxl_number(element, ATTR_RIGIDITY);
  const double period = sxl_number(element, ATTR_WIGGLER_PERIOD);
  struct sxl_axis_field field = {0};
  for (int plane = 0; plane < 2; ++plane) {
    const struct sxl_array rows = rows_of(element, plane);
    for (int64_t i = 0; i + ROW_NUMBERS <= rows.count; i += ROW_NUMBERS) {
      const double *row = rows.values + i;
      const struct phasor wave =
          sxl_phasor_of_cycles(row[ROW_KZ] * s / period + row[ROW_PHASE] / TWO_PI);
      field.curvature[plane] += peak * row[ROW_WEIGHT] * wave.cos;
      field.potential[plane] += peak * row[ROW_WEIGHT] * period / (TWO_PI * row[ROW_KZ]) * wave.sin;
    }
  }
  return field;
}

/* ---- The number of steps -------------------------------------------------------------------- */

/* The Accelerator Toolbox has only the fourth order while it radiates. */
static int order_of(const struct sxl_element *element, bool radiates) {
  const bool is_at = radiates && sxl_number(element, ATTR_PYAT_RADIATION) != 0.0;
  return is_at ? 4 : (int)sxl_number(element, ATTR_INTEGRATOR_ORDER);
}

/* More than two steps to the shortest wave give the mean of the squared potential exactly, and so
 * the focusing. The cube of the field, which excites the beam, needs more, and an odd number does
 * as well for it as twice as many. */
static double steps_per_period(const struct sxl_element *element, bool radiates) {
  if (sxl_number(element, ATTR_STEPS_PER_PERIOD) != 0.0) {
    return sxl_number(element, ATTR_STEPS_PER_PERIOD);
  }
  double highest = 1.0;
  for (int plane = 0; plane < 2; ++plane) {
    const struct sxl_array rows = rows_of(element, plane);
    /* The wave number across the gap is the greatest of the three. */
    for (int64_t i = plane == 0 ? ROW_KY : ROW_KX; i < rows.count; i += ROW_NUMBERS) {
      highest = fmax(highest, fabs(rows.values[i]));
    }
  }
  const double pairs = order_of(element, radiates) == 2 ? 16.0 : radiates ? 7.0 : 4.0;
  return 2.0 * nearest(pairs * highest) + 1.0;
}

static double periods_of(const struct sxl_element *element) {
  const double period = sxl_number(element, ATTR_WIGGLER_PERIOD);
  return period > 0.0 ? sxl_number(element, ATTR_LENGTH) / period : 0.0;
}

double sxl_wiggler_steps(const struct sxl_element *element, bool radiates) {
  const double periods = nearest(periods_of(element));
  const bool is_on = sxl_number(element, ATTR_PEAK_FIELD) != 0.0 && periods > 0.0;
  return is_on ? periods * steps_per_period(element, radiates) : 0.0;
}

/* ---- Stages --------------------------------------------------------------------------------- */

struct wiggler {
  struct sxl_emitter *out;
  bool radiates, is_at, is_periodic;
  int order, harmonics;
  int64_t steps_per_period;
  double period, step;
  struct {
    double curvature, kz, phase;
  } waves[MOST_HARMONICS];

  /* The op being written. */
  double words[MOST_OPERANDS];
  int stages, losses;
  double length;
};

static int head_words(const struct wiggler *wiggler) {
  return WIGGLER_WORDS + HARMONIC_WORDS * wiggler->harmonics;
}

static int stage_words(const struct wiggler *wiggler) {
  return STAGE_AMPLITUDES + AMPLITUDE_WORDS * wiggler->harmonics;
}

static int most_stages(const struct wiggler *wiggler) {
  return (MOST_OPERANDS - head_words(wiggler)) / stage_words(wiggler);
}

static void add_harmonics(struct wiggler *wiggler, struct sxl_array rows, int plane, double peak) {
  const double unit = TWO_PI / wiggler->period;
  for (const double *row = rows.values; row != NULL && row < rows.values + rows.count;
       row += ROW_NUMBERS) {
    const double kt = unit * row[plane == 0 ? ROW_KX : ROW_KY];
    const double kg = unit * row[plane == 0 ? ROW_KY : ROW_KX];
    double *words = wiggler->words + head_words(wiggler);
    words[HARMONIC_IS_VERTICAL] = plane;
    words[HARMONIC_KT] = fabs(kt) > 1e-100 ? kt : 0.0;
    words[HARMONIC_KG] = kg;
    words[HARMONIC_INVERSE_KT] = words[HARMONIC_KT] != 0.0 ? 1.0 / kt : 0.0;
    words[HARMONIC_KT2_OVER_KG] = kt * kt / kg;
    words[HARMONIC_KT2_OVER_KG2] = kt * kt / (kg * kg);
    wiggler->words[WIGGLER_IS_PLANAR] *= plane == 0 && kt == 0.0;
    wiggler->is_periodic &= row[ROW_KZ] == nearest(row[ROW_KZ]);
    wiggler->waves[wiggler->harmonics].curvature = peak * row[ROW_WEIGHT];
    wiggler->waves[wiggler->harmonics].kz = row[ROW_KZ];
    wiggler->waves[wiggler->harmonics++].phase = row[ROW_PHASE];
  }
}

static void end_op(struct wiggler *wiggler, int64_t repeats) {
  struct sxl_emitter *out = wiggler->out;
  if (wiggler->stages == 0) {
    return;
  }
  const double length = (double)repeats * wiggler->length;
  wiggler->words[WIGGLER_REPEATS] = (double)repeats;
  wiggler->words[WIGGLER_STAGES] = wiggler->stages;
  wiggler->words[WIGGLER_LENGTH] = length;
  wiggler->words[WIGGLER_FIRST_DRAW] = (double)out->draws;
  const struct sxl_operands operands = {wiggler->words, head_words(wiggler) +
                                                            wiggler->stages * stage_words(wiggler)};
  if (wiggler->radiates) {
    out->draws += repeats * wiggler->losses * DRAWS_PER_SLICE;
    out->unsettled_length += length;
    out->position += length;
    sxl_emit_canonical(out, OP_RADIATING_WIGGLER, operands);
  } else {
    sxl_emit_body(out, OP_WIGGLER, 0, length, operands);
  }
  wiggler->stages = wiggler->losses = 0;
  wiggler->length = 0.0;
}

/* `at` counts steps from the entrance. */
static void add_stage(struct wiggler *wiggler, enum sxl_wiggler_stage kind, double length,
                      double at) {
  if (wiggler->stages == most_stages(wiggler)) {
    end_op(wiggler, 1);
  }
  const int used = head_words(wiggler) + wiggler->stages++ * stage_words(wiggler);
  double *words = wiggler->words + used;
  words[STAGE_KIND] = kind;
  words[STAGE_LENGTH] = length;
  words += STAGE_AMPLITUDES;
  for (int i = 0; i < wiggler->harmonics; ++i, words += AMPLITUDE_WORDS) {
    const double kz = wiggler->waves[i].kz;
    const struct phasor wave = sxl_phasor_of_cycles(kz * at / (double)wiggler->steps_per_period +
                                                    wiggler->waves[i].phase / TWO_PI);
    const double curvature = wiggler->waves[i].curvature;
    words[AMPLITUDE_VALUE] = curvature * wiggler->period / (TWO_PI * kz) * wave.sin;
    words[AMPLITUDE_RATE] = kind == STAGE_RADIATE ? curvature * wave.cos : 0.0;
  }
  wiggler->length += kind == STAGE_MOVE ? length : 0.0;
  wiggler->losses += kind == STAGE_RADIATE;
}

/* Photons leave along the velocity, so the observer is shown the momenta less the potential. */
static void observe_at(struct wiggler *wiggler, double at, struct sxl_operands parameters) {
  if (wiggler->out->line->observer != NULL) {
    add_stage(wiggler, STAGE_ADD_POTENTIAL, -1.0, at);
    end_op(wiggler, 1);
    sxl_emit_observation(wiggler->out, parameters);
    add_stage(wiggler, STAGE_ADD_POTENTIAL, 1.0, at);
  }
}

static void add_loss(struct wiggler *wiggler, double share, double at) {
  if (wiggler->radiates && share != 0.0) {
    const double length = share * wiggler->step;
    observe_at(wiggler, at, OPERANDS(OBSERVE_START));
    add_stage(wiggler, STAGE_RADIATE, length, at);
    observe_at(wiggler, at,
               OPERANDS(OBSERVE_PHOTONS, [PHOTONS_LENGTH] = length, [PHOTONS_ENERGY_FACTOR] = 1.0,
                        [PHOTONS_ARE_BEHIND] = 0.0));
  }
}

/* The moves of one step, as fractions of it. */
static struct sxl_array moves_of(const struct wiggler *wiggler) {
  static const double whole[] = {1.0};
  static const double thirds[] = {OUTER_SHARE, 1.0 - 2.0 * OUTER_SHARE, OUTER_SHARE};
  return wiggler->order == 2 ? (struct sxl_array){whole, 1} : (struct sxl_array){thirds, 3};
}

/* The loss at the end of each step stands for a whole step, but the last for `last_share`. */
static void add_steps(struct wiggler *wiggler, int64_t first, int64_t end, double last_share) {
  const struct sxl_array moves = moves_of(wiggler);
  for (int64_t step = first; step < end && wiggler->out->status == SXL_OK; ++step) {
    double at = (double)step;
    for (int64_t i = 0; i < moves.count; ++i) {
      add_stage(wiggler, STAGE_MOVE, moves.values[i] * wiggler->step, at + 0.5 * moves.values[i]);
      at += moves.values[i];
    }
    add_loss(wiggler, step + 1 < end ? 1.0 : last_share, (double)(step + 1));
  }
}

/* The Accelerator Toolbox finds no field at the exit if its sum of half moves rounds to more than
 * the length. */
static bool at_radiates_at_exit(const struct wiggler *wiggler, int64_t steps, double length) {
  const struct sxl_array moves = moves_of(wiggler);
  double sum = 0.0;
  for (int64_t half = 0; half < 2 * moves.count * steps; ++half) {
    sum += 0.5 * (wiggler->step * moves.values[half / 2 % moves.count]);
  }
  return sum <= length;
}

/* The losses follow the trapezoidal rule. The Accelerator Toolbox gives those at the ends a whole
 * step each, and keeps the velocity, not the canonical momentum, as the field begins and ends. */
static void emit_body(struct wiggler *wiggler, int64_t periods, double length) {
  const int64_t each = wiggler->steps_per_period;
  const int64_t steps = periods * each;
  if (wiggler->is_at) {
    add_stage(wiggler, STAGE_ADD_POTENTIAL, 1.0, 0.0);
  }
  add_loss(wiggler, wiggler->is_at ? 1.0 : 0.5, 0.0);

  const int64_t alike = wiggler->radiates ? periods - 1 : periods;
  const bool repeats = wiggler->is_periodic && alike > 1 &&
                       !(wiggler->radiates && wiggler->out->line->observer != NULL) &&
                       each * (moves_of(wiggler).count + wiggler->radiates) <= most_stages(wiggler);
  if (repeats) {
    end_op(wiggler, 1);
    add_steps(wiggler, 0, each, 1.0);
    end_op(wiggler, alike);
  }
  add_steps(wiggler, repeats ? alike * each : 0, steps,
            wiggler->is_at ? at_radiates_at_exit(wiggler, steps, length) : 0.5);

  if (wiggler->is_at) {
    add_stage(wiggler, STAGE_ADD_POTENTIAL, -1.0, (double)steps);
  }
  end_op(wiggler, 1);
}

static int32_t check_wiggler(const struct sxl_element *element, bool radiates) {
  const double periods = periods_of(element);
  SXL_CHECK(sxl_number(element, ATTR_WIGGLER_PERIOD) > 0.0, SXL_ERROR_ARGUMENT,
            "period is not set");
  SXL_CHECK(periods > 0.5 && fabs(periods - nearest(periods)) <= 1e-5, SXL_ERROR_ARGUMENT,
            "length is %.9g periods, but must be a whole, positive number of them", periods);
  SXL_CHECK(sxl_number(element, ATTR_INTEGRATOR_ORDER) != 3.0, SXL_ERROR_ARGUMENT,
            "integrator_order must be 2 or 4");
  SXL_TRY(check_rows(element, 0));
  SXL_TRY(check_rows(element, 1));
  const int64_t harmonics = (rows_of(element, 0).count + rows_of(element, 1).count) / ROW_NUMBERS;
  SXL_CHECK(harmonics <= MOST_HARMONICS, SXL_ERROR_UNSUPPORTED,
            "it has %" PRId64 " harmonics, but may have at most %d", harmonics, MOST_HARMONICS);
  const double steps = sxl_wiggler_steps(element, radiates);
  SXL_CHECK(steps <= MOST_STEPS, SXL_ERROR_UNSUPPORTED,
            "it needs %g steps, but may have at most %d", steps, MOST_STEPS);
  return SXL_OK;
}

int32_t sxl_lower_wiggler(struct sxl_emitter *out, const struct sxl_element *element) {
  const double length = sxl_number(element, ATTR_LENGTH);
  const double field = sxl_number(element, ATTR_PEAK_FIELD);
  if (field == 0.0 || length == 0.0) {
    sxl_emit_drift(out, OP_DRIFT, length);
    return SXL_OK;
  }
  const bool radiates = out->radiation != RADIATION_NONE;
  SXL_TRY(check_wiggler(element, radiates));
  double peak = 0.0;
  SXL_TRY(sxl_over_rigidity(out, element, out->taper * field, &peak));
  struct wiggler wiggler = {.out = out,
                            .radiates = radiates,
                            .is_at = radiates && sxl_number(element, ATTR_PYAT_RADIATION) != 0.0,
                            .is_periodic = true,
                            .order = order_of(element, radiates),
                            .steps_per_period = (int64_t)steps_per_period(element, radiates),
                            .period = sxl_number(element, ATTR_WIGGLER_PERIOD),
                            .words = {[WIGGLER_IS_PLANAR] = 1.0,
                                      [WIGGLER_HAS_PHOTONS] = out->radiation == RADIATION_QUANTUM,
                                      [WIGGLER_PLACE] = (double)out->place}};
  wiggler.step = wiggler.period / (double)wiggler.steps_per_period;
  for (int plane = 0; plane < 2; ++plane) {
    add_harmonics(&wiggler, rows_of(element, plane), plane, peak);
  }
  wiggler.words[WIGGLER_HARMONICS] = wiggler.harmonics;
  wiggler.words[WIGGLER_IS_AT] = wiggler.is_at;
  emit_body(&wiggler, (int64_t)nearest(periods_of(element)), length);
  return SXL_OK;
}
