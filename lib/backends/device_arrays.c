/* Makes a user's array on a CUDA device a field of a particle set. */
#include "backends/common/controller.h"
#include "backends/cuda/device.h"
#include "particles/particles.h"

#include <stdio.h>

/* What the driver knows of an address. All is zero for one that it has not given out. */
struct allocation {
  cu_context context; /* NULL for memory from a pool, which belongs to no context. */
  unsigned type;
  int device;
  uintptr_t start;
  size_t bytes;
};

static int32_t find_allocation(void *address, struct allocation *found) {
  int version = 0;
  int devices = 0;
  SXL_TRY(sxl_cu_check_process());
  SXL_TRY(sxl_cu_start(&version, &devices));
  SXL_CHECK(devices > 0, SXL_ERROR_NOT_FOUND,
            "an array on a device needs a driver for CUDA 12 or later that sees a GPU");
  int attributes[] = {CU_POINTER_CONTEXT, CU_POINTER_MEMORY_TYPE, CU_POINTER_DEVICE,
                      CU_POINTER_RANGE_START, CU_POINTER_RANGE_BYTES};
  void *values[] = {&found->context, &found->type, &found->device, &found->start, &found->bytes};
  return CU_CALL(cuPointerGetAttributes, sizeof values / sizeof *values, attributes, values,
                 address);
}

static int32_t wrap_on(struct sxl_device *device, const struct allocation *allocation,
                       sxl_particles *particles, enum sxl_field field, void *address) {
  SXL_CHECK(allocation->context == NULL ||
                allocation->context == ((const struct sxl_cu_device *)device)->context,
            SXL_ERROR_ARGUMENT, "the array for '%s' is not in the primary context of %s",
            sxl_fields[field].name, device->info.id);
  return sxl_particles_wrap_in(particles, field, address, device->space);
}

SXL_EXPORT int32_t sxl_particles_wrap_device(sxl_particles *particles, const char *field,
                                             void *address) {
  SXL_CHECK_HANDLE(particles, sxl_particles_class);
  SXL_CHECK_POINTER(field);
  SXL_CHECK_POINTER(address);
  enum sxl_field found = SXL_FIELDS;
  SXL_TRY(sxl_field_find(field, &found));
  struct allocation allocation = {0};
  SXL_TRY(find_allocation(address, &allocation));
  SXL_CHECK(allocation.type == CU_MEMORY_OF_DEVICE, SXL_ERROR_ARGUMENT,
            "the array for '%s' is not in the memory of a CUDA device", field);
  const size_t room = (allocation.start + allocation.bytes - (uintptr_t)address) / sizeof(double);
  SXL_CHECK(room >= (size_t)particles->count, SXL_ERROR_ARGUMENT,
            "the array for '%s' has room for %zu values, but the set has %" PRId64 " particles",
            field, room, particles->count);

  /* The field keeps the device open, until a job's controller takes it over. */
  char name[32];
  (void)snprintf(name, sizeof name, "cuda:%d", allocation.device);
  sxl_controller *controller = NULL;
  SXL_TRY(sxl_controller_create(name, &controller));
  const int32_t status = wrap_on(controller->devices[0], &allocation, particles, found, address);
  sxl_controller_release(controller);
  return status;
}
