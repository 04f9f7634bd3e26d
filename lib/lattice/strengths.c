#include "lattice/strengths.h"

#include "lattice/at_aliases.h"
#include "lattice/at_attributes.h"
#include "lattice/elements.h"
#include "lattice/geometry.h"
#include "lattice/parents.h"

const char *const sxl_strength_names[STRENGTHS] = {"angle", "k1l", "k2l",    "k3l",
                                                   "k1sl",  "ksi", "voltage"};

static double multipole_of(const struct sxl_element *whole, enum sxl_strength strength) {
  static const struct term {
    int order;
    enum sxl_attribute_id named, listed, at_named, at_listed;
  } terms[] = {[STRENGTH_K1L] = {1, ATTR_K1, ATTR_KNL, ATTR_AT_K1, ATTR_AT_KNL},
               [STRENGTH_K2L] = {2, ATTR_K2, ATTR_KNL, ATTR_AT_K2, ATTR_AT_KNL},
               [STRENGTH_K3L] = {3, ATTR_K3, ATTR_KNL, ATTR_AT_K3, ATTR_AT_KNL},
               [STRENGTH_K1SL] = {1, ATTR_K1S, ATTR_KSL, ATTR_AT_K1S, ATTR_AT_KSL}};
  const struct term *term = &terms[strength];
  if (whole->type->id == TYPE_ATElement) {
    double values[SXL_MAX_TERMS];
    return sxl_at_alias_number(whole, term->at_named) * sxl_body_length(whole) +
           sxl_entry(sxl_at_alias_array(whole, term->at_listed, values), term->order);
  }
  /* An edge only repeats the strengths of its magnet. */
  return whole->type->id == TYPE_MagnetEdge
             ? 0.0
             : sxl_number(whole, term->named) * sxl_body_length(whole) +
                   sxl_entry(sxl_array(whole, term->listed), term->order);
}

static double strength_of(const struct sxl_element *whole, enum sxl_strength strength) {
  const bool is_at = whole->type->id == TYPE_ATElement;
  switch (strength) {
  case STRENGTH_ANGLE:
    return is_at ? sxl_at_alias_number(whole, ATTR_AT_BEND_ANGLE) : sxl_bending_angle(whole);
  case STRENGTH_KSI:
    return sxl_number(whole, ATTR_KSI) +
           sxl_body_length(whole) *
               (is_at ? sxl_at_alias_number(whole, ATTR_AT_KS) : sxl_solenoid_strength(whole));
  case STRENGTH_VOLTAGE:
    return sxl_number(whole, ATTR_VOLTAGE) + sxl_number(whole, ATTR_AT_VOLTAGE);
  default:
    return multipole_of(whole, strength);
  }
}

double sxl_integrated_strength(const struct sxl_element *element, enum sxl_strength strength) {
  element = sxl_resolve(element);
  const int traits = element->type->traits;
  if (element->value_count == 0 || element->type->id == TYPE_Drift || (traits & UNMOVED)) {
    return 0.0;
  }
  const bool is_edge =
      sxl_is_edge_slice(element, SIDE_ENTRY) || sxl_is_edge_slice(element, SIDE_EXIT);
  const double share = is_edge ? 0.0 : traits & SLICE ? sxl_number(element, ATTR_WEIGHT) : 1.0;
  return share * strength_of(sxl_whole(element), strength) + 0.0;
}

void sxl_add_strength_columns(struct sxl_table_builder *table, const sxl_elements *line) {
  for (int strength = 0; strength < STRENGTHS; ++strength) {
    double *values =
        sxl_table_add_reals(table, sxl_strength_names[strength], SXL_SHAPE(line->count + 1));
    for (int64_t place = 0; values != NULL && place < line->count; ++place) {
      values[place] = sxl_integrated_strength(line->places[place], strength);
    }
  }
}
