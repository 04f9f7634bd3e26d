#include "optics/transparency.h"

#include "lattice/parents.h"

int32_t sxl_make_element_transparent(struct sxl_element *element, int traits) {
  if ((element->type->traits & traits) ||
      ((traits & APERTURE) && sxl_most_secondaries(element) > 0)) {
    sxl_element_make_marker(element);
  } else if ((traits & COLLECTIVE) && element->type->id == TYPE_SpaceChargeBiGaussian) {
    SXL_TRY(sxl_element_set_number(element, ATTR_UPDATE_ON_TRACK, 0.0));
    SXL_TRY(sxl_element_set_number(element, ATTR_UPDATE_PROFILE, 0.0));
  } else if ((traits & APERTURE) && sxl_type_has(element->type, ATTR_AT_RECTANGLE)) {
    SXL_TRY(sxl_element_set_array(element, ATTR_AT_RECTANGLE, (struct sxl_array){NULL, 0}));
    SXL_TRY(sxl_element_set_array(element, ATTR_AT_ELLIPSE, (struct sxl_array){NULL, 0}));
  }
  return SXL_OK;
}

int32_t sxl_make_transparent(sxl_elements *line, int traits) {
  for (int64_t i = 0; i < line->defined_count; ++i) {
    SXL_TRY(sxl_make_element_transparent(line->defined[i], traits));
  }
  return SXL_OK;
}
