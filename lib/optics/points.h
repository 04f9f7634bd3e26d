/* The optics at points inside elements, for integrals along the line. */
#ifndef SXL_OPTICS_POINTS_H
#define SXL_OPTICS_POINTS_H

#include "optics/parts.h"

/* The orbit and the optics at one point, with no third mode. */
struct sxl_point {
  struct sxl_vector orbit;
  struct sxl_matrix normalizer;
};

struct sxl_point sxl_point_at(const struct sxl_rows *rows, int64_t row);

/* The point at the end of a part. It is NaN if the element has no inside. */
int32_t sxl_point_behind_part(const struct sxl_parts *parts, int64_t index,
                              struct sxl_point *point);

void sxl_drift_point(struct sxl_point *point, double length);

#endif
