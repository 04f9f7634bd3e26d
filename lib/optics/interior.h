/* The optics inside elements whose focusing is uniform. */
#ifndef SXL_OPTICS_INTERIOR_H
#define SXL_OPTICS_INTERIOR_H

#include "base/table.h"
#include "lattice/elements.h"

/* The k of x'' = -k x, or the same in y, in an element's body on its axis, in 1/m^2. */
double sxl_focusing_of(const struct sxl_element *element, int plane);

/* Adds the columns that end in _inside, and the values that end in _max, to a table of optics. */
int32_t sxl_add_interior(struct sxl_table_builder *table, const sxl_elements *line);

/* The longitudinal field in an element, over the rigidity. */
double sxl_solenoid_of(const struct sxl_element *element);

#endif
