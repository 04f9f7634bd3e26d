/* How the optics at each row change with momentum, and the chromaticity of the second order. */
#ifndef SXL_OPTICS_CHROMATIC_FUNCTIONS_H
#define SXL_OPTICS_CHROMATIC_FUNCTIONS_H

#include "optics/work.h"

/* `first` is the orbit and the normalising matrix at the first row, as series in delta. A ring
 * needs no second term of that matrix. */
int32_t sxl_add_chromatic_functions(const struct sxl_optics_work *work,
                                    const struct sxl_expansion *first);

#endif
