/* A device's context, and its memory. */
#include "backends/opencl/device.h"

#include "base/memory.h"

static struct sxl_cl_device *device_of(struct sxl_space *space) {
  return (struct sxl_cl_device *)space;
}

/* A CPU device works in the host's array itself. Reading or writing such a buffer at its own
 * address is how OpenCL 1.2 makes the two sides agree, and copies nothing. */
static int32_t attach(struct sxl_space *space, struct sxl_mirror *buffer) {
  const struct sxl_cl_device *device = device_of(space);
  SXL_TRY(sxl_cl_check_process());
  SXL_CHECK(buffer->bytes <= device->largest_buffer, SXL_ERROR_MEMORY,
            "the job needs a buffer of %zu bytes, but %s allows only %" PRIu64, buffer->bytes,
            device->gpu.head.info.name, (uint64_t)device->largest_buffer);
  const bool shares = buffer->in_place = !sxl_acts_as_gpu(&device->gpu);
  CL_CREATE(buffer->handle, clCreateBuffer, device->context,
            CL_MEM_READ_WRITE | (shares ? CL_MEM_USE_HOST_PTR : 0), buffer->bytes,
            shares ? buffer->host : NULL);
  return SXL_OK;
}

static void detach(struct sxl_space *space, struct sxl_mirror *buffer) {
  (void)space;
  if (!sxl_cl_is_forked()) {
    sxl_cl.clReleaseMemObject(buffer->handle);
  }
}

static int32_t push(struct sxl_space *space, const struct sxl_mirror *buffer, size_t offset,
                    size_t bytes) {
  SXL_TRY(sxl_cl_check_process());
  CL_TRY(clEnqueueWriteBuffer, device_of(space)->queue, buffer->handle, CL_TRUE, offset, bytes,
         (const char *)buffer->host + offset, 0, NULL, NULL);
  return SXL_OK;
}

static int32_t pull(struct sxl_space *space, const struct sxl_mirror *buffer, size_t offset,
                    size_t bytes) {
  SXL_TRY(sxl_cl_check_process());
  CL_TRY(clEnqueueReadBuffer, device_of(space)->queue, buffer->handle, CL_TRUE, offset, bytes,
         (char *)buffer->host + offset, 0, NULL, NULL);
  return SXL_OK;
}

static void finalize(struct sxl_object *object) {
  struct sxl_cl_device *device = (struct sxl_cl_device *)object;
  sxl_gpu_release_programs(&device->gpu);
  if (!sxl_cl_is_forked()) {
    if (device->queue != NULL) {
      sxl_cl.clReleaseCommandQueue(device->queue);
    }
    if (device->context != NULL) {
      sxl_cl.clReleaseContext(device->context);
    }
  }
  sxl_device_finalize(object);
}

static void CL_CALLBACK notify(const char *message, const void *detail, size_t detail_bytes,
                               void *device) {
  (void)detail;
  (void)detail_bytes;
  sxl_device_report(device, message);
}

static int32_t create_queue(struct sxl_cl_device *device, cl_platform_id platform) {
  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform,
                                              0};
  CL_CREATE(device->context, clCreateContext, properties, 1, &device->id, notify, device);
  CL_CREATE(device->queue, clCreateCommandQueue, device->context, device->id, 0);
  return SXL_OK;
}

static int32_t adopt_queue(struct sxl_cl_device *device, cl_command_queue queue) {
  cl_context context = NULL;
  CL_TRY(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
  CL_TRY(clRetainContext, context);
  device->context = context;
  CL_TRY(clRetainCommandQueue, queue);
  device->queue = queue;
  return SXL_OK;
}

static int32_t connect(struct sxl_cl_device *device, cl_command_queue queue) {
  cl_platform_id platform = NULL;
  SXL_TRY(sxl_cl_locate(&device->gpu.head.info, &platform, &device->id));
  cl_device_type type = 0;
  CL_TRY(clGetDeviceInfo, device->id, CL_DEVICE_TYPE, sizeof type, &type, NULL);
  device->gpu.is_cpu = (type & CL_DEVICE_TYPE_CPU) && !(type & CL_DEVICE_TYPE_GPU);
  cl_uint vector_width = 0;
  CL_TRY(clGetDeviceInfo, device->id, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, sizeof vector_width,
         &vector_width, NULL);
  device->gpu.vector_width = (int)vector_width;
  CL_TRY(clGetDeviceInfo, device->id, CL_DEVICE_MAX_WORK_GROUP_SIZE,
         sizeof device->gpu.largest_team, &device->gpu.largest_team, NULL);
  CL_TRY(clGetDeviceInfo, device->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof device->largest_buffer,
         &device->largest_buffer, NULL);
  return queue != NULL ? adopt_queue(device, queue) : create_queue(device, platform);
}

int32_t sxl_opencl_open(const struct sxl_device_info *info, void *queue,
                        struct sxl_device **device) {
  static const struct sxl_class class = {"OpenCL device", finalize};
  struct sxl_cl_device *opened = sxl_gpu_create(&class, sizeof *opened, info, &sxl_cl_driver);
  if (opened == NULL) {
    return SXL_ERROR_MEMORY;
  }
  struct sxl_space *space = opened->gpu.head.space;
  space->attach = attach;
  space->detach = detach;
  space->push = push;
  space->pull = pull;
  SXL_TRY(sxl_release_if_failed(opened, connect(opened, queue)));
  *device = &opened->gpu.head;
  return SXL_OK;
}
