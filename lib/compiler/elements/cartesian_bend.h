/* What the fit of a CartesianBend finds. */
#ifndef SXL_COMPILER_ELEMENTS_CARTESIAN_BEND_H
#define SXL_COMPILER_ELEMENTS_CARTESIAN_BEND_H

#include "lattice/element.h"

/* Gives the distances from the body's axis at which the orbit enters and leaves, by side. */
int32_t sxl_fitted_offsets(const struct sxl_element *element, double offsets[2]);

#endif
