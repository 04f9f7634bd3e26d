/* What the devices of all back ends have in common. */
#include "backends/common/backend.h"
#include "base/arithmetic.h"
#include "base/memory.h"

const struct sxl_option sxl_device_options[] = {
    [OPTION_THREADS] = {"threads", 0, 0, 4096, true},
    [OPTION_LAUNCH_SECONDS] = {"launch_seconds", 0.2, 0, 3600, false},
    [OPTION_PARTICLES_PER_THREAD] = {"particles_per_thread", 0, 0, 4, true},
    [OPTION_EMULATE_GPU] = {"emulate_gpu", 0, 0, 1, true},
    [DEVICE_OPTIONS] = {0}};

void *sxl_device_create(const struct sxl_class *class, size_t bytes,
                        const struct sxl_device_info *info) {
  struct sxl_device *device = sxl_object_create(class, bytes);
  if (device != NULL) {
    device->backend = info->backend;
    device->info = *info;
    SXL_RESET_OPTIONS(device->options, sxl_device_options);
    pthread_mutex_init(&device->callback_mutex, NULL);
  }
  return device;
}

void sxl_device_finalize(struct sxl_object *object) {
  pthread_mutex_destroy(&((struct sxl_device *)object)->callback_mutex);
}

void sxl_device_report(struct sxl_device *device, const char *message) {
  pthread_mutex_lock(&device->callback_mutex);
  if (device->callback != NULL) {
    device->callback(device->callback_user, message);
  }
  pthread_mutex_unlock(&device->callback_mutex);
}

int32_t sxl_device_list_add(struct sxl_device_list *list, struct sxl_device_info **info) {
  SXL_RESERVE(list->items, list->capacity, list->count + 1);
  *info = &list->items[list->count++];
  **info = (struct sxl_device_info){0};
  return SXL_OK;
}

int32_t sxl_device_list_extend(struct sxl_device_list *list, const struct sxl_backend *backend) {
  const int64_t first = list->count;
  /* A driver's threads inherit the floating-point modes of the thread that starts them. */
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status = backend->list(list);
  sxl_arithmetic_leave(&callers);
  for (int64_t i = first; i < list->count; ++i) {
    list->items[i].backend = backend;
  }
  return status;
}
