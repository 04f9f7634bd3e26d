/* A beam's description, as the device takes it. */
#ifndef SXL_TRACKING_SLOTS_GENERATION_H
#define SXL_TRACKING_SLOTS_GENERATION_H

#include "backends/common/pass.h"
#include "kernels/auxiliary/primaries.h"

struct sxl_primaries {
  struct sxl_primaries_pass pass;
  double ratios[BUCKET_NODES];
  double q0;
};

/* Makes the next `count` primaries in a claimed set, and removes them from the description.
 * `vacancies` lists the slots from its entry `first_vacancy` on, and is not used if that is
 * SXL_NONE. `table` keeps the bucket's ratios on the device from call to call; for listed
 * primaries, the caller fills it. */
int32_t sxl_make_primaries(struct sxl_device *device, struct sxl_engine *engine,
                           struct sxl_primaries *primaries, int64_t count, sxl_particles *particles,
                           struct sxl_mirror *table, struct sxl_mirror *vacancies,
                           int64_t first_vacancy);

/* Makes all the primaries as a new set, and leaves it on the device. */
int32_t sxl_generate_primaries(struct sxl_device *device, struct sxl_primaries *primaries,
                               sxl_particles **particles);

#endif
