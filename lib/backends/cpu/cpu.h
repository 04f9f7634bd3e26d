/* The CPU back end. */
#ifndef SXL_BACKENDS_CPU_CPU_H
#define SXL_BACKENDS_CPU_CPU_H

#include "backends/cpu/kernel.h"

/* Appends a device for each instruction set of this build, the fastest first. */
int32_t sxl_cpu_list(struct sxl_device_list *list);

/* The most threads that the device may use. */
int64_t sxl_cpu_threads(const struct sxl_device *device);

/* How many threads are worth starting for this much work, within the device's option. */
int64_t sxl_cpu_threads_for(const struct sxl_device *device, double instructions);

/* The vectors and the threads for work that stays on the host. A CPU device gives its own, and any
 * other device the host's best. */
struct sxl_host_share {
  int lanes;
  int64_t threads;
};

struct sxl_host_share sxl_host_share_for(const struct sxl_device *device, double instructions);

extern const struct sxl_backend sxl_cpu_backend;

struct sxl_instruction_set {
  const char *id, *name;
  bool (*is_supported)(void);
  /* `shortest` serves groups that fit in its lanes, since shorter vectors divide in less time. */
  const struct sxl_cpu_kernel *shortest, *narrow, *wide;
  const struct sxl_cpu_passes *passes;
};

/* Indexed by a device's number. */
extern const struct sxl_instruction_set sxl_instruction_sets[];

#endif
