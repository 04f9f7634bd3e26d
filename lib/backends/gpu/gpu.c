/* A device's programs, each built once. */
#include "backends/gpu/gpu.h"

#include "base/memory.h"

#include <string.h>

struct sxl_gpu_program {
  char *options, *preamble, *appendix;
  void *handle;
};

void *sxl_gpu_create(const struct sxl_class *class, size_t bytes,
                     const struct sxl_device_info *info, const struct sxl_gpu_driver *driver) {
  struct sxl_gpu *gpu = sxl_device_create(class, bytes, info);
  if (gpu != NULL) {
    gpu->driver = driver;
    gpu->head.space = &gpu->head.own_space;
    gpu->head.space->name = gpu->head.info.id;
    pthread_mutex_init(&gpu->program_mutex, NULL);
  }
  return gpu;
}

static void free_recipe(const struct sxl_gpu_program *program) {
  free(program->options);
  free(program->preamble);
  free(program->appendix);
}

void sxl_gpu_release_programs(struct sxl_gpu *gpu) {
  for (int64_t i = 0; i < gpu->program_count; ++i) {
    gpu->driver->release_program(gpu->programs[i].handle);
    free_recipe(&gpu->programs[i]);
  }
  free(gpu->programs);
  pthread_mutex_destroy(&gpu->program_mutex);
}

static bool was_built_from(const struct sxl_gpu_program *program,
                           const struct sxl_gpu_recipe *recipe) {
  return strcmp(program->options, recipe->options) == 0 &&
         strcmp(program->preamble, recipe->preamble) == 0 &&
         strcmp(program->appendix, recipe->appendix) == 0;
}

static int32_t find_or_build(struct sxl_gpu *gpu, const struct sxl_gpu_recipe *recipe,
                             void **handle) {
  for (int64_t i = 0; i < gpu->program_count; ++i) {
    if (was_built_from(&gpu->programs[i], recipe)) {
      *handle = gpu->programs[i].handle;
      return SXL_OK;
    }
  }
  SXL_RESERVE(gpu->programs, gpu->program_capacity, gpu->program_count + 1);
  struct sxl_gpu_program program = {sxl_duplicate(recipe->options), sxl_duplicate(recipe->preamble),
                                    sxl_duplicate(recipe->appendix), NULL};
  const int32_t status =
      program.options != NULL && program.preamble != NULL && program.appendix != NULL
          ? gpu->driver->build_program(gpu, recipe, &program.handle)
          : SXL_ERROR_MEMORY;
  if (status != SXL_OK) {
    free_recipe(&program);
    return status;
  }
  gpu->programs[gpu->program_count++] = program;
  *handle = program.handle;
  return SXL_OK;
}

int32_t sxl_gpu_create_kernel(struct sxl_gpu *gpu, const struct sxl_gpu_recipe *recipe,
                              const char *name, void **kernel) {
  void *program = NULL;
  pthread_mutex_lock(&gpu->program_mutex);
  const int32_t status = find_or_build(gpu, recipe, &program);
  pthread_mutex_unlock(&gpu->program_mutex);
  SXL_TRY(status);
  return gpu->driver->create_kernel(program, name, kernel);
}
