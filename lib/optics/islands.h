/* Orbits that close only after several turns. */
#ifndef SXL_OPTICS_ISLANDS_H
#define SXL_OPTICS_ISLANDS_H

#include "optics/closed_orbit.h"

/* Fails if `guess` lies in an island, although the search from it has ended on another orbit. */
int32_t sxl_check_for_island(struct sxl_passage *passage, struct sxl_vector guess,
                             const struct sxl_closed_orbit *orbit);

#endif
