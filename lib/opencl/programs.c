/* Builds the kernels' source, once for each set of options. */
#include "base/memory.h"
#include "opencl/device.h"

#include <stdio.h>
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

static int32_t find_or_build(struct sxl_cl_device *device, const char *options,
                             cl_program *program) {
  for (int64_t i = 0; i < device->program_count; ++i) {
    if (strcmp(device->programs[i].options, options) == 0) {
      *program = device->programs[i].program;
      return SXL_OK;
    }
  }
  SXL_RESERVE(device->programs, device->program_capacity, device->program_count + 1);
  CL_CREATE(*program, clCreateProgramWithSource, device->context, sxl_kernel_source_lines,
            (const char **)sxl_kernel_source, NULL);
  const int32_t status = sxl_cl_status(
      sxl_cl.clBuildProgram(*program, 1, &device->id, options, NULL, NULL), "clBuildProgram");
  if (status != SXL_OK) {
    sxl_cl_append_build_log(device, *program);
    sxl_cl.clReleaseProgram(*program);
    return status;
  }
  struct sxl_cl_program *entry = &device->programs[device->program_count++];
  (void)snprintf(entry->options, sizeof entry->options, "%s", options);
  entry->program = *program;
  return SXL_OK;
}

int32_t sxl_cl_create_kernel(struct sxl_cl_device *device, const char *options, const char *name,
                             cl_kernel *kernel) {
  cl_program program = NULL;
  pthread_mutex_lock(&device->program_mutex);
  const int32_t status = find_or_build(device, options, &program);
  pthread_mutex_unlock(&device->program_mutex);
  SXL_TRY(status);
  CL_CREATE(*kernel, clCreateKernel, program, name);
  return SXL_OK;
}
