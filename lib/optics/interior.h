/* The optics inside elements whose focusing is uniform. */
#ifndef SXL_OPTICS_INTERIOR_H
#define SXL_OPTICS_INTERIOR_H

#include "optics/rows.h"

/* Adds the columns that end in _inside, and the values that end in _max. */
void sxl_add_interior(struct sxl_table_builder *table, struct sxl_rows *rows);

#endif
