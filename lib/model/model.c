/* Sets and names the parts of a line's model. */
#include "base/arithmetic.h"
#include "base/memory.h"
#include "base/name_list.h"
#include "base/text.h"
#include "lattice/drives.h"
#include "lattice/frozen.h"
#include "lattice/idle_cavities.h"
#include "lattice/lumps.h"
#include "lattice/parents.h"
#include "model/radiation_state.h"
#include "model/rf_state.h"
#include "optics/energy_loss.h"

enum part { PART_RF, PART_RADIATION, PART_TAPER, PARTS };
static const char *const part_names[] = {"rf", "radiation", "taper"};

/* RF and the taper take only OFF and ON. */
enum value { OFF, ON, MEAN, QUANTUM, NATURAL, VALUES };
static const char *const value_names[] = {"off", "on", "mean", "quantum", "natural"};

static const struct {
  const char *name, *meaning;
} rf_states[] = {[RF_ON] = {"on", NULL},
                 [RF_OFF] = {"off", "the lattice's cavities are off"},
                 [RF_ABSENT] = {"absent", "the lattice has no cavity"},
                 [RF_NO_VOLTAGE] = {"no_voltage", "the lattice's cavities have no voltage"},
                 [RF_NO_FREQUENCY] = {"no_frequency", "the lattice's cavities have no frequency"}};

static int32_t check_rf(const sxl_elements *line) {
  enum sxl_rf_state state = RF_ON;
  SXL_TRY(sxl_find_rf_state(line, &state));
  SXL_CHECK(state == RF_ON, SXL_ERROR_ARGUMENT, "%s", rf_states[state].meaning);
  return SXL_OK;
}

/* A ring that radiates needs its RF. */
static int32_t activate_idle_rf(sxl_elements *line) {
  return sxl_has_idle_rf(line) ? sxl_activate_cavities(line) : SXL_OK;
}

static int32_t set_radiation(sxl_elements *line, enum value value) {
  SXL_TRY(value != OFF ? activate_idle_rf(line) : SXL_OK);
  if (value == ON && sxl_find_radiation(line) != RADIATION_NONE) {
    return SXL_OK;
  }
  const enum sxl_radiation_model model = value == OFF       ? RADIATION_NONE
                                         : value == QUANTUM ? RADIATION_QUANTUM
                                                            : RADIATION_MEAN;
  SXL_TRY(sxl_switch_radiation(line, model));
  SXL_TRY(sxl_restore_radiating_maps(line, model));
  const enum sxl_radiation_model found = sxl_find_radiation(line);
  SXL_CHECK(found == model, SXL_ERROR_ARGUMENT, "the lattice has %s",
            found == RADIATION_NONE ? "no magnet that can radiate" : "only lumps of mean loss");
  return SXL_OK;
}

/* ---- Tapers --------------------------------------------------------------------------------- */

/* For each original element: its places so far, and the suffix of its last copy. */
struct magnet {
  int64_t places, suffix;
};

static int32_t place_copy(sxl_elements *line, int64_t place, const struct sxl_element *original,
                          struct magnet *magnet) {
  struct sxl_text name = {0};
  do {
    name.length = 0;
    sxl_text_append(&name, "%s:%" PRId64, original->name, 1 + ++magnet->suffix);
  } while (name.status == SXL_OK && sxl_element_named(line, name.data) != NULL);
  struct sxl_element *copy = NULL;
  const int32_t status = name.status == SXL_OK
                             ? sxl_element_define(line, original->type, name.data, &copy)
                             : name.status;
  free(name.data);
  SXL_TRY(status);
  SXL_TRY(sxl_element_copy(original, copy));
  copy->from_file = false;
  struct sxl_element *parent = sxl_linked(original, ATTR_PARENT_NAME);
  SXL_TRY(parent != NULL ? sxl_element_set_link(copy, ATTR_PARENT_NAME, parent) : SXL_OK);
  SXL_TRY(sxl_knobs_copy_element(line, original, copy));
  --line->places[place]->uses;
  line->places[place] = copy;
  ++copy->uses;
  return SXL_OK;
}

/* Gives each later place of a repeated magnet a copy, unless a Drive names the magnet. */
static int32_t separate_magnets(sxl_elements *line) {
  struct magnet *magnets = NULL;
  SXL_NEW(magnets, line->defined_count);
  struct sxl_drives drives = {0};
  int32_t status = sxl_drives_collect(&drives, line);
  for (int64_t place = 0; status == SXL_OK && place < line->count; ++place) {
    const struct sxl_element *element = sxl_resolve(line->places[place]);
    const bool is_driven =
        drives.first_channel != NULL && drives.first_channel[element->number] != SXL_NO_CHANNEL;
    if (sxl_takes_taper(element) && !is_driven && ++magnets[element->number].places > 1) {
      status = place_copy(line, place, element, &magnets[element->number]);
    }
  }
  sxl_drives_free(&drives);
  free(magnets);
  return status;
}

static int32_t clear_tapers(sxl_elements *line) {
  static const enum sxl_attribute_id tapers[] = {ATTR_DELTA_TAPER, ATTR_PHASE_TAPER,
                                                 ATTR_LAG_TAPER};
  for (struct sxl_line_cursor cursor = {0}; sxl_advance_cursor(line, &cursor);) {
    for (int i = 0; i < SXL_COUNT_OF(tapers); ++i) {
      if (sxl_number(cursor.element, tapers[i]) != 0.0) {
        SXL_TRY(sxl_element_set_number(cursor.element, tapers[i], 0.0));
      }
    }
  }
  return SXL_OK;
}

static bool is_tapered(const sxl_elements *line) {
  for (struct sxl_line_cursor cursor = {0};
       sxl_radiates(line) && sxl_advance_cursor(line, &cursor);) {
    if (sxl_number(cursor.element, ATTR_DELTA_TAPER) != 0.0) {
      return true;
    }
  }
  return false;
}

/* ---- The whole model ------------------------------------------------------------------------ */

static int32_t let_electrons_radiate(sxl_elements *line, bool *needs_taper) {
  SXL_TRY(activate_idle_rf(line));
  enum sxl_rf_state rf = RF_ON;
  SXL_TRY(sxl_find_rf_state(line, &rf));
  if (rf != RF_ON || line->reference.p0c == 0.0 || line->reference.mass0 >= SXL_HEAVIEST_ELECTRON ||
      sxl_frozen_in(line) != 0 || sxl_find_radiation(line) != RADIATION_NONE) {
    return SXL_OK;
  }
  SXL_TRY(sxl_switch_radiation(line, RADIATION_MEAN));
  /* Rings from pyAT, and those with lumped radiation, are tracked as they stand. Other rings are
   * tapered, since the largest cannot be tracked otherwise. */
  *needs_taper = sxl_find_radiation(line) != RADIATION_NONE &&
                 line->options[LINE_SPEED_OF_LIGHT] == 0.0 && !sxl_has_lumped_radiation(line);
  return *needs_taper ? separate_magnets(line) : SXL_OK;
}

/* Tapering takes the lock itself, so it is left to the caller. */
static int32_t set_part(sxl_elements *line, enum part part, enum value value, bool *needs_taper) {
  line->layout_revision = ++line->revision;
  if (part == PART_RF) {
    SXL_TRY(value == ON ? sxl_activate_cavities(line) : SXL_OK);
    return value == ON ? check_rf(line) : sxl_switch_rf_off(line);
  }
  if (part == PART_RADIATION) {
    return value == NATURAL ? let_electrons_radiate(line, needs_taper) : set_radiation(line, value);
  }
  if (value == OFF) {
    return clear_tapers(line);
  }
  *needs_taper = true;
  SXL_TRY(activate_idle_rf(line));
  SXL_TRY(check_rf(line));
  SXL_TRY(set_radiation(line, ON));
  return separate_magnets(line);
}

static int32_t find_part(const char *name, enum part *part) {
  *part = (enum part)sxl_index_of(SXL_STRINGS(part_names, PARTS), name);
  SXL_CHECK_LISTING(*part != PARTS, SXL_STRINGS(part_names, PARTS), SXL_ERROR_NOT_FOUND,
                    "a model has no part '%s'; its parts are ", name);
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_elements_set_model(sxl_elements *elements, const char *part,
                                          const char *value) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(part);
  SXL_CHECK_POINTER(value);
  enum part which = PARTS;
  SXL_TRY(find_part(part, &which));
  const struct sxl_name_list values =
      SXL_STRINGS(value_names, which == PART_RADIATION ? VALUES : MEAN);
  const int64_t choice = sxl_index_of(values, value);
  SXL_CHECK_LISTING(choice < values.count, values, SXL_ERROR_ARGUMENT,
                    "%s cannot be '%s'; it is one of ", part, value);
  bool needs_taper = false;
  sxl_elements_lock(elements);
  const fenv_t callers = sxl_arithmetic_enter();
  int32_t status = set_part(elements, which, (enum value)choice, &needs_taper);
  status = status == SXL_OK ? sxl_knobs_reconcile(elements) : status;
  sxl_arithmetic_leave(&callers);
  SXL_TRY(sxl_elements_unlock(elements, status));
  return needs_taper ? sxl_elements_taper(elements) : SXL_OK;
}

static int32_t get_part(const sxl_elements *line, enum part part, const char **value) {
  if (part == PART_RF) {
    enum sxl_rf_state state = RF_ON;
    SXL_TRY(sxl_find_rf_state(line, &state));
    *value = rf_states[state].name;
  } else if (part == PART_RADIATION) {
    const enum sxl_radiation_model model = sxl_find_radiation(line);
    *value = value_names[model == RADIATION_NONE ? OFF : model == RADIATION_MEAN ? MEAN : QUANTUM];
  } else {
    *value = value_names[is_tapered(line) ? ON : OFF];
  }
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_elements_get_model(const sxl_elements *elements, const char *part,
                                          const char **value) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(part);
  SXL_CHECK_POINTER(value);
  enum part which = PARTS;
  SXL_TRY(find_part(part, &which));
  sxl_elements_lock(elements);
  return sxl_elements_unlock(elements, get_part(elements, which, value));
}
