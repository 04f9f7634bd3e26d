/* The Accelerator Toolbox's crab cavity, and its multipole that varies in time. */
#include "kernels/maps/at_waves.h"
#include "compiler/elements/at_parts.h"
#include "compiler/ops/shared_tables.h"

#include <string.h>

enum { NORMAL, SKEW, PARTS };

/* The normal and the skew field each follow a signal of their own. */
static const struct part {
  enum sxl_attribute_id amplitude, frequency, phase, values, times;
} parts[PARTS] = {
    {ATTR_AT_AMPLITUDE_B, ATTR_AT_FREQUENCY_B, ATTR_AT_PHASE_B, ATTR_AT_FUNC_B, ATTR_AT_TIMES_B},
    {ATTR_AT_AMPLITUDE_A, ATTR_AT_FREQUENCY_A, ATTR_AT_PHASE_A, ATTR_AT_FUNC_A, ATTR_AT_TIMES_A}};

static void write_wave(double *words, const struct sxl_emitter *out,
                       const struct sxl_at_element *at, double frequency, double cycles, int part) {
  words[AT_WAVE_WAVENUMBER] = frequency / SPEED_OF_LIGHT;
  words[AT_WAVE_PHASE] = cycles;
  words[AT_WAVE_CIRCUMFERENCE] = out->circumference;
  words[AT_WAVE_SEED] = sxl_at_number(at, ATTR_AT_SEED);
  words[AT_WAVE_SOURCE] = (double)(out->place * PARTS + part);
}

void sxl_at_emit_crab_cavity(struct sxl_emitter *out, const struct sxl_at_element *at) {
  const struct sxl_array voltages = sxl_array(at->element, ATTR_AT_VOLTAGES);
  const double frequency = sxl_at_number(at, ATTR_AT_FREQUENCY);
  const double delay = frequency * sxl_at_number(at, ATTR_AT_TIME_LAG) / SPEED_OF_LIGHT +
                       sxl_at_number(at, ATTR_AT_PHASE_LAG) / TWO_PI;
  double words[AT_CRAB_WORDS] = {[AT_CRAB_VOLTAGE_X] = sxl_entry(voltages, 0),
                                 [AT_CRAB_VOLTAGE_Y] = sxl_entry(voltages, 1),
                                 [AT_CRAB_PHASE_NOISE] =
                                     sxl_at_number(at, ATTR_AT_SIG_PHI) / TWO_PI,
                                 [AT_CRAB_VOLTAGE_NOISE] = sxl_at_number(at, ATTR_AT_SIG_VV)};
  write_wave(words, out, at, frequency, -delay, 0);
  sxl_emit_drift(out, OP_DRIFT, 0.5 * at->length);
  if (words[AT_CRAB_VOLTAGE_X] != 0.0 || words[AT_CRAB_VOLTAGE_Y] != 0.0) {
    sxl_emit_canonical(out, OP_AT_CRAB, (struct sxl_operands){words, AT_CRAB_WORDS});
  }
  sxl_emit_drift(out, OP_DRIFT, 0.5 * at->length);
}

/* The element's table holds its arrays from FuncB to TinterpolateA, end to end. */
static int64_t offset_of(const struct sxl_element *element, enum sxl_attribute_id id) {
  int64_t offset = 0;
  for (enum sxl_attribute_id earlier = ATTR_AT_FUNC_B; earlier < id; ++earlier) {
    offset += sxl_array(element, earlier).count;
  }
  return offset;
}

static int32_t measure_samples(const struct sxl_element *element, int64_t *count) {
  for (const struct part *part = parts; part < parts + PARTS; ++part) {
    const struct sxl_array times = sxl_array(element, part->times);
    for (int64_t i = 1; i < times.count; ++i) {
      SXL_CHECK(times.values[i] > times.values[i - 1], SXL_ERROR_ARGUMENT,
                "%s must increase, but %g follows %g", sxl_attributes[part->times].name,
                times.values[i], times.values[i - 1]);
    }
  }
  *count = offset_of(element, ATTR_AT_TIMES_A + 1);
  return SXL_OK;
}

static int32_t fill_samples(const struct sxl_element *element, double *numbers) {
  for (enum sxl_attribute_id id = ATTR_AT_FUNC_B; id <= ATTR_AT_TIMES_A; ++id) {
    const struct sxl_array array = sxl_array(element, id);
    if (array.count > 0) {
      memcpy(numbers + offset_of(element, id), array.values, (size_t)array.count * sizeof *numbers);
    }
  }
  return SXL_OK;
}

/* The orders up to the highest that has an amplitude. */
static int terms_of(const struct sxl_at_element *at, const struct part *part) {
  const struct sxl_array amplitudes = sxl_array(at->element, part->amplitude);
  int terms = (int)amplitudes.count;
  while (terms > 0 && amplitudes.values[terms - 1] == 0.0) {
    --terms;
  }
  return terms;
}

int32_t sxl_at_prepare_signals(struct sxl_emitter *out, struct sxl_at_element *at) {
  static const struct sxl_table_format format = {measure_samples, fill_samples};
  const struct sxl_array ramps = sxl_array(at->element, ATTR_AT_RAMPS);
  for (int64_t i = 1; i < ramps.count; ++i) {
    SXL_CHECK(ramps.values[i] >= ramps.values[i - 1], SXL_ERROR_ARGUMENT,
              "Ramps must not decrease, but %g follows %g", ramps.values[i], ramps.values[i - 1]);
  }
  const int mode = sxl_choice(at->element, ATTR_AT_MODE);
  for (const struct part *part = parts; mode >= AT_BY_TURN && part < parts + PARTS; ++part) {
    if (terms_of(at, part) == 0) {
      continue;
    }
    const char *name = sxl_attributes[part->values].name;
    const int64_t count = sxl_array(at->element, part->values).count;
    SXL_CHECK(count > 0, SXL_ERROR_ARGUMENT, "Mode %d needs %s", mode, name);
    SXL_CHECK(mode == AT_BY_TURN ||
                  (count > 1 && sxl_array(at->element, part->times).count == count),
              SXL_ERROR_ARGUMENT, "%s and %s must have equally many entries, and at least 2", name,
              sxl_attributes[part->times].name);
    SXL_TRY(sxl_hold_table(out->tables, at->element, &format, &at->table));
  }
  return SXL_OK;
}

static void emit_signal(struct sxl_emitter *out, const struct sxl_at_element *at, int index) {
  static const double always[] = {-1e18, -1e18, 1e18, 1e18};
  const struct part *part = &parts[index];
  double words[AT_SIGNAL_TERMS + PARTS * SXL_MAX_TERMS] = {
      [AT_SIGNAL_KIND] = sxl_at_number(at, ATTR_AT_MODE),
      [AT_SIGNAL_LEAST] = sxl_at_number(at, ATTR_AT_SIN_MIN),
      [AT_SIGNAL_GREATEST] = sxl_at_number(at, ATTR_AT_SIN_MAX),
      [AT_SIGNAL_VALUES] = at->table + (double)offset_of(at->element, part->values),
      [AT_SIGNAL_TIMES] = at->table + (double)offset_of(at->element, part->times),
      [AT_SIGNAL_SAMPLES] = (double)sxl_array(at->element, part->values).count,
      [AT_SIGNAL_REPEATS] = sxl_at_number(at, ATTR_AT_PERIODIC)};
  write_wave(words, out, at, sxl_at_number(at, part->frequency),
             sxl_at_number(at, part->phase) / TWO_PI, index);
  const struct sxl_array ramps = sxl_array(at->element, ATTR_AT_RAMPS);
  for (int i = 0; i < 4; ++i) {
    words[AT_SIGNAL_RAMP + i] = -(ramps.count > 0 ? ramps.values : always)[3 - i];
  }
  int count = AT_SIGNAL_TERMS;
  for (int order = terms_of(at, part) - 1; order >= 0; --order, count += PARTS) {
    words[count + index] = sxl_entry(sxl_array(at->element, part->amplitude), order);
  }
  if (count > AT_SIGNAL_TERMS) {
    sxl_emit_canonical(out, OP_AT_SIGNAL, (struct sxl_operands){words, count});
  }
}

void sxl_at_emit_variable_multipole(struct sxl_emitter *out, const struct sxl_at_element *at) {
  emit_signal(out, at, NORMAL);
  emit_signal(out, at, SKEW);
}
