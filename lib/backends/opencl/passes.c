/* Builds and launches passes. Each is a program of its own, so a job builds only those it runs. */
#include "backends/opencl/engine.h"

#include <stdio.h>
#include <string.h>

enum { USUAL_TEAM = 128, WORKERS_PER_GPU_UNIT = 16384, WORKERS_PER_CPU_UNIT = 8 };

#define PASS_NAME(kind, name) #name,
static const char *const names[SXL_PASS_KINDS] = {SXL_PASSES(PASS_NAME)};

static int32_t find_kernel(struct sxl_engine *engine, const struct sxl_pass *pass, int threads,
                           cl_kernel *kernel) {
  struct sxl_cl_pass *built = &engine->passes[pass->kind];
  char options[BUILD_OPTION_BYTES];
  (void)snprintf(options, sizeof options,
                 "-w -DSXL_PASS=%s -DSXL_LANES=%d -DSXL_THREADS=%d -DSXL_STAGED=%d "
                 "-DSXL_STAGE_WORDS=%d %s",
                 names[pass->kind], pass->lanes > 0 ? pass->lanes : 1, threads,
                 sxl_cl_acts_as_gpu(engine->device), pass->stage_words > 0 ? pass->stage_words : 1,
                 pass->defines != NULL ? pass->defines : "");
  if (strcmp(options, built->options) != 0) {
    cl_kernel fresh = NULL;
    SXL_TRY(sxl_cl_create_kernel(engine->device, options, "", "run_pass", &fresh));
    sxl_cl_release_kernel(built->kernel);
    built->kernel = fresh;
    memcpy(built->options, options, sizeof options);
  }
  *kernel = built->kernel;
  return SXL_OK;
}

/* Whole teams, one at the least. */
static int64_t count_workers(const struct sxl_cl_device *device, const struct sxl_pass *pass,
                             int threads) {
  const int64_t filling =
      device->head.info.compute_units *
      (device->is_cpu ? WORKERS_PER_CPU_UNIT * (int64_t)threads : (int64_t)WORKERS_PER_GPU_UNIT);
  const int64_t teams = (sxl_pass_workers(pass, pass->lanes, filling) + threads - 1) / threads;
  return teams * threads;
}

int32_t sxl_cl_run_pass(struct sxl_engine *engine, struct sxl_pass *pass) {
  const struct sxl_cl_device *device = engine->device;
  SXL_TRY(sxl_cl_check_process());
  const int threads = sxl_cl_team_threads(device, pass->team > 0 ? pass->team : USUAL_TEAM);
  cl_kernel kernel = NULL;
  SXL_TRY(find_kernel(engine, pass, threads, &kernel));
  for (cl_uint array = 0; array < SXL_PASS_ARRAYS; ++array) {
    SXL_TRY(sxl_cl_bind(kernel, array, pass->arrays[array]));
  }
  CL_TRY(clSetKernelArg, kernel, SXL_PASS_ARRAYS, pass->settings_bytes, pass->settings);
  pass->workers = count_workers(device, pass, threads);
  pass->teams = pass->workers / threads;
  const size_t global = (size_t)pass->workers;
  const size_t local = (size_t)threads;
  CL_TRY(clEnqueueNDRangeKernel, device->queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL);
  if (!pass->is_followed || !sxl_cl_acts_as_gpu(device)) {
    CL_TRY(clFinish, device->queue);
  }
  return SXL_OK;
}
