/* Builds the kernels' source, once for each set of options. */
#include "backends/opencl/device.h"
#include "base/memory.h"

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

static int32_t create_program(const struct sxl_cl_device *device, const char *appendix,
                              cl_program *program) {
  const char **lines = NULL;
  SXL_NEW(lines, sxl_kernel_source_lines + 1);
  memcpy(lines, sxl_kernel_source, sxl_kernel_source_lines * sizeof *lines);
  lines[sxl_kernel_source_lines] = appendix;
  cl_int code = CL_SUCCESS;
  *program = sxl_cl.clCreateProgramWithSource(
      device->context, sxl_kernel_source_lines + (*appendix != '\0'), lines, NULL, &code);
  free(lines);
  return sxl_cl_status(code, "clCreateProgramWithSource");
}

static int32_t build(const struct sxl_cl_device *device, struct sxl_cl_program *entry) {
  SXL_TRY(create_program(device, entry->appendix, &entry->program));
  const int32_t status = sxl_cl_status(
      sxl_cl.clBuildProgram(entry->program, 1, &device->id, entry->options, NULL, NULL),
      "clBuildProgram");
  if (status != SXL_OK) {
    sxl_cl_append_build_log(device, entry->program);
    sxl_cl.clReleaseProgram(entry->program);
  }
  return status;
}

static int32_t find_or_build(struct sxl_cl_device *device, const char *options,
                             const char *appendix, cl_program *program) {
  for (int64_t i = 0; i < device->program_count; ++i) {
    const struct sxl_cl_program *entry = &device->programs[i];
    if (strcmp(entry->options, options) == 0 && strcmp(entry->appendix, appendix) == 0) {
      *program = entry->program;
      return SXL_OK;
    }
  }
  SXL_RESERVE(device->programs, device->program_capacity, device->program_count + 1);
  struct sxl_cl_program *entry = &device->programs[device->program_count];
  (void)snprintf(entry->options, sizeof entry->options, "%s", options);
  entry->appendix = sxl_duplicate(appendix);
  const int32_t status = entry->appendix != NULL ? build(device, entry) : SXL_ERROR_MEMORY;
  if (status != SXL_OK) {
    free(entry->appendix);
    return status;
  }
  ++device->program_count;
  *program = entry->program;
  return SXL_OK;
}

int32_t sxl_cl_create_kernel(struct sxl_cl_device *device, const char *options,
                             const char *appendix, const char *name, cl_kernel *kernel) {
  cl_program program = NULL;
  pthread_mutex_lock(&device->program_mutex);
  const int32_t status = find_or_build(device, options, appendix, &program);
  pthread_mutex_unlock(&device->program_mutex);
  SXL_TRY(status);
  CL_CREATE(*kernel, clCreateKernel, program, name);
  return SXL_OK;
}
