/* The only file that includes VkFFT, whose header is the whole library. */
#include "config.h"

#include "base/memory.h"
#include "opencl/vkfft.h"

#ifdef HAVE_VKFFT
#include <locale.h>
#include <stdio.h>
#include <string.h>

/* VkFFT only writes kernels and enqueues them; optimising that would take a minute. */
#ifdef __clang__
#pragma clang optimize off
#else
#pragma GCC optimize("O0")
#endif

/* It must reach OpenCL through our table, print nothing, and leave the process's locale alone. */
#define clBuildProgram sxl_cl.clBuildProgram
#define clCreateBuffer sxl_cl.clCreateBuffer
#define clCreateCommandQueue sxl_cl.clCreateCommandQueue
#define clCreateKernel sxl_cl.clCreateKernel
#define clCreateProgramWithBinary sxl_cl.clCreateProgramWithBinary
#define clCreateProgramWithSource sxl_cl.clCreateProgramWithSource
#define clEnqueueNDRangeKernel sxl_cl.clEnqueueNDRangeKernel
#define clEnqueueWriteBuffer sxl_cl.clEnqueueWriteBuffer
#define clFinish sxl_cl.clFinish
#define clGetDeviceInfo sxl_cl.clGetDeviceInfo
#define clGetProgramBuildInfo sxl_cl.clGetProgramBuildInfo
#define clGetProgramInfo sxl_cl.clGetProgramInfo
#define clReleaseCommandQueue sxl_cl.clReleaseCommandQueue
#define clReleaseKernel sxl_cl.clReleaseKernel
#define clReleaseMemObject sxl_cl.clReleaseMemObject
#define clReleaseProgram sxl_cl.clReleaseProgram
#define clSetKernelArg sxl_cl.clSetKernelArg
#undef printf
#define printf(...) ((void)0)
#define setlocale(category, name) NULL

#define VKFFT_BACKEND 3
#include <vkFFT.h>

/* VkFFT keeps the addresses of the handles. */
struct sxl_transform_plan {
  VkFFTApplication application;
  bool built;
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
  cl_mem work;
  uint64_t bytes;
};

/* Calls through these keep static analysers out of 30,000 lines that are not ours. */
static __typeof__(initializeVkFFT) *volatile const initialize = initializeVkFFT;
static __typeof__(VkFFTAppend) *volatile const append = VkFFTAppend;
static __typeof__(deleteVkFFT) *volatile const finalize = deleteVkFFT;

static int32_t status_of(VkFFTResult result, const char *doing) {
  const bool full = result == VKFFT_ERROR_MALLOC_FAILED || result == VKFFT_ERROR_FAILED_TO_ALLOCATE;
  SXL_CHECK(!full, SXL_ERROR_MEMORY, "VkFFT ran out of memory while %s a transform", doing);
  SXL_CHECK(result == VKFFT_SUCCESS, SXL_ERROR_DEVICE, "VkFFT gave error %d while %s a transform",
            (int)result, doing);
  return SXL_OK;
}

static int32_t build(struct sxl_transform_plan *plan, const struct sxl_mesh *mesh) {
  VkFFTConfiguration configuration = {.FFTdim = (uint64_t)mesh->axes,
                                      .numberBatches = mesh->axes == 2 ? mesh->corner[2] : 1,
                                      .device = &plan->device,
                                      .context = &plan->context,
                                      .buffer = &plan->work,
                                      .bufferSize = &plan->bytes,
                                      .doublePrecision = 1,
                                      .performR2C = 1};
  for (int axis = 0; axis < mesh->axes; ++axis) {
    configuration.performZeropadding[axis] = 1;
    configuration.fft_zeropad_left[axis] = (uint64_t)mesh->corner[axis];
    configuration.fft_zeropad_right[axis] = configuration.size[axis] =
        2 * (uint64_t)mesh->corner[axis];
  }
  /* It prints numbers into the kernels' source. This locale is for this thread alone. */
  const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  SXL_CHECK(plain != (locale_t)0, SXL_ERROR_MEMORY, "out of memory for a locale");
  const locale_t callers = uselocale(plain);
  const VkFFTResult result = initialize(&plan->application, configuration);
  uselocale(callers);
  freelocale(plain);
  plan->built = result == VKFFT_SUCCESS;
  return status_of(result, "building");
}

int32_t sxl_vkfft_create(const struct sxl_cl_device *device, const struct sxl_mesh *mesh,
                         const struct sxl_mirror *work, struct sxl_transform_plan **plan) {
  SXL_NEW(*plan, 1);
  (*plan)->device = device->id;
  (*plan)->context = device->context;
  (*plan)->queue = device->queue;
  (*plan)->work = work->handle;
  (*plan)->bytes = work->bytes;
  return build(*plan, mesh);
}

void sxl_vkfft_destroy(struct sxl_transform_plan *plan) {
  if (plan->built && !sxl_cl_is_forked()) {
    /* A failure may have left a transform under way, in the host's memory. */
    clFinish(plan->queue);
    finalize(&plan->application);
  }
  free(plan);
}

int32_t sxl_vkfft_enqueue(struct sxl_transform_plan *plan, bool backward) {
  SXL_TRY(sxl_cl_check_process());
  VkFFTLaunchParams parameters = {.commandQueue = &plan->queue};
  return status_of(append(&plan->application, backward ? 1 : -1, &parameters), "launching");
}
#endif
