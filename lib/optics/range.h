/* The places that a request covers. */
#ifndef SXL_OPTICS_RANGE_H
#define SXL_OPTICS_RANGE_H

#include "optics/passage.h"
#include "optics/request.h"

/* Narrows a passage of one turn to the request's range, or lengthens it to its turns. */
int32_t sxl_choose_range(struct sxl_passage *passage, const struct sxl_optics_request *request);

/* The row at which an open line has its initial values. */
int32_t sxl_find_initial_row(const struct sxl_passage *passage,
                             const struct sxl_optics_request *request, int64_t *row);

#endif
