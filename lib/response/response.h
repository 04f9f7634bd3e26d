/* The derivatives of values of the optics by knobs and attributes. */
#ifndef SXL_RESPONSE_RESPONSE_H
#define SXL_RESPONSE_RESPONSE_H

#include "response/quantity.h"

/* Gives jacobian[quantity * parameter_count + parameter] at the line's present values, whose optics
 * `twiss` holds. The line must not be locked, and is not changed.
 *
 * The derivatives are exact, but for those by an attribute that has none, such as a length, and
 * those of values that response/formulas.c lacks. These are differences of the whole optics. */
int32_t sxl_differentiate_optics(const sxl_optics *optics, const sxl_table *twiss,
                                 int64_t parameter_count, const char *const *parameters,
                                 int64_t count, const struct sxl_quantity *quantities,
                                 double *jacobian);

#endif
