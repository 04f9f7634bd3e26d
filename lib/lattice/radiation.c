/* Switching the radiation of a whole line. */
#include "base/memory.h"
#include "base/name_list.h"
#include "lattice/frozen.h"
#include "lattice/lumps.h"
#include "lattice/parents.h"

/* The element's attribute radiation_flag, or ATTR_END if it has none. */
static enum sxl_attribute_id flag_of(const struct sxl_element *element) {
  return sxl_attribute_named(element->type, sxl_attributes[ATTR_RADIATION_FLAG].name);
}

/* The lump gives the radiation of the magnets, so only those that radiate beside it change. */
static int32_t set_flags_beside_lump(sxl_elements *elements, enum sxl_radiation_model model) {
  for (int64_t i = 0; i < elements->defined_count; ++i) {
    struct sxl_element *element = elements->defined[i];
    const enum sxl_attribute_id flag = flag_of(element);
    const double value = flag != ATTR_END ? sxl_number(element, flag) : RADIATION_NONE;
    if (value != RADIATION_NONE && value != RADIATION_OF_PARENT) {
      SXL_TRY(sxl_element_set_number(element, flag, model));
    }
  }
  return model == RADIATION_QUANTUM ? sxl_switch_diffusion(elements, true) : SXL_OK;
}

int32_t sxl_set_radiation_flags(sxl_elements *elements, enum sxl_radiation_model model) {
  if (sxl_has_lumped_radiation(elements)) {
    return set_flags_beside_lump(elements, model);
  }
  for (int64_t i = 0; i < elements->defined_count; ++i) {
    struct sxl_element *element = elements->defined[i];
    SXL_CHECK(element->type->id != TYPE_SimpleThinBend || element->uses == 0, SXL_ERROR_UNSUPPORTED,
              "element '%s' is a SimpleThinBend, which cannot radiate as a Multipole does",
              element->name);
    SXL_TRY(flag_of(element) != ATTR_END ? sxl_element_reserve(element, 1) : SXL_OK);
  }
  for (int64_t i = 0; i < elements->defined_count; ++i) {
    struct sxl_element *element = elements->defined[i];
    const enum sxl_attribute_id flag = flag_of(element);
    const double value = flag == ATTR_RADIATION_FLAG ? model : RADIATION_OF_PARENT;
    if (flag != ATTR_END && sxl_number(element, flag) != value) {
      SXL_TRY(sxl_element_set_number(element, flag, value));
    }
  }
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_elements_configure_radiation(sxl_elements *elements, const char *model) {
  static const char *const names[] = {
      [RADIATION_NONE] = "none", [RADIATION_MEAN] = "mean", [RADIATION_QUANTUM] = "quantum"};
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(model);
  const int code = (int)sxl_index_of(SXL_STRINGS(names, SXL_COUNT_OF(names)), model);
  SXL_CHECK(code < SXL_COUNT_OF(names), SXL_ERROR_ARGUMENT,
            "the model of radiation is '%s', but must be none, mean or quantum", model);
  sxl_elements_lock(elements);
  const int32_t status = code != RADIATION_NONE ? sxl_set_radiation_flags(elements, code) : SXL_OK;
  if (status == SXL_OK) {
    elements->options[LINE_RADIATION] = code != RADIATION_NONE;
    elements->layout_revision = ++elements->revision;
  }
  return sxl_elements_unlock(elements, status);
}

int32_t sxl_check_radiators(const sxl_elements *elements) {
  for (int64_t place = 0; sxl_radiates(elements) && place < elements->count; ++place) {
    const struct sxl_element *element = sxl_resolve(elements->places[place]);
    SXL_CHECK(sxl_frozen_in(elements) == 0 || sxl_radiation_model(element) == RADIATION_NONE,
              SXL_ERROR_UNSUPPORTED,
              "element '%s' is to radiate, but the line's option freeze_zeta or freeze_energy is "
              "set; clear that, or switch the radiation off",
              element->name);
    if (sxl_number(element, ATTR_HXL) == 0.0) {
      continue;
    }
    SXL_CHECK(element->type->id != TYPE_SimpleThinBend, SXL_ERROR_UNSUPPORTED,
              "the line radiates, but element '%s' is a SimpleThinBend, which cannot; make it a "
              "Multipole",
              element->name);
    SXL_CHECK(sxl_number(element, ATTR_LENGTH) != 0.0 ||
                  sxl_radiation_model(element) == RADIATION_NONE,
              SXL_ERROR_ARGUMENT,
              "element '%s' bends and is to radiate, but its length is 0; give it the length of "
              "its magnet",
              element->name);
  }
  return SXL_OK;
}
