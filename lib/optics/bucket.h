/* The RF bucket of a ring, for optics that were not found in it. */
#ifndef SXL_OPTICS_BUCKET_H
#define SXL_OPTICS_BUCKET_H

#include "optics/closed_orbit.h"
#include "optics/compiled_line.h"
#include "optics/rf_potential.h"

struct sxl_ring_bucket {
  bool has_orbit, has_well;
  struct sxl_closed_orbit orbit;
  struct sxl_well well;
};

/* A line that does not radiate loses `loss`, as a fraction of its momentum, at its end. A ring
 * without a bucket is no failure. The line must not be locked. */
int32_t sxl_find_bucket(const sxl_elements *line, struct sxl_line_use use, double loss,
                        struct sxl_ring_bucket *bucket);

#endif
