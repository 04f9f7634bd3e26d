/* Optics and studies pass some elements by. */
#ifndef SXL_ANALYSIS_TRANSPARENCY_H
#define SXL_ANALYSIS_TRANSPARENCY_H

#include "elements/elements.h"

/* Makes markers of the elements of a private line that have any of the `traits`. */
int32_t sxl_make_transparent(sxl_elements *line, int traits);

#endif
