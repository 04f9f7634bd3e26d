#include "programs/buffer.h"
#include "base/locks.h"

static void finalize(struct sxl_object *object) {
  sxl_buffer *buffer = (sxl_buffer *)object;
  if (buffer->memory != NULL && !sxl_cl_is_forked()) {
    sxl_cl.clReleaseMemObject(buffer->memory);
  }
  pthread_mutex_destroy(&buffer->usage_mutex);
  sxl_controller_release(buffer->controller);
}

const struct sxl_class sxl_buffer_class = {"sxl_buffer", finalize};

static size_t bytes_of(const sxl_buffer *buffer, int64_t items) {
  return (size_t)items * buffer->type->bytes;
}

static int32_t fill(const sxl_buffer *buffer, int64_t begin, int64_t end, const void *value) {
  CL_TRY(clEnqueueFillBuffer, buffer->device->queue, buffer->memory, value, buffer->type->bytes,
         bytes_of(buffer, begin), bytes_of(buffer, end - begin), 0, NULL, NULL);
  CL_TRY(clFinish, buffer->device->queue);
  return SXL_OK;
}

/* Filling also makes a driver that allocates lazily report a lack of memory now. */
static int32_t allocate(sxl_buffer *buffer) {
  const int64_t capacity = buffer->count > 0 ? buffer->count : 1; /* OpenCL has no empty buffers. */
  CL_CREATE(buffer->memory, clCreateBuffer, buffer->device->context, CL_MEM_READ_WRITE,
            bytes_of(buffer, capacity), NULL);
  return fill(buffer, 0, capacity, &(union sxl_number){.bits64 = 0});
}

SXL_EXPORT int32_t sxl_buffer_create(sxl_controller *controller, const char *type, int64_t count,
                                     sxl_buffer **buffer) {
  SXL_CHECK_HANDLE(controller, sxl_controller_class);
  SXL_CHECK_POINTER(type);
  SXL_CHECK_POINTER(buffer);
  struct sxl_cl_device *device = NULL;
  const struct sxl_number_type *found = NULL;
  SXL_TRY(sxl_cl_device_of(controller, &device));
  SXL_TRY(sxl_number_type_find(type, &found));
  SXL_CHECK(count >= 0, SXL_ERROR_ARGUMENT, "a buffer cannot have %" PRId64 " items", count);
  SXL_CHECK((uint64_t)count <= device->largest_buffer / found->bytes, SXL_ERROR_MEMORY,
            "a buffer of %" PRId64 " of %s is too large: %s allows %" PRIu64 " bytes", count, type,
            device->gpu.head.info.name, (uint64_t)device->largest_buffer);
  sxl_buffer *created = sxl_object_create(&sxl_buffer_class, sizeof *created);
  if (created == NULL) {
    return SXL_ERROR_MEMORY;
  }
  pthread_mutex_init(&created->usage_mutex, NULL);
  created->controller = sxl_object_retain(controller, &sxl_controller_class);
  created->device = device;
  created->type = found;
  created->count = count;
  SXL_TRY(sxl_release_if_failed(created, allocate(created)));
  *buffer = created;
  return SXL_OK;
}

SXL_EXPORT void sxl_buffer_retain(sxl_buffer *buffer) {
  sxl_object_retain(buffer, &sxl_buffer_class);
}

SXL_EXPORT void sxl_buffer_release(sxl_buffer *buffer) {
  sxl_object_release(buffer, &sxl_buffer_class);
}

SXL_EXPORT int32_t sxl_buffer_identify(const sxl_buffer *buffer, const char **type,
                                       int64_t *count) {
  SXL_CHECK_HANDLE(buffer, sxl_buffer_class);
  SXL_CHECK_POINTER(type);
  SXL_CHECK_POINTER(count);
  *type = buffer->type->name;
  *count = buffer->count;
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_buffer_get_opencl(const sxl_buffer *buffer, void **memory) {
  SXL_CHECK_HANDLE(buffer, sxl_buffer_class);
  SXL_CHECK_POINTER(memory);
  SXL_TRY(sxl_cl_check_process());
  *memory = buffer->memory;
  return SXL_OK;
}

static int32_t check_access(const sxl_buffer *buffer, int64_t begin, int64_t end) {
  SXL_CHECK(0 <= begin && begin <= end && end <= buffer->count, SXL_ERROR_ARGUMENT,
            "[%" PRId64 ", %" PRId64 ") is not a range within the buffer's %" PRId64 " items",
            begin, end, buffer->count);
  return sxl_cl_check_process();
}

static void count_copy(sxl_buffer *buffer, struct sxl_transfers *flow, double start,
                       int64_t items) {
  const double seconds = sxl_now() - start;
  sxl_lock(&buffer->usage_mutex);
  flow->seconds += seconds;
  flow->bytes += (int64_t)bytes_of(buffer, items);
  sxl_unlock(&buffer->usage_mutex);
}

SXL_EXPORT int32_t sxl_buffer_write(sxl_buffer *buffer, int64_t begin, int64_t end,
                                    const void *values) {
  SXL_CHECK_HANDLE(buffer, sxl_buffer_class);
  SXL_CHECK_POINTER(values);
  SXL_TRY(check_access(buffer, begin, end));
  if (begin < end) {
    const double start = sxl_now();
    CL_TRY(clEnqueueWriteBuffer, buffer->device->queue, buffer->memory, CL_TRUE,
           bytes_of(buffer, begin), bytes_of(buffer, end - begin), values, 0, NULL, NULL);
    /* A blocking write promises only that the host's array is free again. */
    CL_TRY(clFinish, buffer->device->queue);
    count_copy(buffer, &buffer->usage.traffic.to_device, start, end - begin);
  }
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_buffer_read(sxl_buffer *buffer, int64_t begin, int64_t end, void *values) {
  SXL_CHECK_HANDLE(buffer, sxl_buffer_class);
  SXL_CHECK_POINTER(values);
  SXL_TRY(check_access(buffer, begin, end));
  if (begin < end) {
    const double start = sxl_now();
    CL_TRY(clEnqueueReadBuffer, buffer->device->queue, buffer->memory, CL_TRUE,
           bytes_of(buffer, begin), bytes_of(buffer, end - begin), values, 0, NULL, NULL);
    count_copy(buffer, &buffer->usage.traffic.to_host, start, end - begin);
  }
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_buffer_fill(sxl_buffer *buffer, int64_t begin, int64_t end,
                                   const void *value) {
  SXL_CHECK_HANDLE(buffer, sxl_buffer_class);
  SXL_CHECK_POINTER(value);
  SXL_TRY(check_access(buffer, begin, end));
  return begin < end ? fill(buffer, begin, end, value) : SXL_OK;
}

SXL_EXPORT int32_t sxl_buffer_copy(const sxl_buffer *source, int64_t begin, int64_t end,
                                   sxl_buffer *target, int64_t at) {
  SXL_CHECK_HANDLE(source, sxl_buffer_class);
  SXL_CHECK_HANDLE(target, sxl_buffer_class);
  SXL_CHECK(source->device == target->device, SXL_ERROR_ARGUMENT,
            "the buffers belong to different controllers");
  SXL_CHECK(source->type == target->type, SXL_ERROR_ARGUMENT,
            "the source holds %s, but the target holds %s", source->type->name, target->type->name);
  SXL_TRY(check_access(source, begin, end));
  const int64_t count = end - begin;
  SXL_CHECK(at >= 0 && at <= target->count - count, SXL_ERROR_ARGUMENT,
            "%" PRId64 " items at %" PRId64 " do not fit within the target's %" PRId64, count, at,
            target->count);
  SXL_CHECK(source != target || at >= end || at + count <= begin, SXL_ERROR_ARGUMENT,
            "the ranges [%" PRId64 ", %" PRId64 ") and [%" PRId64 ", %" PRId64 ") overlap", begin,
            end, at, at + count);
  if (count > 0) {
    CL_TRY(clEnqueueCopyBuffer, source->device->queue, source->memory, target->memory,
           bytes_of(source, begin), bytes_of(target, at), bytes_of(source, count), 0, NULL, NULL);
    CL_TRY(clFinish, source->device->queue);
  }
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_buffer_get_profile(const sxl_buffer *buffer, sxl_table **profile) {
  SXL_CHECK_HANDLE(buffer, sxl_buffer_class);
  SXL_CHECK_POINTER(profile);
  sxl_lock(&buffer->usage_mutex);
  const struct sxl_usage usage = buffer->usage;
  sxl_unlock(&buffer->usage_mutex);
  return sxl_usage_report(&usage, profile);
}
