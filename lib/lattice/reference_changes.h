/* The elements that give the reference another momentum within the line. */
#ifndef SXL_LATTICE_REFERENCE_CHANGES_H
#define SXL_LATTICE_REFERENCE_CHANGES_H

#include "lattice/elements.h"

/* Whether the reference can leave the element with another momentum than it began the line with. */
static inline bool sxl_changes_reference(const sxl_elements *line,
                                         const struct sxl_element *element) {
  switch (element->type->id) {
  case TYPE_ReferenceEnergyChange:
    return sxl_number(element, ATTR_P0C) != line->reference.p0c;
  case TYPE_ReferenceEnergyIncrease:
    return sxl_number(element, ATTR_DELTA_P0C) != 0.0;
  case TYPE_LineSegmentMap:
    return sxl_number(element, ATTR_ENERGY_REF_INCREMENT) != 0.0;
  default:
    return false;
  }
}

#endif
