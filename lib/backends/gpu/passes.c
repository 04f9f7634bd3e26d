/* Builds and launches passes. Each is a program of its own, so a job builds only those it runs. */
#include "backends/gpu/engine.h"

#include <stdio.h>
#include <string.h>

enum { USUAL_TEAM = 128, WORKERS_PER_GPU_UNIT = 16384, WORKERS_PER_CPU_UNIT = 8 };

static int32_t find_kernel(struct sxl_engine *engine, const struct sxl_pass *pass, int threads,
                           void **kernel) {
  struct sxl_gpu_pass *built = &engine->passes[pass->kind];
  char options[BUILD_OPTION_BYTES];
  (void)snprintf(options, sizeof options,
                 "-w -DSXL_PASS=%s -DSXL_LANES=%d -DSXL_THREADS=%d -DSXL_STAGED=%d "
                 "-DSXL_STAGE_WORDS=%d %s",
                 sxl_pass_names[pass->kind], pass->lanes > 0 ? pass->lanes : 1, threads,
                 sxl_acts_as_gpu(engine->gpu), pass->stage_words > 0 ? pass->stage_words : 1,
                 pass->defines != NULL ? pass->defines : "");
  if (strcmp(options, built->options) != 0) {
    void *fresh = NULL;
    SXL_TRY(sxl_gpu_create_kernel(engine->gpu, &(struct sxl_gpu_recipe){options, "", ""},
                                  "run_pass", &fresh));
    sxl_gpu_replace_kernel(engine->gpu, &built->kernel, fresh);
    memcpy(built->options, options, sizeof options);
  }
  *kernel = built->kernel;
  return SXL_OK;
}

/* The workers make up whole teams, and at least one. */
static int64_t count_workers(const struct sxl_gpu *gpu, const struct sxl_pass *pass, int threads) {
  const int64_t filling =
      gpu->head.info.compute_units *
      (gpu->is_cpu ? WORKERS_PER_CPU_UNIT * (int64_t)threads : (int64_t)WORKERS_PER_GPU_UNIT);
  const int64_t teams = (sxl_pass_workers(pass, pass->lanes, filling) + threads - 1) / threads;
  return teams * threads;
}

int32_t sxl_gpu_finish(struct sxl_engine *engine) {
  SXL_TRY(engine->gpu->driver->check_process());
  const int32_t status = sxl_gpu_queue_held(engine, NULL);
  SXL_TRY(engine->gpu->driver->finish(engine->gpu));
  return status;
}

int32_t sxl_gpu_run_pass(struct sxl_engine *engine, struct sxl_pass *pass) {
  const struct sxl_gpu *gpu = engine->gpu;
  SXL_TRY(gpu->driver->check_process());
  if (engine->held.teams > 0 && pass->can_join && pass->kind == engine->shape.joined) {
    return sxl_gpu_queue_held(engine, pass);
  }
  SXL_TRY(sxl_gpu_queue_held(engine, NULL));
  pass->lanes = gpu->lacks_vectors ? 1 : pass->lanes;
  struct sxl_gpu_call call = {
      .buffers = pass->arrays,
      .buffer_count = SXL_PASS_ARRAYS,
      .value_count = 1,
      .values = {{pass->settings, pass->settings_bytes}},
      .threads = sxl_gpu_team_threads(gpu, pass->team > 0 ? pass->team : USUAL_TEAM)};
  SXL_TRY(find_kernel(engine, pass, call.threads, &call.kernel));
  pass->workers = count_workers(gpu, pass, call.threads);
  call.teams = pass->teams = pass->workers / call.threads;
  SXL_TRY(gpu->driver->enqueue(gpu, &call));
  return pass->is_followed && sxl_acts_as_gpu(gpu) ? SXL_OK : gpu->driver->finish(gpu);
}
