#include "model/rf_state.h"

#include "lattice/drives.h"
#include "lattice/idle_cavities.h"
#include "lattice/parents.h"
#include "lattice/reference_changes.h"

static bool has_entry(struct sxl_array array) {
  for (int64_t i = 0; i < array.count; ++i) {
    if (array.values[i] != 0.0) {
      return true;
    }
  }
  return false;
}

static bool has_fixed_tune(const struct sxl_element *element) {
  const int mode = sxl_choice(element, ATTR_LONGITUDINAL_MODE);
  return sxl_number(element, ATTR_QS) != 0.0 &&
         (mode == LONGITUDINAL_ADAPTIVE || mode == LONGITUDINAL_FIXED_TUNE);
}

static bool has_voltage(const struct sxl_element *element) {
  if (element->type->id == TYPE_LineSegmentMap) {
    return has_fixed_tune(element) ||
           (sxl_choice(element, ATTR_LONGITUDINAL_MODE) != LONGITUDINAL_FROZEN &&
            has_entry(sxl_array(element, ATTR_VOLTAGE_RF)));
  }
  return sxl_number(element, ATTR_VOLTAGE) != 0.0 || sxl_number(element, ATTR_AT_VOLTAGE) != 0.0;
}

static bool has_frequency(const struct sxl_element *element) {
  return has_fixed_tune(element) || has_entry(sxl_array(element, ATTR_FREQUENCY_RF)) ||
         sxl_number(element, ATTR_FREQUENCY) != 0.0 || sxl_number(element, ATTR_HARMONIC) != 0.0 ||
         sxl_number(element, ATTR_AT_FREQUENCY) != 0.0;
}

static bool can_accelerate(const struct sxl_element *element) {
  return has_frequency(element) && !sxl_is_idle_cavity(element);
}

static bool is_voltage(enum sxl_attribute_id id) {
  return id == ATTR_VOLTAGE || id == ATTR_AT_VOLTAGE || id == ATTR_VOLTAGE_RF;
}

/* Whether the target gives a voltage to an element whose own is 0. */
static bool gives_voltage(const struct sxl_drives *drives, const struct sxl_drive_target *target) {
  return is_voltage(drives->channels[target->channel].id) && target->weight != 0.0 &&
         sxl_choice(target->drive, ATTR_DRIVE_MODE) != DRIVE_RELATIVE;
}

int32_t sxl_find_rf_state(const sxl_elements *line, enum sxl_rf_state *state) {
  bool has_cavity = false;
  bool is_powered = false;
  bool is_on = false;
  for (struct sxl_line_cursor cursor = {0}; sxl_advance_cursor(line, &cursor);) {
    const enum sxl_type_id type = cursor.element->type->id;
    has_cavity |= type == TYPE_Cavity || type == TYPE_ATCavity;
    is_powered |= has_voltage(cursor.element);
    is_on |= has_voltage(cursor.element) && can_accelerate(cursor.element);
  }
  struct sxl_drives drives = {0};
  const int32_t status = is_on ? SXL_OK : sxl_drives_collect(&drives, line);
  for (int64_t i = 0; status == SXL_OK && i < drives.target_count; ++i) {
    if (gives_voltage(&drives, &drives.targets[i])) {
      is_powered = true;
      is_on |= can_accelerate(drives.channels[drives.targets[i].channel].element);
    }
  }
  for (int64_t i = 0; status == SXL_OK && i < drives.timed_count; ++i) {
    const struct sxl_channel *channel = &drives.channels[drives.timed_targets[i].channel];
    is_powered |= is_voltage(channel->id);
    is_on |= is_voltage(channel->id) && can_accelerate(channel->element);
  }
  sxl_drives_free(&drives);
  *state = is_on                   ? RF_ON
           : sxl_has_idle_rf(line) ? RF_OFF
           : is_powered            ? RF_NO_FREQUENCY
           : has_cavity            ? RF_NO_VOLTAGE
                                   : RF_ABSENT;
  return status;
}

static int32_t switch_off(struct sxl_element *element) {
  if (element->type->id != TYPE_LineSegmentMap) {
    return sxl_element_set_number(
        element, element->type->id == TYPE_ATCavity ? ATTR_AT_VOLTAGE : ATTR_VOLTAGE, 0.0);
  }
  if (has_fixed_tune(element)) {
    return sxl_element_set_number(element, ATTR_LONGITUDINAL_MODE, LONGITUDINAL_FROZEN);
  }
  for (int64_t i = 0; i < sxl_array(element, ATTR_VOLTAGE_RF).count; ++i) {
    SXL_TRY(sxl_element_set_entry(element, ATTR_VOLTAGE_RF, i, 0.0));
  }
  /* The linear map needs a voltage, while the nonlinear one still slips without a voltage. */
  return sxl_choice(element, ATTR_LONGITUDINAL_MODE) == LONGITUDINAL_FIXED_RF
             ? sxl_element_set_number(element, ATTR_LONGITUDINAL_MODE, LONGITUDINAL_NONLINEAR)
             : SXL_OK;
}

/* A voltage that is 0 now must not come back with a knob, or with the time. */
static int32_t end_expressions(sxl_elements *line) {
  static const double zero = 0.0;
  for (int32_t i = 0; line->knobs.graph != NULL && i < line->knobs.graph->count; ++i) {
    const struct sxl_address address = sxl_node_address(line, i);
    if (address.element != NULL && address.element->uses > 0 && is_voltage(address.id) &&
        sxl_address_get(address) == 0.0 && sxl_node_follows(line, i)) {
      SXL_TRY(sxl_knobs_set(line, 1, &i, &zero));
    }
  }
  return SXL_OK;
}

/* Without its RF, the beam of an accelerating line would fall behind the reference and the magnets.
 * A driven reference is that of a ring's ramp, where users do study the beam that is left behind.
 */
static int32_t check_steady_reference(const sxl_elements *line, const struct sxl_drives *drives) {
  const struct sxl_element *change = NULL;
  bool has_rf = false;
  for (struct sxl_line_cursor cursor = {0}; sxl_advance_cursor(line, &cursor);) {
    const struct sxl_element *element = cursor.element;
    const bool is_driven =
        drives->first_channel != NULL && drives->first_channel[element->number] != SXL_NO_CHANNEL;
    if (change == NULL && !is_driven && sxl_changes_reference(line, element)) {
      change = element;
    }
    has_rf |= has_voltage(element);
  }
  SXL_CHECK(change == NULL || !has_rf, SXL_ERROR_ARGUMENT,
            "the RF cannot be off, since '%.200s' changes the reference momentum and the beam "
            "would not follow; use 4-D, which holds delta",
            change->name);
  return SXL_OK;
}

int32_t sxl_switch_rf_off(sxl_elements *line) {
  struct sxl_drives drives = {0};
  int32_t status = sxl_drives_collect(&drives, line);
  status = status == SXL_OK ? check_steady_reference(line, &drives) : status;
  /* A relative drive leaves a voltage of 0 as it is. */
  for (int64_t i = 0; status == SXL_OK && i < drives.target_count; ++i) {
    if (gives_voltage(&drives, &drives.targets[i])) {
      status = sxl_element_set_number(line->defined[drives.targets[i].drive->number],
                                      ATTR_DRIVE_MODE, DRIVE_RELATIVE);
    }
  }
  sxl_drives_free(&drives);
  SXL_TRY(status);
  for (struct sxl_line_cursor cursor = {0}; sxl_advance_cursor(line, &cursor);) {
    SXL_TRY(has_voltage(cursor.element) ? switch_off(cursor.element) : SXL_OK);
  }
  return end_expressions(line);
}
