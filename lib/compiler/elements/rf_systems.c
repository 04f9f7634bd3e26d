#include "compiler/elements/rf_systems.h"

#include "base/ranks.h"
#include "compiler/elements/rf.h"
#include "kernels/math/maths.h"
#include "lattice/geometry.h"
#include "lattice/idle_cavities.h"
#include "lattice/parents.h"

/* Two waves that slip by fewer cycles than this in a turn are synchronous. */
#define STEP_TOLERANCE 1e-6

/* A spacing of bunches this near to a multiple of the RF wavelength, in wavelengths, means that. */
#define SPACING_TOLERANCE 0.1

struct scan {
  struct sxl_rf_systems found;
  double length, speed;
  double main_voltage;
  bool finds_strays;
  int64_t place;
  sxl_wave_visitor *visit; /* If it is not NULL, nothing is found. */
  void *context;
};

const struct sxl_element *sxl_cavity_of(const struct sxl_element *element, double *weight) {
  const enum sxl_type_id type = element->type->id;
  const bool sliced = type == TYPE_ThinSliceCavity || type == TYPE_ThickSliceCavity;
  *weight = sliced ? sxl_number(element, ATTR_WEIGHT) : 1.0;
  const bool is_whole =
      type == TYPE_Cavity || (type == TYPE_ATCavity && !sxl_is_idle_cavity(element));
  return sliced ? sxl_parent(element) : is_whole ? element : NULL;
}

static void add_wave(struct scan *scan, const struct sxl_element *owner, struct sxl_wave wave,
                     double weight) {
  const double frequency =
      fabs(wave.harmonic != 0.0 ? wave.harmonic * scan->speed / scan->length : wave.frequency);
  if (wave.voltage * weight == 0.0 || !(frequency > 0.0 && isfinite(frequency))) {
    return;
  }
  struct sxl_rf_systems *found = &scan->found;
  const double wavelength = scan->speed / frequency;
  if (scan->visit != NULL) {
    const double sign = copysign(1.0, wave.harmonic != 0.0 ? wave.harmonic : wave.frequency);
    const struct sxl_ring_wave seen = {sign * weight * wave.voltage, frequency, wavelength,
                                       sign * (wave.phase + wave.lag * (TWO_PI / 360.0)),
                                       wave.absolute_time && owner->type->id != TYPE_ATCavity};
    scan->visit(scan->context, scan->place, &seen);
    return;
  }
  const double harmonic = wave.harmonic != 0.0 ? fabs(wave.harmonic) : scan->length / wavelength;
  const double excess = wave.absolute_time ? harmonic - nearest(harmonic) : 0.0;
  if (scan->finds_strays) {
    found->stray = fabs(excess - found->drift / wavelength) > STEP_TOLERANCE ? owner : found->stray;
    return;
  }
  found->shortest = found->voltage > 0.0 ? fmin(found->shortest, wavelength) : wavelength;
  found->longest = fmax(found->longest, wavelength);
  found->voltage += fabs(wave.voltage * weight);
  if (fabs(wave.voltage) > scan->main_voltage) {
    scan->main_voltage = fabs(wave.voltage);
    found->main = owner;
    found->frequency = frequency;
    found->harmonic = harmonic;
    found->drift = excess * wavelength;
  }
}

static void add_segment_map(struct scan *scan, const struct sxl_element *map) {
  const int mode = sxl_choice(map, ATTR_LONGITUDINAL_MODE);
  const bool has_waves = mode == LONGITUDINAL_NONLINEAR ||
                         (mode == LONGITUDINAL_ADAPTIVE && sxl_number(map, ATTR_QS) == 0.0);
  const struct sxl_array frequencies = sxl_array(map, ATTR_FREQUENCY_RF);
  for (int64_t i = 0; has_waves && i < frequencies.count; ++i) {
    const struct sxl_wave wave = {.voltage = sxl_entry(sxl_array(map, ATTR_VOLTAGE_RF), i),
                                  .frequency = frequencies.values[i],
                                  .phase = sxl_entry(sxl_array(map, ATTR_PHASE_RF), i),
                                  .lag = sxl_entry(sxl_array(map, ATTR_LAG_RF), i),
                                  .absolute_time = sxl_number(map, ATTR_ABSOLUTE_TIME) != 0.0};
    add_wave(scan, map, wave, 1.0);
  }
}

static void scan_line(struct scan *scan, const sxl_elements *line) {
  for (int64_t place = 0; place < line->count; ++place) {
    const struct sxl_element *element = sxl_resolve(line->places[place]);
    scan->place = place;
    double weight = 0.0;
    const struct sxl_element *cavity = sxl_cavity_of(element, &weight);
    if (element->type->id == TYPE_LineSegmentMap) {
      add_segment_map(scan, element);
    } else if (cavity != NULL && cavity->type->id == TYPE_ATCavity) {
      add_wave(scan, element, sxl_at_cavity_wave(element, sxl_radiates(line)), 1.0);
    } else if (cavity != NULL || element->type->id == TYPE_RFMultipole) {
      cavity = cavity != NULL ? cavity : element;
      add_wave(scan, cavity, sxl_cavity_wave(cavity, sxl_radiates(line)), weight);
    }
  }
}

static struct scan scan_of(const sxl_elements *line) {
  const double p0c = line->reference.p0c;
  const double mass = sxl_kinematic_mass(line);
  return (struct scan){.length = sxl_line_length(line),
                       .speed = p0c / sqrt(fma(p0c, p0c, mass * mass)) * SPEED_OF_LIGHT};
}

void sxl_visit_waves(const sxl_elements *line, sxl_wave_visitor *visit, void *context) {
  struct scan scan = scan_of(line);
  scan.visit = visit;
  scan.context = context;
  scan_line(&scan, line);
}

struct sxl_rf_systems sxl_find_rf_systems(const sxl_elements *line) {
  struct scan scan = scan_of(line);
  scan_line(&scan, line);
  scan.finds_strays = true;
  scan_line(&scan, line);
  return scan.found;
}

static void digest_wave(void *context, int64_t place, const struct sxl_ring_wave *wave) {
  (void)place;
  uint64_t *digest = context;
  *digest = sxl_digest_real(*digest, wave->frequency);
}

uint64_t sxl_digest_frequencies(const sxl_elements *line) {
  uint64_t digest = 0;
  sxl_visit_waves(line, digest_wave, &digest);
  return digest;
}

bool sxl_round_to_buckets(double spacing, double wavelength, double *rounded) {
  *rounded = wavelength > 0.0 ? fmax(rint(spacing / wavelength), 1.0) * wavelength : spacing;
  return fabs(spacing - *rounded) <= SPACING_TOLERANCE * wavelength;
}

static int32_t scale_all(sxl_elements *line, enum sxl_attribute_id id, double factor) {
  for (int64_t i = 0; i < line->defined_count; ++i) {
    const double value = sxl_number(line->defined[i], id);
    SXL_TRY(value != 0.0 ? sxl_element_set_number(line->defined[i], id, factor * value) : SXL_OK);
  }
  return SXL_OK;
}

int32_t sxl_remove_voltages(sxl_elements *line) {
  SXL_TRY(scale_all(line, ATTR_VOLTAGE, 0.0));
  return scale_all(line, ATTR_AT_VOLTAGE, 0.0);
}
