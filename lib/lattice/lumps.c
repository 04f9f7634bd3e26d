#include "lattice/lumps.h"

#include "lattice/at_attributes.h"
#include "lattice/parents.h"

/* The index of delta among the six coordinates of the Accelerator Toolbox. */
enum { DELTA = 4, COORDINATES = 6 };

/* A lump of diffusion keeps its matrix while it is switched off. */
static bool can_diffuse(const struct sxl_element *element) {
  const int method = sxl_choice(element, ATTR_AT_METHOD);
  return method == AT_QuantDiff || (method == AT_Identity && sxl_is_set(element, ATTR_AT_LMATP));
}

static bool loses_or_damps(const struct sxl_element *element) {
  const struct sxl_array matrix = sxl_array(element, ATTR_AT_M66);
  bool acts = sxl_number(element, ATTR_AT_ENERGY_LOSS) != 0.0;
  for (int64_t i = 0; i < matrix.count; ++i) {
    acts |= matrix.values[i] != (i / COORDINATES == i % COORDINATES);
  }
  return acts;
}

bool sxl_has_lumped_radiation(const sxl_elements *line) {
  bool has_matrix = false;
  bool has_diffusion = false;
  for (struct sxl_line_cursor cursor = {0}; sxl_advance_cursor(line, &cursor);) {
    const int method = sxl_choice(cursor.element, ATTR_AT_METHOD);
    if (method == AT_SimpleRadiation && loses_or_damps(cursor.element)) {
      return true;
    }
    has_matrix |= method == AT_Matrix66Rad;
    has_diffusion |= can_diffuse(cursor.element);
  }
  /* These two make a fast ring. A damped matrix alone may stand for a single device. */
  return has_matrix && has_diffusion;
}

double sxl_lumped_loss(const sxl_elements *line, const struct sxl_element *element) {
  if (element->type->id != TYPE_ATElement) {
    return 0.0;
  }
  if (sxl_at_reads(element, ATTR_AT_T1_RAD)) {
    return -sxl_entry(sxl_array(element, ATTR_AT_T1_RAD), DELTA) -
           sxl_entry(sxl_array(element, ATTR_AT_T2_RAD), DELTA);
  }
  return sxl_at_reads(element, ATTR_AT_ENERGY_LOSS)
             ? sxl_number(element, ATTR_AT_ENERGY_LOSS) / line->reference.p0c
             : 0.0;
}

int32_t sxl_switch_diffusion(sxl_elements *line, bool on) {
  for (struct sxl_line_cursor cursor = {0}; sxl_advance_cursor(line, &cursor);) {
    if (can_diffuse(cursor.element)) {
      SXL_TRY(
          sxl_element_set_number(cursor.element, ATTR_AT_METHOD, on ? AT_QuantDiff : AT_Identity));
    }
  }
  return SXL_OK;
}
