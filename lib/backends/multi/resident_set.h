/* Keeps a set's particles on several devices. To the set's fields, the devices are one space. The
 * shares are merged into the fields' host arrays when any of those is fetched. */
#ifndef SXL_BACKENDS_MULTI_RESIDENT_SET_H
#define SXL_BACKENDS_MULTI_RESIDENT_SET_H

#include "backends/multi/engine.h"

/* Runs a launch whose teams are single particles. A failure changes nothing. */
int32_t sxl_track_resident_set(struct sxl_multi_engine *engine, const struct sxl_launch *launch);

#endif
