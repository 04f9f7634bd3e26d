#include "elements/geometry.h"

double sxl_element_length(const struct sxl_element *element) {
  return element->type->traits & THICK ? sxl_number(element, ATTR_LENGTH) : 0.0;
}
