/* Shares OpenCL objects with the user's own code, in both directions. */
#include "backends/common/controller.h"
#include "backends/opencl/device.h"
#include "base/memory.h"

int32_t sxl_cl_device_of(const sxl_controller *controller, struct sxl_cl_device **device) {
  SXL_CHECK(controller->count == 1 && controller->devices[0]->backend == &sxl_opencl_backend,
            SXL_ERROR_UNSUPPORTED,
            "this needs a controller of one OpenCL device, but this one has %s%s",
            controller->devices[0]->info.id, controller->count > 1 ? " and others" : "");
  *device = (struct sxl_cl_device *)controller->devices[0];
  return sxl_cl_check_process();
}

SXL_EXPORT int32_t sxl_controller_get_opencl(const sxl_controller *controller, void **context,
                                             void **device, void **queue) {
  SXL_CHECK_HANDLE(controller, sxl_controller_class);
  SXL_CHECK_POINTER(context);
  SXL_CHECK_POINTER(device);
  SXL_CHECK_POINTER(queue);
  struct sxl_cl_device *found = NULL;
  SXL_TRY(sxl_cl_device_of(controller, &found));
  *context = found->context;
  *device = found->id;
  *queue = found->queue;
  return SXL_OK;
}

static int32_t adopt(sxl_controller *controller, void *context, void *queue,
                     struct sxl_device_list *list) {
  const struct sxl_device_info *info = NULL;
  SXL_TRY(sxl_device_list_extend(list, &sxl_opencl_backend));
  SXL_TRY(sxl_opencl_identify(list, context, queue, &info));
  SXL_TRY(sxl_controller_reserve(controller, info));
  SXL_TRY(sxl_opencl_open(info, queue, &controller->devices[0]));
  controller->count = 1;
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_controller_adopt_opencl(void *context, void *queue,
                                               sxl_controller **controller) {
  SXL_CHECK_POINTER(context);
  SXL_CHECK_POINTER(queue);
  SXL_CHECK_POINTER(controller);
  sxl_controller *created = sxl_object_create(&sxl_controller_class, sizeof *created);
  if (created == NULL) {
    return SXL_ERROR_MEMORY;
  }
  struct sxl_device_list list = {0};
  const int32_t status = adopt(created, context, queue, &list);
  free(list.items);
  SXL_TRY(sxl_release_if_failed(created, status));
  *controller = created;
  return SXL_OK;
}
