#include "base/mirror.h"

#include "base/memory.h"

static void detach(struct sxl_mirror *mirror) {
  struct sxl_space *space = mirror->space;
  if (space != NULL) {
    space->detach(space, mirror);
    mirror->space = NULL;
    sxl_object_release(space, space->object.class);
  }
}

void sxl_mirror_free(struct sxl_mirror *mirror) {
  detach(mirror);
  free(mirror->host);
  *mirror = (struct sxl_mirror){0};
}

int32_t sxl_mirror_reserve(struct sxl_mirror *mirror, int64_t count, size_t item_size) {
  /* OpenCL has no empty buffers. */
  count = count > 0 ? count : 1;
  if ((uint64_t)count <= mirror->bytes / item_size) {
    return SXL_OK;
  }
  void *host = sxl_allocate_aligned(count, item_size);
  if (host == NULL) {
    return SXL_ERROR_MEMORY;
  }
  sxl_mirror_free(mirror);
  mirror->host = host;
  mirror->bytes = (size_t)count * item_size;
  return SXL_OK;
}

int32_t sxl_mirror_peek(struct sxl_mirror *mirror, size_t bytes) {
  if (mirror->host_stale) {
    SXL_TRY(mirror->space->pull(mirror->space, mirror, bytes));
    mirror->host_stale = bytes < mirror->bytes;
  }
  return SXL_OK;
}

int32_t sxl_mirror_fetch(struct sxl_mirror *mirror, struct sxl_space *space) {
  if (space == NULL || space != mirror->space) {
    SXL_TRY(sxl_mirror_peek(mirror, mirror->bytes));
  }
  if (space == NULL) {
    return SXL_OK;
  }
  if (space != mirror->space) {
    detach(mirror);
    SXL_TRY(space->attach(space, mirror));
    mirror->space = sxl_object_retain(space, space->object.class);
    mirror->device_stale = mirror->defined;
  }
  if (mirror->device_stale) {
    SXL_TRY(space->push(space, mirror));
    mirror->device_stale = false;
  }
  return SXL_OK;
}
