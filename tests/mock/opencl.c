#include "mock/mock.h"

#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* The signatures are OpenCL's.
 * NOLINTBEGIN(misc-unused-parameters, readability-inconsistent-declaration-parameter-name) */

struct mock mock;

struct _cl_platform_id {
  const char *name;
};

struct _cl_device_id {
  int platform;
  const char *name;
  cl_device_type type;
  bool has_doubles;
  cl_bool available;
};

static struct _cl_platform_id all_platforms[] = {
    {"Acme Vision"}, {"Empty Platform"}, {"Zenith Compute"}};
static struct _cl_device_id all_devices[] = {
    {0, "Toy GPU", CL_DEVICE_TYPE_GPU, false, CL_TRUE},
    {0, "  Plain CPU", CL_DEVICE_TYPE_CPU, true, CL_TRUE},
    {2, "Z100 GPU", CL_DEVICE_TYPE_GPU, true, CL_TRUE},
    {2, "Busy Card", CL_DEVICE_TYPE_ACCELERATOR, true, CL_FALSE}};

static cl_int attempt(const char *name) {
  if (++mock.calls != mock.failing_call &&
      (mock.failing_name == NULL || strcmp(name, mock.failing_name) != 0)) {
    return CL_SUCCESS;
  }
  mock.failed_name = name;
  return mock.failing_code;
}

#define MAY_FAIL() \
  do { \
    const cl_int code = attempt(__func__); \
    if (code != CL_SUCCESS) { \
      return code; \
    } \
  } while (0)

static void *create(const char *name, size_t bytes, cl_int *code) {
  *code = attempt(name);
  mock.live_objects += *code == CL_SUCCESS;
  return *code == CL_SUCCESS ? calloc(bytes, 1) : NULL;
}

static cl_int release(void *object) {
  ++mock.calls;
  --mock.live_objects;
  free(object);
  return CL_SUCCESS;
}

struct question {
  size_t capacity;
  void *answer;
  size_t *size;
};

static cl_int answer(struct question question, const void *value, size_t bytes) {
  if (question.size != NULL) {
    *question.size = bytes;
  }
  if (question.answer != NULL && question.capacity < bytes) {
    return CL_INVALID_VALUE;
  }
  if (question.answer != NULL) {
    memcpy(question.answer, value, bytes);
  }
  return CL_SUCCESS;
}

static cl_int answer_text(struct question question, const char *text) {
  return answer(question, text, strlen(text) + 1);
}

#define ANSWER(type, value) answer(question, &(type){value}, sizeof(type))

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id *platforms, cl_uint *count) {
  enum { PLATFORM_NOT_FOUND_KHR = -1001 };
  MAY_FAIL();
  for (*count = 0; (int)*count < mock.platforms; ++*count) {
    platforms[*count] = &all_platforms[*count];
  }
  return *count > 0 ? CL_SUCCESS : PLATFORM_NOT_FOUND_KHR;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity,
                         void *value, size_t *size) {
  MAY_FAIL();
  const char *version = mock.platform_version != NULL ? mock.platform_version : "OpenCL 1.2 mock";
  return answer_text((struct question){capacity, value, size},
                     name == CL_PLATFORM_VERSION ? version : platform->name);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                      cl_device_id *devices, cl_uint *count) {
  MAY_FAIL();
  *count = 0;
  for (size_t i = 0; i < sizeof all_devices / sizeof *all_devices; ++i) {
    if (&all_platforms[all_devices[i].platform] == platform) {
      devices[(*count)++] = &all_devices[i];
    }
  }
  return *count > 0 ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t capacity, void *value,
                       size_t *size) {
  const struct question question = {capacity, value, size};
  /* Refusing this query is how a device says that it has no doubles, so it never fails on
   * request. */
  if (name == CL_DEVICE_DOUBLE_FP_CONFIG) {
    return device->has_doubles ? ANSWER(cl_device_fp_config, CL_FP_FMA | CL_FP_DENORM)
                               : CL_INVALID_VALUE;
  }
  MAY_FAIL();
  switch (name) {
  case CL_DEVICE_NAME:
    return answer_text(question, device->name);
  case CL_DEVICE_VERSION:
    return answer_text(question, mock.gpu_version != NULL && device->type == CL_DEVICE_TYPE_GPU
                                     ? mock.gpu_version
                                     : "OpenCL 1.2 mock");
  case CL_DEVICE_TYPE:
    return ANSWER(cl_device_type, device->type);
  case CL_DEVICE_AVAILABLE:
    return ANSWER(cl_bool, device->available);
  case CL_DEVICE_COMPILER_AVAILABLE:
    return ANSWER(cl_bool, CL_TRUE);
  case CL_DEVICE_MAX_COMPUTE_UNITS:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE:
    return ANSWER(cl_uint, 4);
  case CL_DEVICE_MAX_WORK_GROUP_SIZE:
    return ANSWER(size_t, 256);
  case CL_DEVICE_GLOBAL_MEM_SIZE:
    return ANSWER(cl_ulong, 4UL * MOCK_LARGEST_BUFFER);
  case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
    return ANSWER(cl_ulong, MOCK_LARGEST_BUFFER);
  default:
    return CL_INVALID_VALUE;
  }
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices,
                           void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *),
                           void *user, cl_int *code) {
  mock.notify = notify;
  mock.notify_user = user;
  return create(__func__, 1, code);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *code) {
  return create(__func__, 1, code);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host,
                      cl_int *code) {
  return create(__func__, bytes, code);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **lines,
                                     const size_t *lengths, cl_int *code) {
  for (cl_uint i = 0; i < count; ++i) {
    mock.needed_a_file |= strstr(lines[i], "#include \"") != NULL;
  }
  return create(__func__, 1, code);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void(CL_CALLBACK *notify)(cl_program, void *),
                      void *user) {
  ++mock.builds;
  mock.needed_a_file |= strstr(options, "-I") != NULL;
  mock.has_superinstructions = strstr(options, "-DSXL_SUPERINSTRUCTIONS") != NULL;
  return attempt(__func__);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name,
                             size_t capacity, void *value, size_t *size) {
  return answer_text((struct question){capacity, value, size}, MOCK_BUILD_LOG);
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *code) {
  return create(__func__, 1, code);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t bytes, const void *value) {
  return attempt(__func__);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint waits, const cl_event *wait_list, cl_event *event) {
  return *global > 0 && *global % *local == 0 ? attempt(__func__) : CL_INVALID_WORK_GROUP_SIZE;
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t bytes, void *host, cl_uint waits, const cl_event *wait_list,
                           cl_event *event) {
  MAY_FAIL();
  mock.bytes_moved += (int)bytes;
  memcpy(host, (char *)buffer + offset, bytes);
  return CL_SUCCESS;
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t bytes, const void *host, cl_uint waits,
                            const cl_event *wait_list, cl_event *event) {
  MAY_FAIL();
  mock.bytes_moved += (int)bytes;
  memcpy((char *)buffer + offset, host, bytes);
  return CL_SUCCESS;
}

cl_int clFinish(cl_command_queue queue) {
  return attempt(__func__);
}

cl_int clReleaseCommandQueue(cl_command_queue queue) {
  return release(queue);
}

cl_int clReleaseContext(cl_context context) {
  return release(context);
}

cl_int clReleaseKernel(cl_kernel kernel) {
  return release(kernel);
}

cl_int clReleaseMemObject(cl_mem buffer) {
  return release(buffer);
}

cl_int clReleaseProgram(cl_program program) {
  return release(program);
}
/* NOLINTEND(misc-unused-parameters, readability-inconsistent-declaration-parameter-name) */
