/* A controller, and what its devices have in common. */
#include "job/controller.h"

#include "base/memory.h"
#include "base/options.h"

static const struct sxl_option device_options[] = {
    [OPTION_THREADS] = {"threads", 0, 0, 4096, true},
    [OPTION_LAUNCH_SECONDS] = {"launch_seconds", 0.2, 0, 3600, false},
    [OPTION_PARTICLES_PER_THREAD] = {"particles_per_thread", 0, 0, 4, true},
    [OPTION_EMULATE_GPU] = {"emulate_gpu", 0, 0, 1, true},
    [DEVICE_OPTIONS] = {0}};

void *sxl_device_create(const struct sxl_class *class, size_t bytes,
                        const struct sxl_backend *backend, const struct sxl_device_info *info) {
  struct sxl_device *device = sxl_object_create(class, bytes);
  if (device != NULL) {
    device->backend = backend;
    device->info = *info;
    for (int option = 0; option < DEVICE_OPTIONS; ++option) {
      device->options[option] = device_options[option].initial;
    }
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

/* The devices, then the fleet, and then NULL. */
static struct sxl_device *device_at(const sxl_controller *controller, int64_t index) {
  return index < controller->count    ? controller->devices[index]
         : index == controller->count ? controller->fleet
                                      : NULL;
}

static void set_callback(sxl_controller *controller, sxl_error_callback callback, void *user) {
  for (int64_t i = 0; device_at(controller, i) != NULL; ++i) {
    struct sxl_device *device = device_at(controller, i);
    pthread_mutex_lock(&device->callback_mutex);
    device->callback = callback;
    device->callback_user = user;
    pthread_mutex_unlock(&device->callback_mutex);
  }
}

static void finalize(struct sxl_object *object) {
  sxl_controller *controller = (sxl_controller *)object;
  /* Particles may keep a device alive after the user's callback has gone. */
  set_callback(controller, NULL, NULL);
  for (int64_t i = 0; device_at(controller, i) != NULL; ++i) {
    sxl_object_release(device_at(controller, i), device_at(controller, i)->own_space.object.class);
  }
  free(controller->devices);
  sxl_ranks_free(&controller->ranks);
}

const struct sxl_class sxl_controller_class = {"sxl_controller", finalize};

SXL_EXPORT void sxl_controller_retain(sxl_controller *controller) {
  sxl_object_retain(controller, &sxl_controller_class);
}

SXL_EXPORT void sxl_controller_release(sxl_controller *controller) {
  sxl_object_release(controller, &sxl_controller_class);
}

SXL_EXPORT int32_t sxl_controller_set_option(sxl_controller *controller, const char *name,
                                             double value) {
  SXL_CHECK_HANDLE(controller, sxl_controller_class);
  int option = 0;
  SXL_TRY(sxl_option_accept(device_options, name, value, &option));
  for (int64_t i = 0; device_at(controller, i) != NULL; ++i) {
    device_at(controller, i)->options[option] = value;
  }
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_controller_get_option(const sxl_controller *controller, const char *name,
                                             double *value) {
  SXL_CHECK_HANDLE(controller, sxl_controller_class);
  SXL_CHECK_POINTER(value);
  int option = 0;
  SXL_TRY(sxl_option_find(device_options, name, &option));
  *value = controller->devices[0]->options[option];
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_controller_set_error_callback(sxl_controller *controller,
                                                     sxl_error_callback callback, void *user) {
  SXL_CHECK_HANDLE(controller, sxl_controller_class);
  set_callback(controller, callback, user);
  return SXL_OK;
}
