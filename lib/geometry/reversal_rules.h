/* What becomes of one element when its line is reversed. */
#ifndef SXL_GEOMETRY_REVERSAL_RULES_H
#define SXL_GEOMETRY_REVERSAL_RULES_H

#include "geometry/derived_line.h"

bool sxl_is_reversible(const struct sxl_element *element, bool retrace);

/* Changes all but what depends on the rest of the line: phases, and the reference's momentum. */
int32_t sxl_reverse_element(struct sxl_derived_line *derived, struct sxl_element *element,
                            bool retrace);

#endif
