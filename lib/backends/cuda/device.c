/* An open device, and its memory. */
#include "backends/cuda/context.h"

static const struct sxl_cu_device *device_of(const struct sxl_space *space) {
  return (const struct sxl_cu_device *)space;
}

static int32_t allocate(const struct sxl_device_info *info, struct sxl_mirror *buffer) {
  const cu_result code = sxl_cu.cuMemAlloc_v2(&buffer->handle, buffer->bytes);
  size_t free_bytes = 0;
  size_t all_bytes = 0;
  SXL_CHECK(code != CU_OUT_OF_MEMORY || sxl_cu.cuMemGetInfo_v2(&free_bytes, &all_bytes) != CU_OK,
            SXL_ERROR_MEMORY,
            "%s (%s) is out of memory: the job needs %zu more bytes, and %zu of its %zu are free",
            info->id, info->name, buffer->bytes, free_bytes, all_bytes);
  return sxl_cu_status(code, "cuMemAlloc");
}

static int32_t attach(struct sxl_space *space, struct sxl_mirror *buffer) {
  SXL_TRY(sxl_cu_enter(device_of(space)));
  buffer->in_place = false;
  return sxl_cu_leave(allocate(&device_of(space)->gpu.head.info, buffer));
}

static void detach(struct sxl_space *space, struct sxl_mirror *buffer) {
  if (sxl_cu_enter_to_release(device_of(space))) {
    (void)(buffer->borrowed_on_device ? CU_OK : sxl_cu.cuMemFree_v2(buffer->handle));
    (void)sxl_cu_leave(SXL_OK);
  }
}

/* The host's memory is free for other use once a copy returns. */
static int32_t end_copy(const struct sxl_cu_device *device, int32_t status) {
  return sxl_cu_leave(status != SXL_OK ? status : CU_CALL(cuStreamSynchronize, device->stream));
}

static int32_t push(struct sxl_space *space, const struct sxl_mirror *buffer, size_t offset,
                    size_t bytes) {
  const struct sxl_cu_device *device = device_of(space);
  SXL_TRY(sxl_cu_enter_in_order(device));
  return end_copy(device, CU_CALL(cuMemcpyHtoDAsync_v2, (char *)buffer->handle + offset,
                                  (const char *)buffer->host + offset, bytes, device->stream));
}

static int32_t pull(struct sxl_space *space, const struct sxl_mirror *buffer, size_t offset,
                    size_t bytes) {
  const struct sxl_cu_device *device = device_of(space);
  SXL_TRY(sxl_cu_enter_in_order(device));
  return end_copy(device, CU_CALL(cuMemcpyDtoHAsync_v2, (char *)buffer->host + offset,
                                  (char *)buffer->handle + offset, bytes, device->stream));
}

static int32_t finish(struct sxl_space *space) {
  return sxl_cu_finish(&device_of(space)->gpu);
}

static void finalize(struct sxl_object *object) {
  struct sxl_cu_device *device = (struct sxl_cu_device *)object;
  sxl_gpu_release_programs(&device->gpu);
  if (device->stream != NULL && sxl_cu_enter_to_release(device)) {
    (void)sxl_cu.cuStreamDestroy_v2(device->stream);
    (void)sxl_cu_leave(SXL_OK);
  }
  if (device->context != NULL && !sxl_cu_is_forked()) {
    (void)sxl_cu.cuDevicePrimaryCtxRelease_v2(device->id);
  }
  sxl_device_finalize(object);
}

static int32_t connect(struct sxl_cu_device *device) {
  const struct sxl_device_info *info = &device->gpu.head.info;
  CU_TRY(cuDeviceGet, &device->id, info->device_number);
  int capability = 0;
  const char *problem = NULL;
  SXL_TRY(sxl_cu_find_nvrtc(device->id, &capability, &device->nvrtc, &problem));
  SXL_CHECK(problem == NULL, SXL_ERROR_DEVICE, "%s", problem);
  int largest_team = 0;
  CU_TRY(cuDeviceGetAttribute, &largest_team, CU_LARGEST_BLOCK, device->id);
  device->gpu.largest_team = (size_t)largest_team;
  device->gpu.lacks_vectors = true;
  cu_context context = NULL;
  CU_TRY(cuDevicePrimaryCtxRetain, &context, device->id);
  device->context = context;
  SXL_TRY(sxl_cu_enter(device));
  return sxl_cu_leave(CU_CALL(cuStreamCreate, &device->stream, CU_STREAM_NON_BLOCKING));
}

int32_t sxl_cuda_open(const struct sxl_device_info *info, struct sxl_device **device) {
  static const struct sxl_class class = {"CUDA device", finalize};
  struct sxl_cu_device *opened = sxl_gpu_create(&class, sizeof *opened, info, &sxl_cu_driver);
  if (opened == NULL) {
    return SXL_ERROR_MEMORY;
  }
  struct sxl_space *space = opened->gpu.head.space;
  space->attach = attach;
  space->detach = detach;
  space->push = push;
  space->pull = pull;
  space->finish = finish;
  space->memory_id = 1 + info->device_number; /* All its controllers use one context. */
  const int32_t status = sxl_release_if_failed(opened, connect(opened));
  if (status != SXL_OK) {
    sxl_error_prefix("%s (%s) cannot be opened: ", info->id, info->name);
    return status;
  }
  *device = &opened->gpu.head;
  return SXL_OK;
}
