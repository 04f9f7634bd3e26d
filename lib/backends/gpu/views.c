/* Lends users the memory that holds a particle's field on a GPU. */
#include "backends/common/controller.h"
#include "backends/gpu/gpu.h"
#include "particles/particles.h"

SXL_EXPORT int32_t sxl_particles_view_device(sxl_particles *particles,
                                             const sxl_controller *controller, const char *field,
                                             int32_t access, void **memory, int64_t *offset) {
  SXL_CHECK_HANDLE(particles, sxl_particles_class);
  SXL_CHECK_HANDLE(controller, sxl_controller_class);
  SXL_CHECK_POINTER(field);
  SXL_CHECK_POINTER(memory);
  SXL_CHECK_POINTER(offset);
  SXL_CHECK(access == SXL_DEVICE_READ || access == SXL_DEVICE_WRITE, SXL_ERROR_ARGUMENT,
            "access is %d, but must be SXL_DEVICE_READ or SXL_DEVICE_WRITE", access);
  struct sxl_device *device = controller->devices[0];
  SXL_CHECK(controller->count == 1 && device->space != NULL, SXL_ERROR_UNSUPPORTED,
            "this needs a controller of one OpenCL or CUDA device, but this one has %s%s",
            device->info.id, controller->count > 1 ? " and others" : "");
  SXL_TRY(((const struct sxl_gpu *)device)->driver->check_process());
  enum sxl_field found = SXL_FIELDS;
  SXL_TRY(sxl_field_find(field, &found));
  SXL_TRY(sxl_particles_begin_view(particles, found, access, device->space));
  *memory = particles->fields[found].handle;
  *offset = 0;
  return SXL_OK;
}
