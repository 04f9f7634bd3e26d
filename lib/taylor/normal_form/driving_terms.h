/* Tables of named results of a line's normal form, and their derivatives by knobs. */
#ifndef SXL_TAYLOR_NORMAL_FORM_DRIVING_TERMS_H
#define SXL_TAYLOR_NORMAL_FORM_DRIVING_TERMS_H

#include "response/quantity.h"
#include "taylor/normal_form/names.h"

/* Gives a real value under each name, and they all differ. That of a driving term that asks for no
 * part is its modulus. With `has_rows`, driving terms are columns, beside `name` and `s`. */
int32_t sxl_tabulate_results(const sxl_optics *optics, struct sxl_name_array names, bool has_rows,
                             sxl_table **table);

/* Gives jacobian[quantity * knobs.count + knob], for quantities of such tables. */
int32_t sxl_differentiate_results(const sxl_optics *optics, int64_t count,
                                  const struct sxl_quantity *quantities,
                                  struct sxl_name_array knobs, double *jacobian);

#endif
