/* What all devices share that build the kernels at run time and run them in teams of threads. A
 * back end for them supplies a driver and the device's memory, and takes the rest from this folder.
 */
#ifndef SXL_BACKENDS_GPU_GPU_H
#define SXL_BACKENDS_GPU_GPU_H

#include "backends/common/backend.h"

struct sxl_gpu;

/* A program is `preamble`, the kernel source and `appendix`, compiled with the -D `options`. */
struct sxl_gpu_recipe {
  const char *options, *preamble, *appendix;
};

/* One run of a kernel. Its parameters are the buffers, which may be NULL, and then the values. */
struct sxl_gpu_call {
  void *kernel;
  struct sxl_mirror *const *buffers;
  int buffer_count, value_count;
  struct {
    const void *address;
    size_t bytes;
  } values[3];
  int64_t teams;
  int threads; /* In each team. */
};

/* Programs and kernels are the driver's own handles. */
struct sxl_gpu_driver {
  /* Fails if this process must not call the driver, as after fork(). */
  int32_t (*check_process)(void);

  int32_t (*build_program)(const struct sxl_gpu *gpu, const struct sxl_gpu_recipe *recipe,
                           void **program);
  void (*release_program)(void *program);
  int32_t (*create_kernel)(void *program, const char *name, void **kernel);
  void (*release_kernel)(void *kernel);

  /* Calls and copies run in the order in which they are queued. `finish` waits for them all. */
  int32_t (*enqueue)(const struct sxl_gpu *gpu, const struct sxl_gpu_call *call);
  int32_t (*finish)(const struct sxl_gpu *gpu);
};

/* The head of such a device. Its back end fills in the properties. */
struct sxl_gpu {
  struct sxl_device head;
  const struct sxl_gpu_driver *driver;
  bool is_cpu;        /* OpenCL has CPU devices too. */
  bool lacks_vectors; /* Its compiler has no vector types, so a real has one lane. */
  int vector_width;
  size_t largest_team;

  /* Jobs share programs, but not kernels, whose arguments are not safe to set from two threads. */
  pthread_mutex_t program_mutex;
  struct sxl_gpu_program *programs;
  int64_t program_count, program_capacity;
};

/* The text of kernels/entry.cl and all that it includes, a line to each string. */
extern const char *const sxl_kernel_source[];
extern const unsigned sxl_kernel_source_lines;

/* Whether teams have many threads, which stage the op stream in their shared memory. */
static inline bool sxl_acts_as_gpu(const struct sxl_gpu *gpu) {
  return !gpu->is_cpu || gpu->head.options[OPTION_EMULATE_GPU] != 0.0;
}

/* As sxl_device_create(). The class's finalizer must call sxl_gpu_release_programs() while the
 * driver's context still exists, and end with sxl_device_finalize(). */
void *sxl_gpu_create(const struct sxl_class *class, size_t bytes,
                     const struct sxl_device_info *info, const struct sxl_gpu_driver *driver);
void sxl_gpu_release_programs(struct sxl_gpu *gpu);

/* Makes a kernel of a program, which it builds only the first time. */
int32_t sxl_gpu_create_kernel(struct sxl_gpu *gpu, const struct sxl_gpu_recipe *recipe,
                              const char *name, void **kernel);

#endif
