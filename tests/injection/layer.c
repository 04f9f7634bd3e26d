#include "layer.h"

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_layer.h>

#include <string.h>

enum { GOOD_LAUNCHES = 3 };

static int32_t fail_late_launches(const char *call) {
  static atomic_int launches;
  return strcmp(call, "clFinish") == 0 && ++launches > GOOD_LAUNCHES ? CL_OUT_OF_RESOURCES : 0;
}

struct layer layer = {.injected_error = fail_late_launches};

static const cl_icd_dispatch *driver;
static _Thread_local bool inside;

bool is_in_driver(void) {
  return inside;
}

/* The last parameter is a1, the one before it a2, and so on. */
#define TAKE1(type) type a1
#define TAKE2(type, ...) type a2, TAKE1(__VA_ARGS__)
#define TAKE3(type, ...) type a3, TAKE2(__VA_ARGS__)
#define TAKE4(type, ...) type a4, TAKE3(__VA_ARGS__)
#define TAKE5(type, ...) type a5, TAKE4(__VA_ARGS__)
#define TAKE6(type, ...) type a6, TAKE5(__VA_ARGS__)
#define TAKE7(type, ...) type a7, TAKE6(__VA_ARGS__)
#define TAKE8(type, ...) type a8, TAKE7(__VA_ARGS__)
#define TAKE9(type, ...) type a9, TAKE8(__VA_ARGS__)
#define PASS1 a1
#define PASS2 a2, PASS1
#define PASS3 a3, PASS2
#define PASS4 a4, PASS3
#define PASS5 a5, PASS4
#define PASS6 a6, PASS5
#define PASS7 a7, PASS6
#define PASS8 a8, PASS7
#define PASS9 a9, PASS8

/* A call that gives `gain` references. A release is never failed, and a failed clFinish() has
 * waited, as that of a real driver does. */
#define CALL(name, gain, count, ...) \
  static cl_int CL_API_CALL own_##name(TAKE##count(__VA_ARGS__)) { \
    const cl_int injected = (gain) < 0 ? 0 : layer.injected_error(#name); \
    inside = true; \
    const bool goes_on = injected == 0 || strcmp(#name, "clFinish") == 0; \
    const cl_int code = goes_on ? driver->name(PASS##count) : injected; \
    inside = false; \
    layer.references += code == CL_SUCCESS ? (gain) : 0; \
    return injected != 0 ? injected : code; \
  }

#define CREATION(name, result, count, ...) \
  static result CL_API_CALL own_##name(TAKE##count(__VA_ARGS__)) { \
    *a1 = layer.injected_error(#name); \
    inside = true; \
    result created = *a1 == 0 ? driver->name(PASS##count) : NULL; \
    inside = false; \
    layer.references += created != NULL; \
    return created; \
  }

typedef void(CL_CALLBACK *context_notice)(const char *, const void *, size_t, void *);
typedef void(CL_CALLBACK *build_notice)(cl_program, void *);

#define ANSWER size_t, void *, size_t *
#define EVENTS cl_uint, const cl_event *, cl_event *

#define FUNCTIONS(CALL, CREATION) \
  CALL(clBuildProgram, 0, 6, cl_program, cl_uint, const cl_device_id *, const char *, \
       build_notice, void *) \
  CALL(clEnqueueCopyBuffer, 0, 9, cl_command_queue, cl_mem, cl_mem, size_t, size_t, size_t, \
       EVENTS) \
  CALL(clEnqueueFillBuffer, 0, 9, cl_command_queue, cl_mem, const void *, size_t, size_t, size_t, \
       EVENTS) \
  CALL(clEnqueueNDRangeKernel, 0, 9, cl_command_queue, cl_kernel, cl_uint, const size_t *, \
       const size_t *, const size_t *, EVENTS) \
  CALL(clEnqueueReadBuffer, 0, 9, cl_command_queue, cl_mem, cl_bool, size_t, size_t, void *, \
       EVENTS) \
  CALL(clEnqueueWriteBuffer, 0, 9, cl_command_queue, cl_mem, cl_bool, size_t, size_t, \
       const void *, EVENTS) \
  CALL(clFinish, 0, 1, cl_command_queue) \
  CALL(clGetCommandQueueInfo, 0, 5, cl_command_queue, cl_command_queue_info, ANSWER) \
  CALL(clGetDeviceIDs, 0, 5, cl_platform_id, cl_device_type, cl_uint, cl_device_id *, cl_uint *) \
  CALL(clGetDeviceInfo, 0, 5, cl_device_id, cl_device_info, ANSWER) \
  CALL(clGetKernelArgInfo, 0, 6, cl_kernel, cl_uint, cl_kernel_arg_info, ANSWER) \
  CALL(clGetKernelInfo, 0, 5, cl_kernel, cl_kernel_info, ANSWER) \
  CALL(clGetKernelWorkGroupInfo, 0, 6, cl_kernel, cl_device_id, cl_kernel_work_group_info, ANSWER) \
  CALL(clGetPlatformInfo, 0, 5, cl_platform_id, cl_platform_info, ANSWER) \
  CALL(clGetProgramBuildInfo, 0, 6, cl_program, cl_device_id, cl_program_build_info, ANSWER) \
  CALL(clGetProgramInfo, 0, 5, cl_program, cl_program_info, ANSWER) \
  CALL(clReleaseCommandQueue, -1, 1, cl_command_queue) \
  CALL(clReleaseContext, -1, 1, cl_context) \
  CALL(clReleaseKernel, -1, 1, cl_kernel) \
  CALL(clReleaseMemObject, -1, 1, cl_mem) \
  CALL(clReleaseProgram, -1, 1, cl_program) \
  CALL(clRetainCommandQueue, 1, 1, cl_command_queue) \
  CALL(clRetainContext, 1, 1, cl_context) \
  CALL(clSetKernelArg, 0, 4, cl_kernel, cl_uint, size_t, const void *) \
  CREATION(clCreateBuffer, cl_mem, 5, cl_context, cl_mem_flags, size_t, void *, cl_int *) \
  CREATION(clCreateCommandQueue, cl_command_queue, 4, cl_context, cl_device_id, \
           cl_command_queue_properties, cl_int *) \
  CREATION(clCreateContext, cl_context, 6, const cl_context_properties *, cl_uint, \
           const cl_device_id *, context_notice, void *, cl_int *) \
  CREATION(clCreateKernel, cl_kernel, 3, cl_program, const char *, cl_int *) \
  CREATION(clCreateProgramWithBinary, cl_program, 7, cl_context, cl_uint, const cl_device_id *, \
           const size_t *, const unsigned char **, cl_int *, cl_int *) \
  CREATION(clCreateProgramWithSource, cl_program, 5, cl_context, cl_uint, const char **, \
           const size_t *, cl_int *)

FUNCTIONS(CALL, CREATION)

#define ENTRY(name, ...) .name = own_##name,
static const cl_icd_dispatch dispatch = {FUNCTIONS(ENTRY, ENTRY)};

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
cl_int CL_API_CALL clGetLayerInfo(cl_layer_info name, size_t capacity, void *value, size_t *size) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (name != CL_LAYER_API_VERSION || capacity < sizeof version || size != NULL) {
    return CL_INVALID_VALUE;
  }
  memcpy(value, &version, sizeof version);
  return CL_SUCCESS;
}

cl_int CL_API_CALL clInitLayer(cl_uint entries, const cl_icd_dispatch *target, cl_uint *own_entries,
                               const cl_icd_dispatch **own) {
  const cl_uint known = sizeof dispatch / sizeof(void *);
  driver = target;
  layer.is_loaded = true;
  *own = &dispatch;
  *own_entries = entries < known ? entries : known;
  return CL_SUCCESS;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
