/* The sxl_controller handle. It is made in backends/selection.c. */
#include "backends/common/controller.h"

#include "base/memory.h"

#include <string.h>

/* By rising index: the devices, then the multi-device back end if there is one, and then NULL. */
static struct sxl_device *device_at(const sxl_controller *controller, int64_t index) {
  return index < controller->count    ? controller->devices[index]
         : index == controller->count ? controller->multi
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

int32_t sxl_controller_reserve(sxl_controller *controller, const struct sxl_device_info *info) {
  SXL_CHECK(info->failure == SXL_OK, info->failure, "%s cannot be used, since %s: %s", info->id,
            info->problem, info->version);
  SXL_CHECK(info->problem == NULL, SXL_ERROR_UNSUPPORTED, "%s (%s) cannot be used: %s", info->id,
            info->name, info->problem);
  for (int64_t i = 0; i < controller->count; ++i) {
    SXL_CHECK(strcmp(controller->devices[i]->info.id, info->id) != 0, SXL_ERROR_ARGUMENT,
              "%s is selected twice", info->id);
  }
  SXL_RESERVE(controller->devices, controller->capacity, controller->count + 1);
  return SXL_OK;
}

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
  SXL_TRY(sxl_option_accept(sxl_device_options, name, value, &option));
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
  SXL_TRY(sxl_option_find(sxl_device_options, name, &option));
  *value = controller->devices[0]->options[option];
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_controller_set_error_callback(sxl_controller *controller,
                                                     sxl_error_callback callback, void *user) {
  SXL_CHECK_HANDLE(controller, sxl_controller_class);
  set_callback(controller, callback, user);
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_controller_set_ranks(sxl_controller *controller, int32_t rank, int32_t size,
                                            sxl_sum_callback sum, void *user) {
  SXL_CHECK_HANDLE(controller, sxl_controller_class);
  return sxl_ranks_set(&controller->ranks, rank, size, sum, user);
}
