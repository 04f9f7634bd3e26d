/* Finds and describes the CUDA devices. It makes no context, which would take their memory. */
#include "backends/cuda/device.h"

#include <stdio.h>

static int32_t add_row(struct sxl_device_list *list, int number, struct sxl_device_info **info) {
  SXL_TRY(sxl_device_list_add(list, info));
  (void)snprintf((*info)->id, sizeof(*info)->id, "cuda:%d", number);
  (void)snprintf((*info)->name, sizeof(*info)->name, "NVIDIA driver");
  (void)snprintf((*info)->platform, sizeof(*info)->platform, "NVIDIA CUDA");
  (*info)->kind = "unknown";
  (*info)->device_number = number;
  return SXL_OK;
}

static void note_failure(struct sxl_device_info *info, int32_t status, const char *problem) {
  (void)snprintf(info->version, sizeof info->version, "%.*s", SXL_INFO_BYTES - 1,
                 sxl_error_message());
  info->problem = problem;
  info->failure = status;
}

int32_t sxl_cu_find_nvrtc(cu_device id, int *capability, struct sxl_nvrtc *nvrtc,
                          const char **problem) {
  int version = 0;
  int major = 0;
  int minor = 0;
  CU_TRY(cuDriverGetVersion, &version);
  CU_TRY(cuDeviceGetAttribute, &major, CU_CAPABILITY_MAJOR, id);
  CU_TRY(cuDeviceGetAttribute, &minor, CU_CAPABILITY_MINOR, id);
  *capability = 10 * major + minor;
  *problem = sxl_nvrtc_open(version, *capability, nvrtc);
  return SXL_OK;
}

static int32_t describe(int version, struct sxl_device_info *info) {
  cu_device id = 0;
  int units = 0;
  int mode = 0;
  int capability = 0;
  size_t memory = 0;
  struct sxl_nvrtc nvrtc;
  CU_TRY(cuDeviceGet, &id, info->device_number);
  CU_TRY(cuDeviceGetName, info->name, SXL_INFO_BYTES - 1, id);
  CU_TRY(cuDeviceGetAttribute, &units, CU_MULTIPROCESSORS, id);
  CU_TRY(cuDeviceGetAttribute, &mode, CU_COMPUTE_MODE, id);
  CU_TRY(cuDeviceTotalMem_v2, &memory, id);
  SXL_TRY(sxl_cu_find_nvrtc(id, &capability, &nvrtc, &info->problem));
  const int length =
      snprintf(info->version, sizeof info->version, "CUDA %d.%d, compute capability %d.%d",
               version / 1000, version % 1000 / 10, capability / 10, capability % 10);
  if (info->problem == NULL) {
    (void)snprintf(info->version + length, sizeof info->version - (size_t)length, ", NVRTC %d.%d",
                   nvrtc.major, nvrtc.minor);
  }
  if (mode == CU_MODE_PROHIBITED) {
    info->problem = "its compute mode prohibits all use";
  }
  info->kind = "gpu";
  info->compute_units = units > 0 ? units : 1;
  info->memory = (int64_t)memory;
  return SXL_OK;
}

/* A driver that fails must not hide the devices of the other back ends. */
int32_t sxl_cuda_list(struct sxl_device_list *list) {
  SXL_TRY(sxl_cu_check_process());
  int version = 0;
  int count = 0;
  struct sxl_device_info *info = NULL;
  const int32_t started = sxl_cu_start(&version, &count);
  if (started != SXL_OK) {
    SXL_TRY(add_row(list, 0, &info));
    note_failure(info, started, "its driver cannot start");
    return SXL_OK;
  }
  if (version > 0 && version < SXL_CU_OLDEST_DRIVER) {
    SXL_TRY(add_row(list, 0, &info));
    (void)snprintf(info->name, sizeof info->name, "NVIDIA driver for CUDA %d.%d", version / 1000,
                   version % 1000 / 10);
    info->problem = "its driver is too old; sixlane needs one for CUDA 12.0, which is 525 or later";
  }
  for (int number = 0; number < count; ++number) {
    SXL_TRY(add_row(list, number, &info));
    const int32_t described = describe(version, info);
    if (described != SXL_OK) {
      note_failure(info, described, "its driver cannot describe it");
    }
  }
  return SXL_OK;
}
