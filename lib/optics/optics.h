/* The library's own access to an sxl_optics. */
#ifndef SXL_OPTICS_OPTICS_H
#define SXL_OPTICS_OPTICS_H

#include "optics/solution.h"

int32_t sxl_optics_describe(const sxl_optics *optics, struct sxl_optics_order *order);

/* Whether its table has rows at given positions, in place of those of its solution. */
bool sxl_optics_has_positions(const sxl_optics *optics);

/* Gives a new reference to a solution's table, or to that table reversed. */
int32_t sxl_present_solution(const struct sxl_solution *solution, bool reverse, sxl_table **twiss);

/* Makes optics with the same settings for another line, to be released even after a failure. */
int32_t sxl_optics_for_line(const sxl_optics *optics, sxl_elements *line, sxl_optics **same);

#endif
