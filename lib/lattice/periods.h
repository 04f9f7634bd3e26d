/* The repetitions of a line. */
#ifndef SXL_LATTICE_PERIODS_H
#define SXL_LATTICE_PERIODS_H

#include "lattice/elements.h"

/* The most equal parts that the line consists of, whatever the names in them. Markers and monitors
 * do not count. */
int32_t sxl_count_periods(const sxl_elements *line, int64_t *periods);

#endif
