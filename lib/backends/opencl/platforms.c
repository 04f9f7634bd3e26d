/* Finds and describes the OpenCL devices. */
#include "backends/opencl/device.h"
#include "backends/opencl/signals.h"
#include "base/memory.h"

#include <stdio.h>
#include <string.h>

enum { MOST_PLATFORMS = 64, MOST_DEVICES = 256, PLATFORM_NOT_FOUND_KHR = -1001 };

/* Long enough for any name; a driver fails rather than cut one short. */
enum { QUERY_BYTES = 4096 };

struct platforms {
  cl_platform_id ids[MOST_PLATFORMS];
  cl_uint count;
};

struct devices {
  cl_device_id ids[MOST_DEVICES];
  cl_uint count;
};

static int32_t list_platforms(struct platforms *platforms) {
  platforms->count = 0;
  if (!sxl_cl_load()) {
    return SXL_OK;
  }
  SXL_TRY(sxl_cl_check_process());
  cl_uint count = 0;
  const cl_int code = sxl_cl.clGetPlatformIDs(MOST_PLATFORMS, platforms->ids, &count);
  if (code != PLATFORM_NOT_FOUND_KHR) {
    SXL_TRY(sxl_cl_status(code, "clGetPlatformIDs"));
    platforms->count = count < MOST_PLATFORMS ? count : MOST_PLATFORMS;
  }
  return SXL_OK;
}

static int32_t list_devices(cl_platform_id platform, struct devices *devices) {
  devices->count = 0;
  cl_uint count = 0;
  const cl_int code =
      sxl_cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices->ids, &count);
  if (code != CL_DEVICE_NOT_FOUND) {
    SXL_TRY(sxl_cl_status(code, "clGetDeviceIDs"));
    devices->count = count < MOST_DEVICES ? count : MOST_DEVICES;
  }
  return SXL_OK;
}

static void keep_text(char kept[SXL_INFO_BYTES], const char *text) {
  (void)snprintf(kept, SXL_INFO_BYTES, "%.*s", SXL_INFO_BYTES - 1, text + strspn(text, " "));
}

/* The text begins as in "OpenCL 1.1". */
static bool is_before_1_2(const char *version) {
  return strncmp(version, "OpenCL 1.", 9) == 0 && (version[9] == '0' || version[9] == '1');
}

static const char *find_problem(cl_device_fp_config doubles, cl_bool available, cl_bool compiles) {
  if (!(doubles & CL_FP_FMA) || !(doubles & CL_FP_DENORM)) {
    return "it lacks IEEE 754 double precision (cl_khr_fp64)";
  }
  if (!available) {
    return "its driver says that it is not available";
  }
  return compiles ? NULL : "its driver has no compiler";
}

static int32_t describe(cl_platform_id platform, cl_device_id id, struct sxl_device_info *info) {
  char text[QUERY_BYTES] = "";
  CL_TRY(clGetPlatformInfo, platform, CL_PLATFORM_NAME, sizeof text - 1, text, NULL);
  keep_text(info->platform, text);
  CL_TRY(clGetPlatformInfo, platform, CL_PLATFORM_VERSION, sizeof text - 1, text, NULL);
  const bool has_old_platform = is_before_1_2(text);
  CL_TRY(clGetDeviceInfo, id, CL_DEVICE_NAME, sizeof text - 1, text, NULL);
  keep_text(info->name, text);
  CL_TRY(clGetDeviceInfo, id, CL_DEVICE_VERSION, sizeof text - 1, text, NULL);
  keep_text(info->version, text);

  cl_device_type type = 0;
  cl_uint units = 0;
  cl_ulong memory = 0;
  cl_bool available = CL_FALSE;
  cl_bool compiles = CL_FALSE;
  cl_device_fp_config doubles = 0;
  CL_TRY(clGetDeviceInfo, id, CL_DEVICE_TYPE, sizeof type, &type, NULL);
  CL_TRY(clGetDeviceInfo, id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
  CL_TRY(clGetDeviceInfo, id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory, &memory, NULL);
  CL_TRY(clGetDeviceInfo, id, CL_DEVICE_AVAILABLE, sizeof available, &available, NULL);
  CL_TRY(clGetDeviceInfo, id, CL_DEVICE_COMPILER_AVAILABLE, sizeof compiles, &compiles, NULL);
  /* Before OpenCL 1.2, a device without doubles refuses this query. */
  const cl_int code =
      sxl_cl.clGetDeviceInfo(id, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles, NULL);
  SXL_TRY(code == CL_INVALID_VALUE ? SXL_OK : sxl_cl_status(code, "clGetDeviceInfo"));
  const char *other_kind = type & CL_DEVICE_TYPE_CPU ? "cpu" : "accelerator";
  info->kind = type & CL_DEVICE_TYPE_GPU ? "gpu" : other_kind;
  info->compute_units = units > 0 ? units : 1;
  info->memory = (int64_t)memory;
  info->problem = find_problem(doubles, available, compiles);
  if (info->problem == NULL && (has_old_platform || is_before_1_2(info->version))) {
    info->problem = "its driver is older than OpenCL 1.2";
  }
  return SXL_OK;
}

static int32_t add_row(struct sxl_device_list *list, int platform, int device,
                       struct sxl_device_info **info) {
  SXL_TRY(sxl_device_list_add(list, info));
  (void)snprintf((*info)->id, sizeof(*info)->id, "opencl:%d.%d", platform, device);
  (*info)->kind = "unknown";
  (*info)->platform_number = platform;
  (*info)->device_number = device;
  return SXL_OK;
}

static void note_failure(struct sxl_device_info *info, int32_t status, const char *problem) {
  keep_text(info->version, sxl_error_message());
  info->problem = problem;
  info->failure = status;
}

/* One driver that fails must not hide the devices of the others, nor the CPU. */
static int32_t list_platform(struct sxl_device_list *list, cl_platform_id platform, int number) {
  struct devices devices;
  struct sxl_device_info *info = NULL;
  const int32_t listed = list_devices(platform, &devices);
  if (listed != SXL_OK) {
    SXL_TRY(add_row(list, number, 0, &info));
    note_failure(info, listed, "its driver cannot list its devices");
    char name[QUERY_BYTES] = "";
    (void)sxl_cl.clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    keep_text(info->platform, name);
    keep_text(info->name, name);
  }
  for (int device = 0; device < (int)devices.count; ++device) {
    SXL_TRY(add_row(list, number, device, &info));
    const int32_t described = describe(platform, devices.ids[device], info);
    if (described != SXL_OK) {
      note_failure(info, described, "its driver cannot describe it");
    }
  }
  return SXL_OK;
}

static int32_t list_all(void *list) {
  struct platforms platforms;
  const int32_t status = list_platforms(&platforms);
  if (status != SXL_OK && sxl_cl_check_process() == SXL_OK) {
    struct sxl_device_info *info = NULL;
    SXL_TRY(add_row(list, 0, 0, &info));
    note_failure(info, status, "the OpenCL loader cannot list its drivers");
    return SXL_OK;
  }
  for (int number = 0; number < (int)platforms.count; ++number) {
    SXL_TRY(list_platform(list, platforms.ids[number], number));
  }
  return status;
}

int32_t sxl_opencl_list(struct sxl_device_list *list) {
  return sxl_start_drivers(list_all, list);
}

int32_t sxl_cl_locate(const struct sxl_device_info *info, cl_platform_id *platform,
                      cl_device_id *device) {
  struct platforms platforms;
  struct devices devices = {.count = 0};
  SXL_TRY(list_platforms(&platforms));
  if (info->platform_number < (int)platforms.count) {
    *platform = platforms.ids[info->platform_number];
    SXL_TRY(list_devices(*platform, &devices));
  }
  SXL_CHECK(info->device_number < (int)devices.count, SXL_ERROR_DEVICE, "%s has gone", info->id);
  *device = devices.ids[info->device_number];
  return SXL_OK;
}

int32_t sxl_opencl_identify(const struct sxl_device_list *list, void *context, void *queue,
                            const struct sxl_device_info **info) {
  SXL_CHECK(list->count > 0, SXL_ERROR_NOT_FOUND, "no OpenCL driver was found");
  cl_context queues_context = NULL;
  cl_device_id queues_device = NULL;
  cl_command_queue_properties properties = 0;
  CL_TRY(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &queues_context, NULL);
  CL_TRY(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &queues_device, NULL);
  CL_TRY(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
  SXL_CHECK(queues_context == context, SXL_ERROR_ARGUMENT, "the queue belongs to another context");
  SXL_CHECK(!(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), SXL_ERROR_UNSUPPORTED,
            "the queue is out-of-order, but tracking needs one that keeps its order");
  for (*info = list->items; *info < list->items + list->count; ++*info) {
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    const int32_t status = sxl_cl_locate(*info, &platform, &device);
    SXL_TRY((*info)->problem == NULL ? status : SXL_OK);
    if (status == SXL_OK && device == queues_device) {
      return SXL_OK;
    }
  }
  return SXL_FAIL(
      SXL_ERROR_NOT_FOUND,
      "the queue is on a sub-device, or on a device that our OpenCL loader does not list");
}
