/* Expands a whole passage, in five variables wherever that will do.
 *
 * A stretch without RF only adds to zeta. So its map is a series in the other five coordinates,
 * whose products cost a half to a quarter of those in six; and the momentum stays a function of one
 * variable, whose products cost almost nothing. */
#ifndef SXL_TAYLOR_MAPS_STRETCHES_H
#define SXL_TAYLOR_MAPS_STRETCHES_H

#include "taylor/maps/preparation.h"

/* Sets the six coordinates at the end of the passage, with pzeta for the last, and gives the
 * reference momentum there. The algebra has six coordinates, and a watch. */
int32_t sxl_expand_passage(const struct sxl_preparation *preparation,
                           const struct sxl_algebra *algebra, struct sxl_series *coordinates,
                           double *p0c);

#endif
