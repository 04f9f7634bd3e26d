/* The extent of an element along the reference orbit. */
#ifndef SXL_ELEMENTS_GEOMETRY_H
#define SXL_ELEMENTS_GEOMETRY_H

#include "elements/element.h"

double sxl_element_length(const struct sxl_element *element);

#endif
