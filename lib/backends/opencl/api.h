/* The OpenCL functions that we use. The ICD loader is opened at the first need, so that the library
 * loads where there is no OpenCL. */
#ifndef SXL_BACKENDS_OPENCL_API_H
#define SXL_BACKENDS_OPENCL_API_H

#include "base/error.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <stdbool.h>

#define SXL_CL_FUNCTIONS(X) \
  X(clBuildProgram) \
  X(clCreateBuffer) \
  X(clCreateCommandQueue) \
  X(clCreateContext) \
  X(clCreateKernel) \
  X(clCreateProgramWithBinary) \
  X(clCreateProgramWithSource) \
  X(clEnqueueCopyBuffer) \
  X(clEnqueueFillBuffer) \
  X(clEnqueueNDRangeKernel) \
  X(clEnqueueReadBuffer) \
  X(clEnqueueWriteBuffer) \
  X(clFinish) \
  X(clGetCommandQueueInfo) \
  X(clGetDeviceIDs) \
  X(clGetDeviceInfo) \
  X(clGetKernelArgInfo) \
  X(clGetKernelInfo) \
  X(clGetKernelWorkGroupInfo) \
  X(clGetPlatformIDs) \
  X(clGetPlatformInfo) \
  X(clGetProgramBuildInfo) \
  X(clGetProgramInfo) \
  X(clReleaseCommandQueue) \
  X(clReleaseContext) \
  X(clReleaseKernel) \
  X(clReleaseMemObject) \
  X(clReleaseProgram) \
  X(clRetainCommandQueue) \
  X(clRetainContext) \
  X(clSetKernelArg)

struct sxl_cl_api {
#define SXL_CL_MEMBER(name) __typeof__(name) *(name);
  SXL_CL_FUNCTIONS(SXL_CL_MEMBER)
};

extern struct sxl_cl_api sxl_cl;

/* Opens the loader, once. Returns false if there is none. */
bool sxl_cl_load(void);

/* A driver's threads do not survive fork(), and a child that calls it hangs. */
bool sxl_cl_is_forked(void);
int32_t sxl_cl_check_process(void);

/* Records the name of an OpenCL error and of the call that gave it, and returns our status. */
int32_t sxl_cl_fail(cl_int code, const char *call);

static inline int32_t sxl_cl_status(cl_int code, const char *call) {
  return code == CL_SUCCESS ? SXL_OK : sxl_cl_fail(code, call);
}

/* Calls a function that returns its error code. */
#define CL_TRY(name, ...) SXL_TRY(sxl_cl_status(sxl_cl.name(__VA_ARGS__), #name))

/* Calls a function that returns an object, and takes the address of its error code last. */
#define CL_CREATE(result, name, ...) \
  do { \
    cl_int code = CL_SUCCESS; \
    (result) = sxl_cl.name(__VA_ARGS__, &code); \
    SXL_TRY(sxl_cl_status(code, #name)); \
  } while (0)

#endif
