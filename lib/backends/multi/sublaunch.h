/* One device's part of a launch: its share of the particles, and its own copies of the rest. */
#ifndef SXL_BACKENDS_MULTI_SUBLAUNCH_H
#define SXL_BACKENDS_MULTI_SUBLAUNCH_H

#include "backends/multi/balancer.h"
#include "backends/multi/share.h"

/* A zeroed one is empty. */
struct sxl_sublaunch {
  struct sxl_mirror buffers[LAUNCH_BUFFERS]; /* The fields and the index list are the share's. */
  /* The originals' stamps, for the buffers that are plain copies. */
  uint64_t stamps[LAUNCH_BUFFERS];
  struct sxl_launch launch;
  struct sxl_share *share;
};

/* Gives a device all that it needs to track a share's listed particles, of a launch whose teams are
 * single particles. No particle changes. */
int32_t sxl_sublaunch_stage(struct sxl_sublaunch *sublaunch, const struct sxl_launch *whole,
                            struct sxl_workload workload, struct sxl_share *share,
                            const struct sxl_balancer_member *member);

/* The particles stay on the device, and all else that the kernel writes is brought to the host. */
int32_t sxl_sublaunch_run(struct sxl_sublaunch *sublaunch,
                          const struct sxl_balancer_member *member);

/* Appends its losses and secondaries to those of the whole launch. Only one may do so at a time. */
void sxl_sublaunch_append(const struct sxl_sublaunch *sublaunch, const struct sxl_launch *whole);

void sxl_sublaunch_free(struct sxl_sublaunch *sublaunch);

#endif
