/* The optics of a line from initial values. */
#ifndef SXL_OPTICS_OPEN_LINE_H
#define SXL_OPTICS_OPEN_LINE_H

#include "optics/work.h"

/* Fills the rows, and adds the line's values. */
int32_t sxl_add_open_line(const struct sxl_optics_work *work, int64_t *initial_row);

/* The orbit and the normalising matrix as series in delta, at the row of the initial values, where
 * d pzeta / d delta is `rate`. */
struct sxl_expansion sxl_initial_series(const struct sxl_optics_request *request, double rate);

#endif
