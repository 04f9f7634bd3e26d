/* Carries a normal form along its ring. */
#ifndef SXL_TAYLOR_NORMAL_FORM_ALONG_RING_H
#define SXL_TAYLOR_NORMAL_FORM_ALONG_RING_H

#include "taylor/normal_form/ring_form.h"

/* `result` counts the ring's results, and `value` is a coefficient. */
typedef void sxl_result_visitor(void *context, int64_t row, int64_t result,
                                const struct sxl_complex *value);

/* Visits every result at row 0, and the driving terms at the other rows that are wanted: at all of
 * them if `is_wanted` is NULL. */
int32_t sxl_visit_results(const struct sxl_ring_form *ring, const bool *is_wanted,
                          sxl_result_visitor *visit, void *context);

#endif
