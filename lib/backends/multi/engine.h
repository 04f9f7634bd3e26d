/* One job's state on several devices. The job's sets retain it while the devices hold their
 * particles, since a merge may have to redo launches after the job has gone. */
#ifndef SXL_BACKENDS_MULTI_ENGINE_H
#define SXL_BACKENDS_MULTI_ENGINE_H

#include "backends/multi/sublaunch.h"

struct sxl_multi_engine {
  struct sxl_object object;
  struct sxl_engine *host; /* It runs the passes. */
  struct sxl_workload workload;

  /* Two threads may each merge a set, so the mutex guards the rest. */
  pthread_mutex_t mutex;
  struct sxl_balancer balancer;
  struct sxl_sublaunch *sublaunches; /* One for each member. */
};

#endif
