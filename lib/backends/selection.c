/* Lists the devices of all back ends, and opens those that a string names. */
#include "backends/common/controller.h"
#include "backends/multi/multi.h"
#include "backends/table.h"
#include "base/arithmetic.h"
#include "base/memory.h"
#include "base/table.h"
#include "base/text.h"

#include <string.h>

/* What follows "BACKEND:" in a device string, or NULL if the string does not begin so. */
static const char *after_backend(const char *name, const struct sxl_backend *backend) {
  const size_t length = strlen(backend->name);
  return strncmp(name, backend->name, length) == 0 && name[length] == ':' ? name + length + 1
                                                                          : NULL;
}

/* The back end that a device string names, or NULL. */
static const struct sxl_backend *backend_named(const char *name) {
  const struct sxl_backend *const *row = sxl_backends;
  while (*row != NULL && strcmp(name, (*row)->name) != 0 && after_backend(name, *row) == NULL) {
    ++row;
  }
  return *row;
}

static int32_t list_devices(struct sxl_device_list *list, bool with_drivers) {
  list->count = 0;
  for (const struct sxl_backend *const *row = sxl_backends; *row != NULL; ++row) {
    if (with_drivers || (*row)->driver == NULL) {
      SXL_TRY(sxl_device_list_extend(list, *row));
    }
  }
  return SXL_OK;
}

/* Whether the text is a number of the kind that `id` has: "P.D", or a plain one. */
static bool is_numbered(const char *text, const char *id) {
  static const char digits[] = "0123456789";
  if (strchr(id, '.') != NULL) {
    const size_t platform = strspn(text, digits);
    text = platform > 0 && text[platform] == '.' ? text + platform + 1 : "";
  }
  return *text != '\0' && text[strspn(text, digits)] == '\0';
}

/* 0 if `name` does not select the device; otherwise, the higher the better. */
static int preference(const char *name, const struct sxl_device_info *info) {
  const int usable = info->problem == NULL ? 2 : 0;
  const bool is_gpu = strcmp(info->kind, "gpu") == 0;
  if (strcmp(name, info->id) == 0) {
    return 1 + usable;
  }
  if (strcmp(name, info->backend->name) == 0) {
    return 1 + usable + is_gpu;
  }
  if (strcmp(name, "gpu") == 0) {
    return is_gpu ? 1 + usable : 0;
  }
  const char *part = info->backend->driver != NULL ? after_backend(name, info->backend) : NULL;
  const bool found =
      part != NULL && *part != '\0' && !is_numbered(part, info->id) &&
      (sxl_text_contains(info->name, part) || sxl_text_contains(info->platform, part));
  return found ? 1 + usable : 0;
}

/* The device that `name` selects, or NULL. */
static const struct sxl_device_info *find_best(const char *name,
                                               const struct sxl_device_list *list) {
  const struct sxl_device_info *best = NULL;
  int best_preference = 0;
  for (int64_t i = 0; i < list->count; ++i) {
    if (preference(name, &list->items[i]) > best_preference) {
      best = &list->items[i];
      best_preference = preference(name, best);
    }
  }
  return best;
}

static bool is_usable(const struct sxl_device_info *info) {
  return info != NULL && info->problem == NULL;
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

static bool lists_any_of(const struct sxl_device_list *list, const struct sxl_backend *backend) {
  for (int64_t i = 0; i < list->count; ++i) {
    if (list->items[i].backend == backend) {
      return true;
    }
  }
  return false;
}

static int32_t fail_to_find(const char *name, const struct sxl_device_list *list,
                            bool with_drivers) {
  struct sxl_text known = {0};
  for (int64_t i = 0; i < list->count; ++i) {
    const struct sxl_device_info *info = &list->items[i];
    sxl_text_append(&known, "\n  %s (%s%s%s)", info->id, info->name,
                    info->problem != NULL ? "; unusable: " : "",
                    info->problem != NULL ? info->problem : "");
  }
  for (const struct sxl_backend *const *row = sxl_backends; with_drivers && *row != NULL; ++row) {
    if ((*row)->driver != NULL && !lists_any_of(list, *row)) {
      sxl_text_append(&known, "\n%s", (*row)->absence);
    }
  }
  return SXL_FAIL_WITH(&known, SXL_ERROR_NOT_FOUND,
                       "there is no device '%s'; the %sdevices are:", name,
                       with_drivers ? "" : "CPU ");
}

static int32_t open_listed(sxl_controller *controller, const struct sxl_device_info *info) {
  SXL_TRY(sxl_controller_reserve(controller, info));
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status = info->backend->open(info, &controller->devices[controller->count]);
  sxl_arithmetic_leave(&callers);
  controller->count += status == SXL_OK;
  return status;
}

/* Starting a driver is slow and forbids fork(), so only those that the string needs are started. */
static int32_t list_candidates(const char *name, struct sxl_device_list *list) {
  const struct sxl_backend *named = backend_named(name);
  list->count = 0;
  for (const struct sxl_backend *const *row = sxl_backends; *row != NULL; ++row) {
    if ((*row)->driver == NULL || *row == named ||
        (named == NULL && !is_usable(find_best(name, list)))) {
      SXL_TRY(sxl_device_list_extend(list, *row));
    }
  }
  return SXL_OK;
}

static int32_t open_named(sxl_controller *controller, const char *name,
                          struct sxl_device_list *list) {
  SXL_TRY(list_candidates(name, list));
  const struct sxl_device_info *best = find_best(name, list);
  if (!is_usable(best)) {
    SXL_TRY(check_descriptions(name, list));
  }
  if (best == NULL) {
    const struct sxl_backend *named = backend_named(name);
    const bool with_drivers = named == NULL || named->driver != NULL;
    SXL_TRY(list_devices(list, with_drivers));
    return fail_to_find(name, list, with_drivers);
  }
  return open_listed(controller, best);
}

/* Each launch waits for the slowest device, so launches are as long as a display's GPU allows. */
static int32_t open_multi(sxl_controller *controller, const struct sxl_device_list *list) {
  SXL_TRY(sxl_multi_open(controller, find_best("cpu", list), &controller->multi));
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

SXL_EXPORT int32_t sxl_controller_create(const char *selection, sxl_controller **controller) {
  SXL_CHECK_POINTER(selection);
  SXL_CHECK_POINTER(controller);
  char *names = sxl_duplicate(selection);
  sxl_controller *created = sxl_object_create(&sxl_controller_class, sizeof *created);
  const int32_t status =
      names != NULL && created != NULL ? open_all(created, names) : SXL_ERROR_MEMORY;
  free(names);
  if (status != SXL_OK) {
    sxl_controller_release(created);
    return status;
  }
  *controller = created;
  return SXL_OK;
}

/* Makes the table of a list of devices, and frees the list. */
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
  const int32_t status = list_devices(&devices, true);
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
