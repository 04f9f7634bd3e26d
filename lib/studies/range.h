/* The amplitudes up to which a study's grid should reach. */
#ifndef SXL_STUDIES_RANGE_H
#define SXL_STUDIES_RANGE_H

#include "studies/kind.h"

/* Each amplitude is a round number, a little beyond the last particle that lasts a short run. */
struct sxl_range {
  double radius, x, y;
  double least; /* The least radius of any direction, not rounded. */
};

/* For planning, once the amplitudes have their unit. Scans the first variant, in directions from
 * one angle to the other. */
int32_t sxl_find_range(struct sxl_study_run *run, double first_angle, double last_angle,
                       struct sxl_range *range);

/* Rounds a positive number up to two significant digits. */
double sxl_round_up(double value);

#endif
