#include "derivatives/varied.h"

#include "kernels/interface/fields.h"
#include "lattice/addresses.h"
#include "lattice/parents.h"

#include <math.h>

/* The step that keeps a strength of 0 must be the element's own, to within what its choice of kicks
 * allows. This is relative to the sizes of the coordinates. */
#define GREATEST_JUMP 1e-7

double sxl_varied_value(struct sxl_varied varied) {
  return sxl_address_get(
      (struct sxl_address){(struct sxl_element *)varied.element, varied.id, varied.entry});
}

bool sxl_place_follows(const sxl_elements *line, int64_t place, const struct sxl_element *element) {
  const struct sxl_element *own = sxl_resolve(line->places[place]);
  return own == element || ((own->type->traits & SLICE) && sxl_parent(own) == element);
}

/* Gives NULL if nothing stands in the way. */
static const char *obstacle_for(struct sxl_varied varied) {
  const enum sxl_attribute_id id = varied.id;
  const struct sxl_attribute *attribute = &sxl_attributes[id];
  const struct sxl_type *type = varied.element->type;
  if (attribute->kind != KIND_REAL && attribute->kind != KIND_ARRAY) {
    return "is not a real number";
  }
  if (id == ATTR_LENGTH || id == ATTR_LENGTH_STRAIGHT || id == ATTR_SPLINE_LENGTH ||
      id == ATTR_WEIGHT) {
    return "is a length";
  }
  if (type->id == TYPE_RBend && (id == ATTR_ANGLE || id == ATTR_RBEND_ANGLE_DIFF)) {
    return "changes the length";
  }
  if (id == ATTR_P0C || id == ATTR_DELTA_P0C || id == ATTR_ENERGY_REF_INCREMENT) {
    return "changes the reference momentum";
  }
  if (id == ATTR_Q_PARAMETER && fabs(sxl_varied_value(varied) - 1.0) < 0x1p-6) {
    return "is too near 1, where the map divides by their difference";
  }
  if (type->id == TYPE_ATElement && isnan(sxl_varied_value(varied))) {
    return "has no value";
  }
  if (id == ATTR_PARAMETERS) {
    return "belongs to a user's code";
  }
  if (type->id == TYPE_Drive) {
    return "acts through other elements";
  }
  const bool is_table = (type->traits & SHARED) || attribute->longest > SXL_LONGEST_ADDRESSED_ARRAY;
  return is_table ? "belongs to a table" : NULL;
}

bool sxl_has_derivative(const sxl_elements *line, struct sxl_varied varied) {
  (void)line;
  return obstacle_for(varied) == NULL;
}

int32_t sxl_refuse_derivative(struct sxl_varied varied, const char *reason) {
  const struct sxl_address address = {(struct sxl_element *)varied.element, varied.id,
                                      varied.entry};
  return sxl_element_prefix_error(varied.element,
                                  SXL_FAIL(SXL_ERROR_UNSUPPORTED,
                                           "there is no exact derivative by %s, which %s",
                                           sxl_address_member(address).text, reason));
}

int32_t sxl_check_derivative(struct sxl_varied varied) {
  const char *obstacle = obstacle_for(varied);
  return obstacle == NULL ? SXL_OK : sxl_refuse_derivative(varied, obstacle);
}

int32_t sxl_check_jump(struct sxl_varied varied, const double *found, const double *tracked) {
  double size = 1e-6;
  double jump = 0.0;
  for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    size = fmax(size, fabs(tracked[field]));
    jump = fmax(jump, fabs(found[field] - tracked[field]));
  }
  return jump <= GREATEST_JUMP * size
             ? SXL_OK
             : sxl_refuse_derivative(varied, "makes the map jump at its present value");
}
