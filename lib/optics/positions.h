/* The optics at given positions along the line. */
#ifndef SXL_OPTICS_POSITIONS_H
#define SXL_OPTICS_POSITIONS_H

#include "optics/solution.h"

/* Makes a table with a row for each position, and with the solution's single values. */
int32_t sxl_optics_at_positions(const struct sxl_solution *solution, struct sxl_array positions,
                                sxl_table **twiss);

#endif
