/* Orbits that close only after several turns. */
#ifndef SXL_OPTICS_ISLANDS_H
#define SXL_OPTICS_ISLANDS_H

#include "optics/closed_orbit.h"

/* Makes a line that is the caller's own, and is held still, as long as `turns` of itself. */
int32_t sxl_repeat_line(sxl_elements *line, int64_t turns);

/* Fails if `guess` lies in an island, from where the search has gone to another orbit. */
int32_t sxl_check_for_island(struct sxl_probes *probes, struct sxl_vector guess,
                             const struct sxl_closed_orbit *orbit);

#endif
