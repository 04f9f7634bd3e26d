/* Replaces the magnets of a ring by maps, for a study of its collective elements. The lines are the
 * study's own. */
#ifndef SXL_STUDIES_REDUCTION_H
#define SXL_STUDIES_REDUCTION_H

#include "lattice/elements.h"

/* Whether the line has so many elements that its one-turn map would save time. */
bool sxl_is_whole_ring(const sxl_elements *line);

/* Leaves a one-turn map, and the collective elements at their own optics and betatron phases.
 * `detuning` receives the map's det_xx, det_xy and det_yy. They are NaN, and the map has none, if
 * the ring has no normal form. */
int32_t sxl_reduce_ring(sxl_elements *line, double *detuning);

/* Appends a LineSegmentMap of no length, which takes the betatron motion from one row of the optics
 * to another. */
int32_t sxl_append_betatron_map(sxl_elements *line, const char *name, const sxl_table *twiss,
                                int64_t from, int64_t to);

#endif
