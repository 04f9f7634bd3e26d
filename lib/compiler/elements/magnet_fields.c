#include "compiler/elements/magnet_fields.h"

#include "lattice/geometry.h"

struct sxl_named_strengths sxl_named_strengths(const struct sxl_element *element, double taper) {
  struct sxl_named_strengths named = {{sxl_dipole_strength(element), sxl_number(element, ATTR_K1),
                                       sxl_number(element, ATTR_K2), sxl_number(element, ATTR_K3)},
                                      {sxl_number(element, ATTR_K0S), sxl_number(element, ATTR_K1S),
                                       sxl_number(element, ATTR_K2S),
                                       sxl_number(element, ATTR_K3S)}};
  for (int order = 0; order < SXL_NAMED_ORDERS; ++order) {
    named.normal[order] *= taper;
    named.skew[order] *= taper;
  }
  return named;
}

double sxl_main_strength(const struct sxl_element *element) {
  static const int main_orders[TYPE_COUNT] = {
      [TYPE_Quadrupole] = 1, [TYPE_Sextupole] = 2, [TYPE_Octupole] = 3};
  const bool skew = sxl_number(element, ATTR_MAIN_IS_SKEW) != 0.0;
  if (element->type->id == TYPE_Multipole) {
    return sxl_entry(sxl_array(element, skew ? ATTR_KSL : ATTR_KNL),
                     (int64_t)sxl_number(element, ATTR_MAIN_ORDER));
  }
  const struct sxl_named_strengths named = sxl_named_strengths(element, 1.0);
  return (skew ? named.skew : named.normal)[main_orders[element->type->id]] *
         sxl_body_length(element);
}

double sxl_frame_curvature(const struct sxl_element *element) {
  return sxl_is_straightened(element) ? 0.0 : sxl_curvature(element);
}

double sxl_field_length(const struct sxl_element *element) {
  return sxl_is_straightened(element) ? sxl_number(element, ATTR_LENGTH_STRAIGHT)
                                      : sxl_body_length(element);
}
