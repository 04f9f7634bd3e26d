/* Builds and runs our kernels through OpenCL. */
#include "backends/opencl/device.h"
#include "base/memory.h"

#include <string.h>

char *sxl_cl_build_log(const struct sxl_cl_device *device, cl_program program) {
  size_t bytes = 0;
  if (sxl_cl.clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes) !=
      CL_SUCCESS) {
    return NULL;
  }
  char *log = calloc(bytes + 1, 1);
  if (log != NULL && sxl_cl.clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, bytes,
                                                  log, NULL) != CL_SUCCESS) {
    free(log);
    return NULL;
  }
  return log;
}

void sxl_cl_append_build_log(const struct sxl_cl_device *device, cl_program program) {
  char *log = sxl_cl_build_log(device, program);
  if (log != NULL) {
    sxl_error_append("; the build log is:\n");
    sxl_error_append(log);
  }
  free(log);
}

static int32_t create_program(const struct sxl_cl_device *device,
                              const struct sxl_gpu_recipe *recipe, cl_program *program) {
  const char **lines = NULL;
  SXL_NEW(lines, sxl_kernel_source_lines + 2);
  cl_uint count = 0;
  lines[count] = recipe->preamble;
  count += *recipe->preamble != '\0';
  memcpy(lines + count, sxl_kernel_source, sxl_kernel_source_lines * sizeof *lines);
  count += sxl_kernel_source_lines;
  lines[count] = recipe->appendix;
  count += *recipe->appendix != '\0';
  cl_int code = CL_SUCCESS;
  *program = sxl_cl.clCreateProgramWithSource(device->context, count, lines, NULL, &code);
  free(lines);
  return sxl_cl_status(code, "clCreateProgramWithSource");
}

static int32_t build_program(const struct sxl_gpu *gpu, const struct sxl_gpu_recipe *recipe,
                             void **built) {
  const struct sxl_cl_device *device = (const struct sxl_cl_device *)gpu;
  cl_program program = NULL;
  SXL_TRY(create_program(device, recipe, &program));
  const int32_t status =
      sxl_cl_status(sxl_cl.clBuildProgram(program, 1, &device->id, recipe->options, NULL, NULL),
                    "clBuildProgram");
  if (status != SXL_OK) {
    sxl_cl_append_build_log(device, program);
    sxl_cl.clReleaseProgram(program);
    return status;
  }
  *built = program;
  return SXL_OK;
}

static void release_program(void *program) {
  if (!sxl_cl_is_forked()) {
    sxl_cl.clReleaseProgram(program);
  }
}

static int32_t create_kernel(void *program, const char *name, void **kernel) {
  CL_CREATE(*kernel, clCreateKernel, program, name);
  return SXL_OK;
}

static void release_kernel(void *kernel) {
  if (!sxl_cl_is_forked()) {
    sxl_cl.clReleaseKernel(kernel);
  }
}

static int32_t enqueue(const struct sxl_gpu *gpu, const struct sxl_gpu_call *call) {
  cl_uint parameter = 0;
  for (int i = 0; i < call->buffer_count; ++i) {
    cl_mem memory = call->buffers[i] != NULL ? call->buffers[i]->handle : NULL;
    CL_TRY(clSetKernelArg, call->kernel, parameter++, sizeof(cl_mem), &memory);
  }
  for (int i = 0; i < call->value_count; ++i) {
    CL_TRY(clSetKernelArg, call->kernel, parameter++, call->values[i].bytes,
           call->values[i].address);
  }
  const size_t local = (size_t)call->threads;
  const size_t global = local * (size_t)call->teams;
  CL_TRY(clEnqueueNDRangeKernel, ((const struct sxl_cl_device *)gpu)->queue, call->kernel, 1, NULL,
         &global, &local, 0, NULL, NULL);
  return SXL_OK;
}

static int32_t finish(const struct sxl_gpu *gpu) {
  CL_TRY(clFinish, ((const struct sxl_cl_device *)gpu)->queue);
  return SXL_OK;
}

const struct sxl_gpu_driver sxl_cl_driver = {.check_process = sxl_cl_check_process,
                                             .build_program = build_program,
                                             .release_program = release_program,
                                             .create_kernel = create_kernel,
                                             .release_kernel = release_kernel,
                                             .enqueue = enqueue,
                                             .finish = finish};
