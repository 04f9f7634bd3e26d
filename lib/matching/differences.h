/* Derivatives of the optics by knobs and attributes. */
#ifndef SXL_MATCHING_DIFFERENCES_H
#define SXL_MATCHING_DIFFERENCES_H

#include "base/error.h"

/* A column and a row of the optics' table; the row is SXL_NONE for a single value. */
struct sxl_quantity {
  const char *name;
  int64_t row;
};

/* Fills jacobian[quantity * parameter_count + parameter], at the line's present values, whose
 * optics `twiss` holds. */
int32_t sxl_differentiate_optics(const sxl_optics *optics, const sxl_table *twiss,
                                 int64_t parameter_count, const char *const *parameters,
                                 int64_t count, const struct sxl_quantity *quantities,
                                 double *jacobian);

#endif
