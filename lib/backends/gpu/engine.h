/* One job's kernels on a GPU. The functions here are those of struct sxl_backend. */
#ifndef SXL_BACKENDS_GPU_ENGINE_H
#define SXL_BACKENDS_GPU_ENGINE_H

#include "backends/gpu/gpu.h"

enum { BUILD_OPTION_BYTES = 320 };

/* How the tracking kernel spreads particles over threads. */
struct sxl_gpu_shape {
  int lanes, ways, threads;
  bool staged;
  bool is_short;             /* The kernel suits short launches. */
  enum sxl_pass_kind joined; /* It can end with this pass; or SXL_PASS_KINDS. */
};

/* The kernel of a pass, and the options that it was last built with. */
struct sxl_gpu_pass {
  void *kernel;
  char options[BUILD_OPTION_BYTES];
};

struct sxl_engine {
  struct sxl_gpu *gpu;
  void *track;
  struct sxl_gpu_shape shape;
  struct sxl_op_set
      used_ops; /* The set only grows, so a knob that passes through zero causes no build. */
  bool has_superinstructions;
  char *user_source; /* The users' source code that the kernel was built with. */
  int64_t revision;  /* The line's revision when that source code was last compared. */
  struct sxl_gpu_pass passes[SXL_PASS_KINDS];
  struct sxl_launch held; /* A launch that waits for a pass to join it, if it has teams. */
};

int32_t sxl_gpu_create_engine(struct sxl_device *device, struct sxl_engine **engine);
void sxl_gpu_destroy_engine(struct sxl_engine *engine);
int32_t sxl_gpu_prepare(struct sxl_engine *engine, struct sxl_workload workload,
                        int32_t *team_size);
int32_t sxl_gpu_track(struct sxl_engine *engine, const struct sxl_launch *launch);
int32_t sxl_gpu_run_pass(struct sxl_engine *engine, struct sxl_pass *pass);
int32_t sxl_gpu_finish(struct sxl_engine *engine);

/* Queues the launch that is held, if there is one. `pass` joins it, or is NULL. */
int32_t sxl_gpu_queue_held(struct sxl_engine *engine, const struct sxl_pass *pass);

extern const char *const sxl_pass_names[SXL_PASS_KINDS];

/* Releases the kernel in `held`, if there is one, and puts `kernel` there, which may be NULL. */
void sxl_gpu_replace_kernel(const struct sxl_gpu *gpu, void **held, void *kernel);

/* The largest power of two of threads, up to `wanted`, that a team may have. */
int sxl_gpu_team_threads(const struct sxl_gpu *gpu, int wanted);

#endif
