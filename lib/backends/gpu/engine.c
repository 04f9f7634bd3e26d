#include "backends/gpu/engine.h"

#include "base/memory.h"

#define PASS_NAME(kind, name) #name,
const char *const sxl_pass_names[SXL_PASS_KINDS] = {SXL_PASSES(PASS_NAME)};

int32_t sxl_gpu_create_engine(struct sxl_device *device, struct sxl_engine **engine) {
  struct sxl_gpu *gpu = (struct sxl_gpu *)device;
  SXL_TRY(gpu->driver->check_process());
  SXL_NEW(*engine, 1);
  (*engine)->gpu = gpu;
  return SXL_OK;
}

void sxl_gpu_replace_kernel(const struct sxl_gpu *gpu, void **held, void *kernel) {
  if (*held != NULL) {
    gpu->driver->release_kernel(*held);
  }
  *held = kernel;
}

void sxl_gpu_destroy_engine(struct sxl_engine *engine) {
  sxl_gpu_replace_kernel(engine->gpu, &engine->track, NULL);
  for (int kind = 0; kind < SXL_PASS_KINDS; ++kind) {
    sxl_gpu_replace_kernel(engine->gpu, &engine->passes[kind].kernel, NULL);
  }
  free(engine->user_source);
  free(engine);
}

int sxl_gpu_team_threads(const struct sxl_gpu *gpu, int wanted) {
  int threads = 1;
  while (sxl_acts_as_gpu(gpu) && 2 * threads <= wanted &&
         2 * (size_t)threads <= gpu->largest_team) {
    threads *= 2;
  }
  return threads;
}
