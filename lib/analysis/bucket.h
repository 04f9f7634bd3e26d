/* The RF bucket about a ring's closed orbit, and the bunches that stand still in it. It is found by
 * tracking, so any cavities and harmonics count, and holds where the synchrotron tune is small. */
#ifndef SXL_ANALYSIS_BUCKET_H
#define SXL_ANALYSIS_BUCKET_H

#include "analysis/matrix.h"
#include "base/error.h"
#include "primaries.h"

/* As struct sxl_bucket, in metres. `left` is 0 if the force is linear without end. */
struct sxl_well {
  double left, right, separatrix;
  double ratios[BUCKET_NODES];
};

/* `orbit` is that at the start of the line. It changes `copy`, which must be the caller's own. */
int32_t sxl_find_well(sxl_elements *copy, struct sxl_vector orbit, struct sxl_well *well);

/* A measure of a bunch's size, such as its rms delta: the root of position * <zeta^2> + momentum *
 * <p^2>, where p is scaled to make small oscillations circles. */
struct sxl_bunch_measure {
  const char *name;
  double position, momentum;
};

/* Finds the bunch whose measure is `wanted`: `sigma` is the unit of its bucket, in metres. */
int32_t sxl_fit_bunch(const struct sxl_well *well, struct sxl_bunch_measure measure, double wanted,
                      double *sigma, struct sxl_bucket *bucket);

#endif
