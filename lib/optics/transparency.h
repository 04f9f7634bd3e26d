/* Removes the effect of elements that optics and studies ignore. */
#ifndef SXL_OPTICS_TRANSPARENCY_H
#define SXL_OPTICS_TRANSPARENCY_H

#include "lattice/elements.h"

/* Makes markers of the elements of a private line that have any of the `traits`. */
int32_t sxl_make_transparent(sxl_elements *line, int traits);
int32_t sxl_make_element_transparent(struct sxl_element *element, int traits);

#endif
