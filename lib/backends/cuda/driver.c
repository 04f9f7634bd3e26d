/* Builds and runs our kernels through CUDA. */
#include "backends/cuda/cache.h"
#include "backends/cuda/context.h"
#include "base/memory.h"

#include <string.h>

enum { MOST_VALUES = 3, MOST_BUFFERS = LAUNCH_BUFFERS + SXL_PASS_ARRAYS };

struct program {
  const struct sxl_cu_device *device;
  cu_module module;
};

static int32_t load_image(struct program *program, const struct sxl_cu_image *image) {
  SXL_TRY(sxl_cu_enter(program->device));
  return sxl_cu_leave(CU_CALL(cuModuleLoadData, &program->module, image->data));
}

static bool load_cached(struct program *program, uint64_t key) {
  struct sxl_cu_image image = {0};
  const bool is_loaded = sxl_cu_cache_read(key, &image) && load_image(program, &image) == SXL_OK;
  free(image.data);
  return is_loaded;
}

static int32_t load_or_compile(struct program *program, const struct sxl_nvrtc_input *input,
                               bool may_cache) {
  const struct sxl_nvrtc *nvrtc = &program->device->nvrtc;
  const uint64_t key = sxl_cu_cache_key(nvrtc, input);
  if (may_cache && load_cached(program, key)) {
    return SXL_OK;
  }
  struct sxl_cu_image image = {0};
  int32_t status = sxl_nvrtc_compile(nvrtc, input, &image);
  if (status == SXL_OK) {
    status = load_image(program, &image);
  }
  if (status == SXL_OK && may_cache) {
    sxl_cu_cache_write(key, &image);
  }
  free(image.data);
  return status;
}

static int32_t build_program(const struct sxl_gpu *gpu, const struct sxl_gpu_recipe *recipe,
                             void **built) {
  struct program *program = NULL;
  SXL_NEW(program, 1);
  program->device = (const struct sxl_cu_device *)gpu;
  struct sxl_nvrtc_input input = {0};
  int32_t status = sxl_nvrtc_compose(&program->device->nvrtc, recipe, &input);
  if (status == SXL_OK) {
    /* The key would not cover a file that a user's source includes. */
    status = load_or_compile(program, &input, strstr(recipe->appendix, "include") == NULL);
  }
  free(input.source.data);
  free(input.options.data);
  if (status != SXL_OK) {
    free(program);
    return status;
  }
  *built = program;
  return SXL_OK;
}

static void release_program(void *built) {
  struct program *program = built;
  if (sxl_cu_enter_to_release(program->device)) {
    (void)sxl_cu.cuModuleUnload(program->module);
    (void)sxl_cu_leave(SXL_OK);
  }
  free(program);
}

static int32_t create_kernel(void *built, const char *name, void **kernel) {
  const struct program *program = built;
  cu_function function = NULL;
  SXL_TRY(sxl_cu_enter(program->device));
  SXL_TRY(sxl_cu_leave(CU_CALL(cuModuleGetFunction, &function, program->module, name)));
  *kernel = function;
  return SXL_OK;
}

/* A function belongs to its module. */
static void release_kernel(void *kernel) {
  (void)kernel;
}

static int32_t enqueue(const struct sxl_gpu *gpu, const struct sxl_gpu_call *call) {
  const struct sxl_cu_device *device = (const struct sxl_cu_device *)gpu;
  cu_address addresses[MOST_BUFFERS];
  void *arguments[MOST_BUFFERS + MOST_VALUES];
  for (int i = 0; i < call->buffer_count; ++i) {
    addresses[i] = call->buffers[i] != NULL ? call->buffers[i]->handle : NULL;
    arguments[i] = &addresses[i];
  }
  for (int i = 0; i < call->value_count; ++i) {
    arguments[call->buffer_count + i] = (void *)call->values[i].address;
  }
  SXL_TRY(sxl_cu_enter_in_order(device));
  return sxl_cu_leave(CU_CALL(cuLaunchKernel, call->kernel, (unsigned)call->teams, 1, 1,
                              (unsigned)call->threads, 1, 1, 0, device->stream, arguments, NULL));
}

const struct sxl_gpu_driver sxl_cu_driver = {.check_process = sxl_cu_check_process,
                                             .build_program = build_program,
                                             .release_program = release_program,
                                             .create_kernel = create_kernel,
                                             .release_kernel = release_kernel,
                                             .enqueue = enqueue,
                                             .finish = sxl_cu_finish};
