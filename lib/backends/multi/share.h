/* One device's part of a launch. It works on a copy of its particles, and what it was copied from
 * stays as it was until every device has finished: that is the last good state. */
#ifndef SXL_BACKENDS_MULTI_SHARE_H
#define SXL_BACKENDS_MULTI_SHARE_H

#include "backends/common/backend.h"

/* Zeroed, it is empty. */
struct sxl_share {
  struct sxl_mirror buffers[LAUNCH_BUFFERS];
  uint64_t stamps[LAUNCH_BUFFERS]; /* Of the originals, for the buffers that are plain copies. */
  struct sxl_launch launch;
  int32_t *indices; /* Of each particle in the whole set. */
  int64_t count, capacity;
};

/* Takes the particles [begin, end) of a launch whose teams are single particles, and tracks them.
 */
int32_t sxl_share_track(struct sxl_share *share, const struct sxl_launch *whole, int64_t begin,
                        int64_t end, struct sxl_device *device, struct sxl_engine *engine,
                        struct sxl_workload workload);

/* Puts its particles and samples into the whole. */
void sxl_share_give_back(const struct sxl_share *share, const struct sxl_launch *whole);

/* Appends its losses and births to those of the whole. Only one share may do so at a time. */
void sxl_share_append(const struct sxl_share *share, const struct sxl_launch *whole);

void sxl_share_free(struct sxl_share *share);

#endif
