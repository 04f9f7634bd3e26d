/* The amplitudes up to which a study's grid should reach. */
#ifndef SXL_STUDIES_RANGE_H
#define SXL_STUDIES_RANGE_H

#include "studies/kind.h"

/* Each is a round number, a little beyond the last particle that lasts a short run. */
struct sxl_range {
  double radius, x, y;
  double least; /* The radius of the shortest ray, not rounded. */
};

/* For planning, once the amplitudes have their unit. It scans the first variant, on rays from
 * one angle to the other. */
int32_t sxl_find_range(struct sxl_study_run *run, double first_angle, double last_angle,
                       struct sxl_range *range);

/* To two digits, of a positive number. */
double sxl_round_up(double value);

#endif
