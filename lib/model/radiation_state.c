#include "model/radiation_state.h"

#include "lattice/at_attributes.h"
#include "lattice/lumps.h"
#include "lattice/parents.h"

static bool is_at_magnet(const struct sxl_element *element) {
  return element->type->id == TYPE_ATElement && sxl_at_reads(element, ATTR_AT_STEPS);
}

static bool is_diffusion(const struct sxl_element *element) {
  return element->type->id == TYPE_ATElement && sxl_choice(element, ATTR_AT_METHOD) == AT_QuantDiff;
}

static bool has_either(const struct sxl_element *element, enum sxl_attribute_id first,
                       enum sxl_attribute_id second) {
  return sxl_number(element, first) != 0.0 || sxl_number(element, second) != 0.0;
}

static int radiation_of(const sxl_elements *line, const struct sxl_element *element) {
  if (has_either(element, ATTR_UNCORRELATED_GAUSS_NOISE, ATTR_CORRELATED_GAUSS_NOISE)) {
    return RADIATION_QUANTUM;
  }
  if (has_either(element, ATTR_UNCORRELATED_RAD_DAMPING, ATTR_CORRELATED_RAD_DAMPING)) {
    return RADIATION_MEAN;
  }
  if (!sxl_radiates(line)) {
    return RADIATION_NONE;
  }
  if (element->type->id == TYPE_ATElement && !is_at_magnet(element)) {
    const bool damps =
        sxl_at_reads(element, ATTR_AT_ENERGY_LOSS) || sxl_at_reads(element, ATTR_AT_M66_RAD);
    return is_diffusion(element) ? RADIATION_QUANTUM : damps ? RADIATION_MEAN : RADIATION_NONE;
  }
  const int model = sxl_radiation_model(element);
  return model > RADIATION_QUANTUM ? RADIATION_QUANTUM : model;
}

enum sxl_radiation_model sxl_find_radiation(const sxl_elements *line) {
  int found = RADIATION_NONE;
  for (struct sxl_line_cursor cursor = {0}; sxl_advance_cursor(line, &cursor);) {
    const int own = radiation_of(line, cursor.element);
    found = own > found ? own : found;
  }
  return found;
}

static int32_t clear_both(struct sxl_element *element, enum sxl_attribute_id first,
                          enum sxl_attribute_id second) {
  if (!has_either(element, first, second)) {
    return SXL_OK;
  }
  SXL_TRY(sxl_element_set_number(element, first, 0.0));
  return sxl_element_set_number(element, second, 0.0);
}

/* A radiating lattice of pyAT has chosen which of its own magnets radiate. */
static bool is_chosen(const struct sxl_element *element) {
  const bool radiates = sxl_number(element, ATTR_RADIATION_FLAG) != 0.0;
  return element->type->id == TYPE_Wiggler
             ? radiates || sxl_number(element, ATTR_PYAT_RADIATION) == 0.0
             : radiates && is_at_magnet(element);
}

static int32_t set_magnets(sxl_elements *line, enum sxl_radiation_model model) {
  const bool is_lumped = sxl_has_lumped_radiation(line);
  SXL_TRY(is_lumped ? sxl_switch_diffusion(line, model == RADIATION_QUANTUM) : SXL_OK);
  bool is_from_at = false;
  for (struct sxl_line_cursor cursor = {0}; sxl_advance_cursor(line, &cursor);) {
    is_from_at |= cursor.element->type->id == TYPE_ATElement;
    /* A lump of diffusion stands for the photons of the magnets, which must not count twice. */
    model = is_diffusion(cursor.element) ? RADIATION_MEAN : model;
  }
  if (is_lumped || !is_from_at || sxl_find_radiation(line) == RADIATION_NONE) {
    SXL_TRY(sxl_set_radiation_flags(line, model));
    line->options[LINE_RADIATION] = 1.0;
    return SXL_OK;
  }
  for (struct sxl_line_cursor cursor = {0}; sxl_advance_cursor(line, &cursor);) {
    if (is_chosen(cursor.element)) {
      SXL_TRY(sxl_element_set_number(cursor.element, ATTR_RADIATION_FLAG, model));
    }
  }
  return SXL_OK;
}

int32_t sxl_switch_radiation(sxl_elements *line, enum sxl_radiation_model model) {
  if (model == RADIATION_NONE) {
    line->options[LINE_RADIATION] = 0.0;
  } else {
    SXL_TRY(set_magnets(line, model));
  }
  for (struct sxl_line_cursor cursor = {0};
       model != RADIATION_QUANTUM && sxl_advance_cursor(line, &cursor);) {
    struct sxl_element *element = cursor.element;
    SXL_TRY(clear_both(element, ATTR_UNCORRELATED_GAUSS_NOISE, ATTR_CORRELATED_GAUSS_NOISE));
    if (model == RADIATION_NONE) {
      SXL_TRY(clear_both(element, ATTR_UNCORRELATED_RAD_DAMPING, ATTR_CORRELATED_RAD_DAMPING));
    }
  }
  return model == RADIATION_MEAN ? sxl_switch_diffusion(line, false) : SXL_OK;
}
