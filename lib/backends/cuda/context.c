#include "backends/cuda/context.h"

int32_t sxl_cu_enter(const struct sxl_cu_device *device) {
  SXL_TRY(sxl_cu_check_process());
  return CU_CALL(cuCtxPushCurrent_v2, device->context);
}

/* Waiting for the whole context needs no handle of a user's stream, which may be gone by now. */
int32_t sxl_cu_enter_in_order(const struct sxl_cu_device *device) {
  SXL_TRY(sxl_cu_enter(device));
  struct sxl_space *space = device->gpu.head.space;
  const uint64_t handovers = space->handovers;
  if (space->awaited_handovers != handovers) {
    const int32_t status = sxl_cu_status(sxl_cu.cuCtxSynchronize(), "cuCtxSynchronize");
    if (status != SXL_OK) {
      return sxl_cu_leave(status);
    }
    space->awaited_handovers = handovers;
  }
  return SXL_OK;
}

int32_t sxl_cu_leave(int32_t status) {
  cu_context left = NULL;
  (void)sxl_cu.cuCtxPopCurrent_v2(&left);
  return status;
}

bool sxl_cu_enter_to_release(const struct sxl_cu_device *device) {
  if (sxl_cu_is_forked() || sxl_cu.cuCtxPushCurrent_v2(device->context) != CU_OK) {
    return false;
  }
  const struct sxl_space *space = device->gpu.head.space;
  (void)(space->awaited_handovers != space->handovers ? sxl_cu.cuCtxSynchronize()
                                                      : sxl_cu.cuStreamSynchronize(device->stream));
  return true;
}

int32_t sxl_cu_finish(const struct sxl_gpu *gpu) {
  const struct sxl_cu_device *device = (const struct sxl_cu_device *)gpu;
  SXL_TRY(sxl_cu_enter(device));
  return sxl_cu_leave(CU_CALL(cuStreamSynchronize, device->stream));
}
