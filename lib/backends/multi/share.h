/* One device's part of a launch. The device works on a copy of its particles. The originals stay as
 * they were until every device has finished, so that a share can be redone after a failure. */
#ifndef SXL_BACKENDS_MULTI_SHARE_H
#define SXL_BACKENDS_MULTI_SHARE_H

#include "backends/common/backend.h"

/* A zeroed share is empty. */
struct sxl_share {
  struct sxl_mirror buffers[LAUNCH_BUFFERS];
  /* The originals' stamps, for the buffers that are plain copies. */
  uint64_t stamps[LAUNCH_BUFFERS];
  struct sxl_launch launch;
  int32_t *indices; /* Each particle's index in the whole set. */
  int64_t count, capacity;
};

/* Takes the particles [begin, end) of a launch whose teams are single particles, and tracks them.
 */
int32_t sxl_share_track(struct sxl_share *share, const struct sxl_launch *whole, int64_t begin,
                        int64_t end, struct sxl_device *device, struct sxl_engine *engine,
                        struct sxl_workload workload);

/* Copies the share's particles and samples back into the whole launch. */
void sxl_share_copy_back(const struct sxl_share *share, const struct sxl_launch *whole);

/* Appends the share's losses and secondaries to those of the whole launch. Only one share may do so
 * at a time. */
void sxl_share_append(const struct sxl_share *share, const struct sxl_launch *whole);

void sxl_share_free(struct sxl_share *share);

#endif
