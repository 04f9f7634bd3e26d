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

/* A matrix of a LineSegmentMap, and the flags that let its diagonal or all of it act. */
struct map_part {
  enum sxl_attribute_id matrix, diagonal, whole;
};

static const struct map_part damping = {ATTR_DAMPING_FACTORS, ATTR_UNCORRELATED_RAD_DAMPING,
                                        ATTR_CORRELATED_RAD_DAMPING};
static const struct map_part noise = {ATTR_GAUSS_NOISE_MATRIX, ATTR_UNCORRELATED_GAUSS_NOISE,
                                      ATTR_CORRELATED_GAUSS_NOISE};

static bool is_on_diagonal(int64_t entry) {
  return entry % 7 == 0;
}

/* Only the entries that acted are kept, since they tell which flag to set again. */
static int32_t switch_off(struct sxl_element *map, struct map_part part) {
  if (!has_either(map, part.diagonal, part.whole)) {
    return SXL_OK;
  }
  const bool is_whole = sxl_number(map, part.whole) != 0.0;
  for (int64_t i = 0; !is_whole && i < sxl_array(map, part.matrix).count; ++i) {
    SXL_TRY(is_on_diagonal(i) ? SXL_OK : sxl_element_set_entry(map, part.matrix, i, 0.0));
  }
  SXL_TRY(sxl_element_set_number(map, part.diagonal, 0.0));
  return sxl_element_set_number(map, part.whole, 0.0);
}

/* A matrix of zeros is none, and neither is one with `neutral` all along its diagonal alone. */
static int32_t restore(struct sxl_element *map, struct map_part part, double neutral) {
  const struct sxl_array matrix = sxl_array(map, part.matrix);
  bool is_given = false;
  bool acts = false;
  bool couples = false;
  for (int64_t i = 0; i < matrix.count; ++i) {
    is_given |= matrix.values[i] != 0.0;
    acts |= matrix.values[i] != (is_on_diagonal(i) ? neutral : 0.0);
    couples |= matrix.values[i] != 0.0 && !is_on_diagonal(i);
  }
  return is_given && acts && !has_either(map, part.diagonal, part.whole)
             ? sxl_element_set_number(map, couples ? part.whole : part.diagonal, 1.0)
             : SXL_OK;
}

int32_t sxl_restore_radiating_maps(sxl_elements *line, enum sxl_radiation_model model) {
  for (struct sxl_line_cursor cursor = {0};
       model != RADIATION_NONE && sxl_advance_cursor(line, &cursor);) {
    SXL_TRY(restore(cursor.element, damping, 1.0));
    SXL_TRY(model == RADIATION_QUANTUM ? restore(cursor.element, noise, 0.0) : SXL_OK);
  }
  return SXL_OK;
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
    SXL_TRY(switch_off(cursor.element, noise));
    SXL_TRY(model == RADIATION_NONE ? switch_off(cursor.element, damping) : SXL_OK);
  }
  return model == RADIATION_MEAN ? sxl_switch_diffusion(line, false) : SXL_OK;
}
