/* Points a kernel at the host memory of a launch. */
#ifndef SXL_BACKENDS_CPU_BINDING_H
#define SXL_BACKENDS_CPU_BINDING_H

#include "backends/common/backend.h"
#include "kernels/state/storage.h"

static inline void *host_of(const struct sxl_launch *launch, int buffer) {
  return launch->buffers[buffer] != NULL ? launch->buffers[buffer]->host : NULL;
}

#define BIND_FIELD(NAME, name) .name = host_of(launch, FIELD_##NAME),
#define BIND_BUFFER(NAME, name, ...) .name = host_of(launch, BUFFER_##NAME),

static inline struct memory memory_of(const struct sxl_launch *launch) {
  struct memory memory = {.functions = launch->functions,
                          SXL_INTEGER_FIELD_LIST(BIND_FIELD) SXL_LAUNCH_BUFFERS(BIND_BUFFER)};
  for (int field = 0; field < SXL_REAL_FIELDS; ++field) {
    memory.reals[field] = host_of(launch, field);
  }
  return memory;
}

#endif
