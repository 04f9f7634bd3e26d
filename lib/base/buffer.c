#include "base/buffer.h"

#include "base/memory.h"

static void detach(struct sxl_buffer *buffer) {
  struct sxl_space *space = buffer->space;
  if (space != NULL) {
    space->detach(space, buffer);
    buffer->space = NULL;
    sxl_object_release(space, space->object.class);
  }
}

void sxl_buffer_free(struct sxl_buffer *buffer) {
  detach(buffer);
  free(buffer->host);
  *buffer = (struct sxl_buffer){0};
}

int32_t sxl_buffer_reserve(struct sxl_buffer *buffer, int64_t count, size_t item_size) {
  /* OpenCL has no empty buffers. */
  count = count > 0 ? count : 1;
  if ((uint64_t)count <= buffer->bytes / item_size) {
    return SXL_OK;
  }
  void *host = sxl_allocate_aligned(count, item_size);
  if (host == NULL) {
    return SXL_ERROR_MEMORY;
  }
  sxl_buffer_free(buffer);
  buffer->host = host;
  buffer->bytes = (size_t)count * item_size;
  return SXL_OK;
}

int32_t sxl_buffer_peek(struct sxl_buffer *buffer, size_t bytes) {
  if (buffer->host_stale) {
    SXL_TRY(buffer->space->pull(buffer->space, buffer, bytes));
    buffer->host_stale = bytes < buffer->bytes;
  }
  return SXL_OK;
}

int32_t sxl_buffer_fetch(struct sxl_buffer *buffer, struct sxl_space *space) {
  if (space == NULL || space != buffer->space) {
    SXL_TRY(sxl_buffer_peek(buffer, buffer->bytes));
  }
  if (space == NULL) {
    return SXL_OK;
  }
  if (space != buffer->space) {
    detach(buffer);
    SXL_TRY(space->attach(space, buffer));
    buffer->space = sxl_object_retain(space, space->object.class);
    buffer->device_stale = buffer->defined;
  }
  if (buffer->device_stale) {
    SXL_TRY(space->push(space, buffer));
    buffer->device_stale = false;
  }
  return SXL_OK;
}
