/* What the rest of the analysis may ask of an sxl_optics. */
#ifndef SXL_ANALYSIS_OPTICS_H
#define SXL_ANALYSIS_OPTICS_H

#include "elements/elements.h"

/* A copy of the line as the optics see it, which is to be released even after a failure, and the
 * line's own reference. */
int32_t sxl_optics_copy_line(const sxl_optics *optics, sxl_elements **copy,
                             struct sxl_reference *reference);

#endif
