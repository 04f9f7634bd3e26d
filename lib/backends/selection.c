/* Lists the devices of all back ends, and opens those that a string names. */
#include "backends/common/controller.h"
#include "backends/cpu/cpu.h"
#include "backends/multi/multi.h"
#include "backends/opencl/opencl.h"
#include "base/arithmetic.h"
#include "base/memory.h"
#include "base/table.h"
#include "base/text.h"

#include <string.h>

static bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_opencl(const struct sxl_device_info *info) {
  return starts_with(info->id, "opencl:");
}

/* A driver's threads inherit the floating-point modes of the thread that starts them. */
static int32_t list_opencl(struct sxl_device_list *list) {
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status = sxl_opencl_list(list);
  sxl_arithmetic_leave(&callers);
  return status;
}

static bool is_numbered(const char *text) {
  static const char digits[] = "0123456789";
  const size_t platform = strspn(text, digits);
  const char *device = text + platform + 1;
  return platform > 0 && text[platform] == '.' && *device != '\0' &&
         device[strspn(device, digits)] == '\0';
}

/* 0 if `name` does not select the device; otherwise, the higher the better. */
static int preference(const char *name, const struct sxl_device_info *info) {
  const int usable = info->problem == NULL ? 2 : 0;
  const bool is_gpu = strcmp(info->kind, "gpu") == 0;
  if (strcmp(name, info->id) == 0 || (strcmp(name, "cpu") == 0 && !is_opencl(info))) {
    return 1 + usable;
  }
  if (!is_opencl(info)) {
    return 0;
  }
  if (strcmp(name, "opencl") == 0) {
    return 1 + usable + is_gpu;
  }
  if (strcmp(name, "gpu") == 0) {
    return is_gpu ? 1 + usable : 0;
  }
  const char *part = starts_with(name, "opencl:") ? name + strlen("opencl:") : "";
  const bool found =
      *part != '\0' && !is_numbered(part) &&
      (sxl_text_contains(info->name, part) || sxl_text_contains(info->platform, part));
  return found ? 1 + usable : 0;
}

/* The index of the device that `name` selects, or SXL_NONE. */
static int64_t find_best(const char *name, const struct sxl_device_list *list) {
  int64_t best = SXL_NONE;
  int best_preference = 0;
  for (int64_t i = 0; i < list->count; ++i) {
    if (preference(name, &list->items[i]) > best_preference) {
      best = i;
      best_preference = preference(name, &list->items[i]);
    }
  }
  return best;
}

/* The device that was meant may be one that its driver could not describe. */
static int32_t check_descriptions(const char *name, const struct sxl_device_list *list) {
  for (int64_t i = 0; i < list->count; ++i) {
    const struct sxl_device_info *info = &list->items[i];
    SXL_CHECK(info->failure == SXL_OK, info->failure,
              "there is no usable device '%s', and %s cannot be used, since %s: %s", name, info->id,
              info->problem, info->version);
  }
  return SXL_OK;
}

static int32_t fail_to_find(const char *name, const struct sxl_device_list *list,
                            bool listed_opencl) {
  struct sxl_text known = {0};
  for (int64_t i = 0; i < list->count; ++i) {
    const struct sxl_device_info *info = &list->items[i];
    sxl_text_append(&known, "\n  %s (%s%s%s)", info->id, info->name,
                    info->problem != NULL ? "; unusable: " : "",
                    info->problem != NULL ? info->problem : "");
  }
  if (listed_opencl && (list->count == 0 || !is_opencl(&list->items[list->count - 1]))) {
    sxl_text_append(&known, "\nNo OpenCL driver was found.");
  }
  return SXL_FAIL_WITH(&known, SXL_ERROR_NOT_FOUND,
                       "there is no device '%s'; the %sdevices are:", name,
                       listed_opencl ? "" : "CPU ");
}

static int32_t open_listed(sxl_controller *controller, const struct sxl_device_info *info,
                           void *queue) {
  SXL_CHECK(info->failure == SXL_OK, info->failure, "%s cannot be used, since %s: %s", info->id,
            info->problem, info->version);
  SXL_CHECK(info->problem == NULL, SXL_ERROR_UNSUPPORTED, "%s (%s) cannot be used: %s", info->id,
            info->name, info->problem);
  for (int64_t i = 0; i < controller->count; ++i) {
    SXL_CHECK(strcmp(controller->devices[i]->info.id, info->id) != 0, SXL_ERROR_ARGUMENT,
              "%s is selected twice", info->id);
  }
  SXL_RESERVE(controller->devices, controller->capacity, controller->count + 1);
  struct sxl_device **slot = &controller->devices[controller->count];
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status =
      is_opencl(info) ? sxl_opencl_open(info, queue, slot) : sxl_cpu_open(info, slot);
  sxl_arithmetic_leave(&callers);
  controller->count += status == SXL_OK;
  return status;
}

static int32_t open_named(sxl_controller *controller, const char *name,
                          struct sxl_device_list *list) {
  const bool needs_opencl = strcmp(name, "cpu") != 0 && !starts_with(name, "cpu:");
  list->count = 0;
  SXL_TRY(sxl_cpu_list(list));
  if (needs_opencl) {
    SXL_TRY(list_opencl(list));
  }
  const int64_t best = find_best(name, list);
  if (best == SXL_NONE || list->items[best].problem != NULL) {
    SXL_TRY(check_descriptions(name, list));
  }
  if (best == SXL_NONE) {
    return fail_to_find(name, list, needs_opencl);
  }
  return open_listed(controller, &list->items[best], NULL);
}

/* The particles are copied for each launch, so launches are as long as a display's GPU allows. */
static int32_t open_multi(sxl_controller *controller, const struct sxl_device_list *list) {
  SXL_TRY(sxl_multi_open(controller, &list->items[find_best("cpu", list)], &controller->multi));
  return sxl_controller_set_option(controller, "launch_seconds", 0.5);
}

/* Cuts `names` up in place. */
static int32_t open_all(sxl_controller *controller, char *names) {
  struct sxl_device_list list = {0};
  int32_t status = SXL_OK;
  while (status == SXL_OK && names != NULL) {
    char *name = names + strspn(names, " ");
    char *end = name + strcspn(name, ",");
    names = *end == ',' ? end + 1 : NULL;
    while (end > name && end[-1] == ' ') {
      --end;
    }
    *end = '\0';
    status = open_named(controller, name, &list);
  }
  if (status == SXL_OK && controller->count > 1) {
    status = open_multi(controller, &list);
  }
  free(list.items);
  return status;
}

static int32_t hand_over(sxl_controller *created, int32_t status, sxl_controller **controller) {
  if (status == SXL_OK) {
    *controller = created;
  } else {
    sxl_controller_release(created);
  }
  return status;
}

SXL_EXPORT int32_t sxl_controller_create(const char *selection, sxl_controller **controller) {
  SXL_CHECK_POINTER(selection);
  SXL_CHECK_POINTER(controller);
  char *names = sxl_duplicate(selection);
  sxl_controller *created = sxl_object_create(&sxl_controller_class, sizeof *created);
  const int32_t status =
      names != NULL && created != NULL ? open_all(created, names) : SXL_ERROR_MEMORY;
  free(names);
  return hand_over(created, status, controller);
}

static int32_t adopt(sxl_controller *controller, void *context, void *queue,
                     struct sxl_device_list *list) {
  const struct sxl_device_info *info = NULL;
  SXL_TRY(list_opencl(list));
  SXL_TRY(sxl_opencl_identify(list, context, queue, &info));
  return open_listed(controller, info, queue);
}

SXL_EXPORT int32_t sxl_controller_adopt_opencl(void *context, void *queue,
                                               sxl_controller **controller) {
  SXL_CHECK_POINTER(context);
  SXL_CHECK_POINTER(queue);
  SXL_CHECK_POINTER(controller);
  struct sxl_device_list list = {0};
  sxl_controller *created = sxl_object_create(&sxl_controller_class, sizeof *created);
  const int32_t status = created != NULL ? adopt(created, context, queue, &list) : SXL_ERROR_MEMORY;
  free(list.items);
  return hand_over(created, status, controller);
}

/* Frees the list. */
static int32_t tabulate(struct sxl_device_list *list, int32_t status, sxl_table **devices) {
  static const char *const columns[] = {"id", "kind", "name", "platform", "version", "problem"};
  struct sxl_table_builder table = {NULL, status};
  for (int64_t column = 0; column < SXL_COUNT_OF(columns); ++column) {
    sxl_table_add_texts(&table, columns[column], list->count);
  }
  int64_t *units = sxl_table_add_integers(&table, "compute_units", SXL_SHAPE(list->count));
  int64_t *memory = sxl_table_add_integers(&table, "memory", SXL_SHAPE(list->count));
  for (int64_t row = 0; table.status == SXL_OK && row < list->count; ++row) {
    const struct sxl_device_info *info = &list->items[row];
    units[row] = info->compute_units;
    memory[row] = info->memory;
    const char *const texts[] = {info->id,       info->kind,    info->name,
                                 info->platform, info->version, info->problem ? info->problem : ""};
    for (int64_t column = 0; column < SXL_COUNT_OF(columns); ++column) {
      sxl_table_set_text(&table, column, row, texts[column]);
    }
  }
  free(list->items);
  return sxl_table_finish(&table, devices);
}

SXL_EXPORT int32_t sxl_devices_list(sxl_table **list) {
  SXL_CHECK_POINTER(list);
  struct sxl_device_list devices = {0};
  int32_t status = sxl_cpu_list(&devices);
  if (status == SXL_OK) {
    status = list_opencl(&devices);
  }
  return tabulate(&devices, status, list);
}

SXL_EXPORT int32_t sxl_controller_describe(const sxl_controller *controller, sxl_table **devices) {
  SXL_CHECK_HANDLE(controller, sxl_controller_class);
  SXL_CHECK_POINTER(devices);
  struct sxl_device_list list = {NULL, controller->count, controller->count};
  SXL_NEW(list.items, list.count);
  for (int64_t i = 0; i < list.count; ++i) {
    list.items[i] = controller->devices[i]->info;
  }
  return tabulate(&list, SXL_OK, devices);
}
