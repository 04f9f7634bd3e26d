#include "geometry/derived_line.h"

#include "base/arithmetic.h"
#include "base/memory.h"
#include "kernels/math/maths.h"
#include "lattice/geometry.h"
#include "lattice/knob_names.h"
#include "lattice/knobs.h"
#include "lattice/parents.h"

#include <math.h>
#include <string.h>

static struct sxl_address address_of(struct sxl_element *element, struct sxl_part part) {
  return (struct sxl_address){element, part.id, part.entry};
}

static double value_of(struct sxl_element *element, struct sxl_part part) {
  return sxl_address_get(address_of(element, part));
}

static int64_t channel_of(const struct sxl_drives *drives, const struct sxl_element *element,
                          struct sxl_part part) {
  int64_t index = drives->first_channel ? drives->first_channel[element->number] : SXL_NO_CHANNEL;
  while (index != SXL_NO_CHANNEL &&
         (drives->channels[index].id != part.id || drives->channels[index].entry != part.entry)) {
    index = drives->channels[index].next;
  }
  return index;
}

bool sxl_varies(const struct sxl_derived_line *derived, struct sxl_element *element,
                struct sxl_part part) {
  return channel_of(&derived->drives, element, part) != SXL_NO_CHANNEL ||
         sxl_knobs_has_expression(derived->line, address_of(element, part));
}

/* A Drive still does the same only if it adds to a number that merely gets an offset. */
static int32_t check_drives(const struct sxl_drives *drives, const struct sxl_change *change) {
  const int64_t channel = channel_of(drives, change->element, change->to);
  const bool is_offset = change->factor == 1.0 && change->from.id == change->to.id &&
                         change->from.entry == change->to.entry;
  for (int64_t i = 0; channel != SXL_NO_CHANNEL && i < drives->target_count; ++i) {
    const struct sxl_element *drive = drives->targets[i].drive;
    SXL_CHECK(drives->targets[i].channel != channel ||
                  (is_offset && sxl_choice(drive, ATTR_DRIVE_MODE) == DRIVE_ADD),
              SXL_ERROR_UNSUPPORTED, "its %s would have to change, but follows the Drive '%s'",
              sxl_attributes[change->to.id].name, drive->name);
  }
  return SXL_OK;
}

int32_t sxl_note_derived(struct sxl_derived_line *derived, struct sxl_change change) {
  struct sxl_element *element = change.element;
  const bool is_identity = change.factor == 1.0 && change.offset == 0.0 &&
                           change.from.id == change.to.id && change.from.entry == change.to.entry;
  if (is_identity ||
      (change.factor * value_of(element, change.from) + change.offset ==
           value_of(element, change.to) &&
       !sxl_varies(derived, element, change.from) && !sxl_varies(derived, element, change.to))) {
    return SXL_OK;
  }
  SXL_TRY(check_drives(&derived->drives, &change));
  SXL_RESERVE(derived->changes, derived->capacity, derived->count + 1);
  derived->changes[derived->count++] = change;
  return SXL_OK;
}

struct wave {
  struct sxl_part radians, degrees;
  double frequency;
};

static int32_t advance_wave(struct sxl_derived_line *derived, struct sxl_element *element,
                            struct wave wave, double factor, double distance) {
  const sxl_elements *line = derived->line;
  const double harmonic = sxl_number(element, ATTR_HARMONIC);
  double cycles = 0.0;
  if (sxl_number(element, ATTR_ABSOLUTE_TIME) != 0.0 && distance != 0.0) {
    SXL_CHECK(wave.frequency == 0.0 || line->reference.p0c != 0.0, SXL_ERROR_ARGUMENT,
              "with absolute_time its phase depends on the reference particle, and there is none");
    const double ratio = sxl_kinematic_mass(line) / line->reference.p0c;
    cycles = wave.frequency != 0.0
                 ? distance * wave.frequency * sqrt(1.0 + ratio * ratio) / SPEED_OF_LIGHT
                 : distance * harmonic / sxl_line_length(line);
  }
  SXL_TRY(sxl_note_derived(derived, (struct sxl_change){element, wave.radians, wave.radians, factor,
                                                        TWO_PI * remainder(cycles, 1.0)}));
  return sxl_note_derived(derived,
                          (struct sxl_change){element, wave.degrees, wave.degrees, factor, 0.0});
}

int32_t sxl_advance_waves(struct sxl_derived_line *derived, struct sxl_element *element,
                          double factor, double distance) {
  SXL_CHECK(distance == 0.0 || sxl_number(element, ATTR_ABSOLUTE_TIME) == 0.0 ||
                sxl_array(element, ATTR_WAVEFORM).count == 0,
            SXL_ERROR_UNSUPPORTED,
            "with absolute_time its waveform would have to start within a turn; add it afterwards");
  const struct sxl_array systems = sxl_array(element, ATTR_FREQUENCY_RF);
  for (int64_t i = 0; i < systems.count; ++i) {
    const struct wave wave = {{ATTR_PHASE_RF, i}, {ATTR_LAG_RF, i}, systems.values[i]};
    SXL_TRY(advance_wave(derived, element, wave, factor, distance));
  }
  if (!sxl_type_has(element->type, ATTR_PHASE)) {
    return SXL_OK;
  }
  const double frequency = sxl_number(element, ATTR_FREQUENCY);
  static const enum sxl_attribute_id multipoles[][3] = {{ATTR_KNL, ATTR_PHASE_N, ATTR_PN},
                                                        {ATTR_KSL, ATTR_PHASE_S, ATTR_PS}};
  for (int skew = 0; skew < 2; ++skew) {
    const enum sxl_attribute_id *ids = multipoles[skew];
    for (int64_t n = 0; n < sxl_array(element, ids[0]).count; ++n) {
      const struct wave wave = {{ids[1], n}, {ids[2], n}, frequency};
      SXL_TRY(advance_wave(derived, element, wave, factor, distance));
    }
  }
  return advance_wave(derived, element, (struct wave){{ATTR_PHASE, 0}, {ATTR_LAG, 0}, frequency},
                      factor, distance);
}

double sxl_momentum_after(const struct sxl_element *element, double p0c) {
  element = sxl_resolve(element);
  return element->type->id == TYPE_ReferenceEnergyChange
             ? sxl_number(element, ATTR_P0C)
             : p0c + sxl_number(element, ATTR_DELTA_P0C);
}

static int64_t source_of(const sxl_elements *line, int64_t place, int64_t first, int64_t step) {
  return (first + step * place + line->count) % line->count;
}

/* A MultiElementMonitor lists its locations by place. */
static int32_t reorder_locations(const sxl_elements *line, struct sxl_element *monitor,
                                 int64_t first, int64_t step) {
  const struct sxl_array old = sxl_array(monitor, ATTR_AT_ELEMENT_MAPPING);
  double *locations = NULL;
  SXL_NEW(locations, line->count + 1);
  for (int64_t place = 0; place <= line->count; ++place) {
    const int64_t source = place < line->count ? source_of(line, place, first, step) : place;
    locations[place] = source < old.count ? old.values[source] : -1.0;
  }
  const int32_t status = sxl_element_set_array(monitor, ATTR_AT_ELEMENT_MAPPING,
                                               (struct sxl_array){locations, line->count + 1});
  free(locations);
  return status;
}

int32_t sxl_reorder_places(sxl_elements *line, int64_t first, int64_t step) {
  for (int64_t i = 0; i < line->defined_count; ++i) {
    if (line->defined[i]->type->id == TYPE_MultiElementMonitor) {
      SXL_TRY(reorder_locations(line, line->defined[i], first, step));
    }
  }
  struct sxl_element **places = NULL;
  SXL_NEW(places, line->count);
  for (int64_t place = 0; place < line->count; ++place) {
    places[place] = line->places[source_of(line, place, first, step)];
  }
  /* The guess of the closed orbit was one for the old start. */
  memset(line->presets.orbit, 0, 4 * sizeof *line->presets.orbit);
  return sxl_replace_places(line, places, line->count);
}

static int32_t make_changes(const struct sxl_derived_line *derived) {
  const int64_t count = derived->count;
  struct sxl_address *addresses = NULL;
  SXL_NEW(addresses, 2 * count);
  double *numbers = sxl_allocate(2 * count, sizeof *numbers);
  for (int64_t i = 0; numbers != NULL && i < count; ++i) {
    const struct sxl_change *change = &derived->changes[i];
    addresses[i] = address_of(change->element, change->from);
    addresses[count + i] = address_of(change->element, change->to);
    numbers[i] = change->factor;
    numbers[count + i] = change->offset;
  }
  const int32_t status = numbers != NULL
                             ? sxl_knobs_transform(derived->line, count, addresses,
                                                   addresses + count, numbers, numbers + count)
                             : SXL_ERROR_MEMORY;
  free(addresses);
  free(numbers);
  return status;
}

static int32_t work_on_copy(struct sxl_derived_line *derived, sxl_derivation *derive,
                            int64_t argument) {
  for (int64_t place = 0; place < derived->line->count; ++place) {
    SXL_TRY(sxl_check_parent(derived->line->places[place]));
  }
  SXL_TRY(sxl_drives_collect(&derived->drives, derived->line));
  SXL_TRY(derive(derived, argument));
  return derived->count > 0 ? make_changes(derived) : SXL_OK;
}

int32_t sxl_derive_line(const sxl_elements *original, sxl_derivation *derive, int64_t argument,
                        sxl_elements **result) {
  struct sxl_derived_line derived = {0};
  SXL_TRY(sxl_elements_copy(original, &derived.line));
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status = work_on_copy(&derived, derive, argument);
  sxl_arithmetic_leave(&callers);
  sxl_drives_free(&derived.drives);
  free(derived.changes);
  SXL_TRY(sxl_release_if_failed(derived.line, status));
  *result = derived.line;
  return SXL_OK;
}
