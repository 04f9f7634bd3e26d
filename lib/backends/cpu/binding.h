/* Points a kernel at the host memory of a launch. */
#ifndef SXL_BACKENDS_CPU_BINDING_H
#define SXL_BACKENDS_CPU_BINDING_H

#include "backends/common/backend.h"
#include "kernels/state/storage.h"

static inline void *host_of(const struct sxl_launch *launch, int buffer) {
  return launch->buffers[buffer] != NULL ? launch->buffers[buffer]->host : NULL;
}

static inline struct memory memory_of(const struct sxl_launch *launch) {
  struct memory memory = {.particle_id = host_of(launch, FIELD_PARTICLE_ID),
                          .state = host_of(launch, FIELD_STATE),
                          .at_turn = host_of(launch, FIELD_AT_TURN),
                          .at_element = host_of(launch, FIELD_AT_ELEMENT),
                          .lineage = host_of(launch, FIELD_LINEAGE),
                          .variant = host_of(launch, FIELD_VARIANT),
                          .order = host_of(launch, BUFFER_ORDER),
                          .groups = host_of(launch, BUFFER_GROUPS),
                          .stream = host_of(launch, BUFFER_STREAM),
                          .steps = host_of(launch, BUFFER_STEPS),
                          .samplers = host_of(launch, BUFFER_SAMPLERS),
                          .records = host_of(launch, BUFFER_RECORDS),
                          .trace = host_of(launch, BUFFER_TRACE),
                          .losses = host_of(launch, BUFFER_LOSSES),
                          .counts = host_of(launch, BUFFER_COUNTS),
                          .queue = host_of(launch, BUFFER_QUEUE),
                          .finished = host_of(launch, BUFFER_FINISHED),
                          .tables = host_of(launch, BUFFER_TABLES),
                          .turn_values = host_of(launch, BUFFER_TURN_VALUES),
                          .functions = launch->functions};
  for (int field = 0; field < SXL_REAL_FIELDS; ++field) {
    memory.reals[field] = host_of(launch, field);
  }
  return memory;
}

#endif
