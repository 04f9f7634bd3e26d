/* Tables of named results of a line's normal form, and their derivatives by knobs. */
#ifndef SXL_TAYLOR_NORMAL_FORM_DRIVING_TERMS_H
#define SXL_TAYLOR_NORMAL_FORM_DRIVING_TERMS_H

#include "taylor/normal_form/ring_form.h"

/* Gives a real value under each name, and they all differ. That of a driving term that asks for no
 * part is its modulus. With `has_rows`, driving terms are columns, beside `name` and `s`. */
int32_t sxl_tabulate_results(const sxl_optics *optics, struct sxl_name_array names, bool has_rows,
                             sxl_table **table);

/* Gives jacobian[i * knobs.count + knob] of those values, for names.items[i] at rows[i]. The start
 * may also be SXL_NONE. */
int32_t sxl_differentiate_results(const sxl_optics *optics, struct sxl_name_array names,
                                  const int64_t *rows, struct sxl_name_array knobs,
                                  double *jacobian);

#endif
