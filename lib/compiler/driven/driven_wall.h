/* The wall of a place whose magnet or apertures are driven. Its pieces and its window are the same
 * on every turn, so they are chosen for the whole range of the driven values. */
#ifndef SXL_COMPILER_DRIVEN_DRIVEN_WALL_H
#define SXL_COMPILER_DRIVEN_DRIVEN_WALL_H

#include "compiler/driven/driven.h"

/* Gives a place its wall, if it needs one. `wall` is from sxl_begin_wall(), and its elements must
 * have copies in the snapshot, and their channels among the place's. */
void sxl_plan_driven_wall(struct sxl_driven *driven, const struct sxl_drives *drives,
                          const struct sxl_interval *ranges, struct sxl_wall wall, bool is_fused);

#endif
