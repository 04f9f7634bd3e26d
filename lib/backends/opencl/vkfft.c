/* The only file that includes VkFFT, whose header is the whole library. */
#include "config.h"

#include "backends/opencl/vkfft.h"
#include "backends/opencl/vkfft_resources.h"
#include "base/memory.h"

#ifdef HAVE_VKFFT
#include <locale.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* VkFFT only writes kernels and enqueues them; optimising that would take a minute. */
#ifdef __clang__
#pragma clang optimize off
#else
#pragma GCC optimize("O0")
#endif

/* VkFFT must acquire everything through our resource list, print nothing, and leave the process's
 * locale alone. */
#define NOTED(name, ...) sxl_resources_note(sxl_cl.name(__VA_ARGS__), #name)
#define ENTERED(kind, name, code, ...) \
  sxl_resources_add(kind, sxl_cl.name(__VA_ARGS__, code), code, #name)
#define malloc(bytes) sxl_resources_allocate(bytes, 1)
#define calloc sxl_resources_allocate
#define free sxl_resources_release
#define clReleaseCommandQueue sxl_resources_release
#define clReleaseKernel sxl_resources_release
#define clReleaseMemObject sxl_resources_release
#define clReleaseProgram sxl_resources_release
#define clCreateBuffer(a, b, c, d, code) ENTERED(HELD_BUFFER, clCreateBuffer, code, a, b, c, d)
#define clCreateCommandQueue(a, b, c, code) ENTERED(HELD_QUEUE, clCreateCommandQueue, code, a, b, c)
#define clCreateKernel(a, b, code) ENTERED(HELD_KERNEL, clCreateKernel, code, a, b)
#define clCreateProgramWithBinary(a, b, c, d, e, f, code) \
  ENTERED(HELD_PROGRAM, clCreateProgramWithBinary, code, a, b, c, d, e, f)
#define clCreateProgramWithSource(a, b, c, d, code) \
  ENTERED(HELD_PROGRAM, clCreateProgramWithSource, code, a, b, c, d)
#define clBuildProgram(...) NOTED(clBuildProgram, __VA_ARGS__)
#define clEnqueueNDRangeKernel(...) NOTED(clEnqueueNDRangeKernel, __VA_ARGS__)
#define clEnqueueWriteBuffer(...) NOTED(clEnqueueWriteBuffer, __VA_ARGS__)
#define clFinish(...) NOTED(clFinish, __VA_ARGS__)
#define clGetDeviceInfo(...) NOTED(clGetDeviceInfo, __VA_ARGS__)
#define clGetProgramBuildInfo(...) NOTED(clGetProgramBuildInfo, __VA_ARGS__)
#define clGetProgramInfo(...) NOTED(clGetProgramInfo, __VA_ARGS__)
#define clSetKernelArg(...) NOTED(clSetKernelArg, __VA_ARGS__)
#undef printf
#define printf(...) ((void)0)
#define setlocale(category, name) NULL

/* VkFFT takes this as the most work-groups, and rounds it through a double, which would
 * overflow. */
#undef UINT64_MAX
#define UINT64_MAX (UINT64_C(1) << 62)

#define VKFFT_BACKEND 3
#include <vkFFT.h>
#undef free

/* VkFFT keeps the addresses of the handles. */
struct sxl_transform_plan {
  VkFFTApplication application;
  struct sxl_resources resources;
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

static int32_t status_of(const struct sxl_transform_plan *plan, VkFFTResult result,
                         const char *doing) {
  SXL_TRY(plan->resources.status);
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
  /* VkFFT prints numbers into its kernels' source code. This locale is for this thread alone. */
  const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  SXL_CHECK(plain != (locale_t)0, SXL_ERROR_MEMORY, "out of memory for a locale");
  const locale_t callers = uselocale(plain);
  sxl_resources_open(&plan->resources);
  const VkFFTResult result = initialize(&plan->application, configuration);
  uselocale(callers);
  freelocale(plain);
  plan->built = result == VKFFT_SUCCESS;
  return status_of(plan, result, "building");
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
  sxl_resources_open(&plan->resources);
  if (plan->built && !sxl_cl_is_forked()) {
    /* A failure may have left a transform under way, in the host's memory. */
    (sxl_cl.clFinish)(plan->queue);
    finalize(&plan->application);
  }
  sxl_resources_release_all();
  free(plan);
}

int32_t sxl_vkfft_enqueue(struct sxl_transform_plan *plan, bool backward) {
  SXL_TRY(sxl_cl_check_process());
  VkFFTLaunchParams parameters = {.commandQueue = &plan->queue};
  sxl_resources_open(&plan->resources);
  return status_of(plan, append(&plan->application, backward ? 1 : -1, &parameters), "launching");
}
#endif
