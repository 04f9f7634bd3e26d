/* Derivatives of the optics by differences, for what has no exact one. */
#ifndef SXL_RESPONSE_DIFFERENCES_H
#define SXL_RESPONSE_DIFFERENCES_H

#include "response/quantity.h"

/* Gives the derivative of each quantity by one node of the knobs. The line is that of the optics,
 * and the caller's own copy, which is changed and put back. `twiss` holds its optics. */
int32_t sxl_difference_optics(const sxl_optics *optics, sxl_elements *line, const sxl_table *twiss,
                              int32_t node, int64_t count, const struct sxl_quantity *quantities,
                              double *slopes);

#endif
