#include "lattice/geometry.h"

#include "kernels/math/maths.h"
#include "lattice/at_attributes.h"
#include "lattice/elements.h"
#include "lattice/parents.h"

double sxl_body_length(const struct sxl_element *element) {
  if (element->type->id != TYPE_RBend) {
    return sxl_number(element,
                      element->type->id == TYPE_SplineBoris ? ATTR_SPLINE_LENGTH : ATTR_LENGTH);
  }
  const double half = 0.5 * sxl_number(element, ATTR_ANGLE);
  const double chord_over_arc = half != 0.0 ? sxl_phasor(half).sin / half : 1.0;
  const double skewness = sxl_phasor(0.5 * sxl_number(element, ATTR_RBEND_ANGLE_DIFF)).cos;
  return sxl_number(element, ATTR_LENGTH_STRAIGHT) / (chord_over_arc * skewness);
}

double sxl_element_length(const struct sxl_element *element) {
  element = sxl_resolve(element);
  if (!(element->type->traits & THICK) && sxl_number(element, ATTR_ISTHICK) == 0.0) {
    return 0.0;
  }
  if (!(element->type->traits & SLICE)) {
    return sxl_body_length(element);
  }
  const struct sxl_element *parent = sxl_parent(element);
  return parent != NULL ? sxl_number(element, ATTR_WEIGHT) * sxl_body_length(parent) : 0.0;
}

double sxl_curvature(const struct sxl_element *element) {
  const double angle = sxl_number(element, ATTR_ANGLE);
  const double length = angle != 0.0 ? sxl_body_length(element) : 0.0;
  return length != 0.0 ? angle / length : 0.0;
}

double sxl_dipole_strength(const struct sxl_element *element) {
  const bool follows_angle =
      sxl_number(element, ATTR_K0_FROM_H) != 0.0 || element->type->id == TYPE_CartesianBend;
  return follows_angle ? sxl_curvature(element) : sxl_number(element, ATTR_K0);
}

double sxl_solenoid_strength(const struct sxl_element *element) {
  const struct sxl_array profile = sxl_array(element, ATTR_KS_PROFILE);
  return profile.count > 0 ? 0.5 * (sxl_entry(profile, 0) + sxl_entry(profile, 1))
                           : sxl_number(element, ATTR_KS);
}

double sxl_bending_angle(const struct sxl_element *element) {
  double share = 1.0;
  if (element->type->traits & SLICE) {
    /* The drifts between the kicks of a magnet have weights too. */
    share = element->type->traits & UNMOVED ? 0.0 : sxl_number(element, ATTR_WEIGHT);
    element = sxl_parent(element);
  }
  return element == NULL
             ? 0.0
             : share * (sxl_number(element, ATTR_ANGLE) + sxl_number(element, ATTR_HXL) +
                        sxl_number(element, ATTR_AT_ANGLE));
}

static bool ends_as_begun(const struct sxl_element *first, const struct sxl_element *last,
                          enum sxl_attribute_id id) {
  const struct sxl_array exit = sxl_array(last, id);
  return sxl_entry(sxl_array(first, id), 0) == sxl_entry(exit, exit.count > 1);
}

bool sxl_is_ring(const sxl_elements *elements) {
  double angle = 0.0;
  const struct sxl_element *first_map = NULL;
  const struct sxl_element *last_map = NULL;
  bool has_tunes = false;
  for (int64_t place = 0; place < elements->count; ++place) {
    const struct sxl_element *element = sxl_resolve(elements->places[place]);
    last_map = element->type->id == TYPE_LineSegmentMap ? element : last_map;
    first_map = first_map != NULL ? first_map : last_map;
    angle += sxl_bending_angle(element);
    has_tunes |= sxl_at_reads(element, ATTR_AT_DETUNING);
  }
  return has_tunes || fabs(angle) >= 0.98 * TWO_PI ||
         (first_map != NULL && ends_as_begun(first_map, last_map, ATTR_BETX) &&
          ends_as_begun(first_map, last_map, ATTR_BETY));
}

double sxl_line_length(const sxl_elements *elements) {
  double length = 0.0;
  for (int64_t place = 0; place < elements->count; ++place) {
    length += sxl_element_length(elements->places[place]);
  }
  return length;
}
