/* The amplitudes up to which a study's grid should reach. */
#ifndef SXL_STUDIES_RANGE_H
#define SXL_STUDIES_RANGE_H

#include "studies/kind.h"

/* Each is a round number, a little beyond the last particle that lasts a short run. */
struct sxl_range {
  double radius, x, y;
};

/* For planning, once the amplitudes have their unit. It scans a sector of the first variant. */
int32_t sxl_find_range(struct sxl_study_run *run, double first_angle, double last_angle,
                       struct sxl_range *range);

/* For planning. A grid with these largest amplitudes may end at the global limit, which must then
 * be tested behind every element. */
int32_t sxl_note_range(struct sxl_study_run *run, double x, double y);

/* To two digits, of a positive number. */
double sxl_round_up(double value);

#endif
