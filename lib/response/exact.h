/* Exact derivatives of the optics, from one pass along the line for many parameters. */
#ifndef SXL_RESPONSE_EXACT_H
#define SXL_RESPONSE_EXACT_H

#include "response/terms.h"

/* Adds the terms' derivatives to jacobian[quantity * parameter_count + parameter]. The variations
 * give parameter p the knob monomial 1 + p, and are sorted by it. Both lists are changed. A
 * parameter that turns out to have no derivative is marked in `is_exact`. */
int32_t sxl_add_exact_derivatives(const struct sxl_solution *solution,
                                  const struct sxl_optics_request *request,
                                  struct sxl_response_terms *terms, int64_t parameter_count,
                                  struct sxl_variations *variations, bool *is_exact,
                                  double *jacobian);

#endif
