/* One job's kernels on an OpenCL device. */
#ifndef SXL_BACKENDS_OPENCL_ENGINE_H
#define SXL_BACKENDS_OPENCL_ENGINE_H

#include "backends/opencl/device.h"

struct shape {
  int lanes, ways, threads;
  bool staged;
};

/* The kernel of a pass, and what it was last built with. */
struct sxl_cl_pass {
  cl_kernel kernel;
  char options[BUILD_OPTION_BYTES];
};

struct sxl_engine {
  struct sxl_cl_device *device;
  cl_kernel track;
  struct shape shape;
  uint64_t used_ops; /* Only grows, so that a knob that passes through zero builds nothing. */
  bool has_superinstructions;
  char *source;     /* The users' that the kernel was built with. */
  int64_t revision; /* At which that was last compared. */
  struct sxl_cl_pass passes[SXL_PASS_KINDS];
};

/* Does nothing to NULL, nor in a forked child. */
void sxl_cl_release_kernel(cl_kernel kernel);

/* `mirror` may be NULL. */
int32_t sxl_cl_bind(cl_kernel kernel, cl_uint parameter, const struct sxl_mirror *mirror);

/* The largest power of two of threads, up to `wanted`, that a team may have. */
int sxl_cl_team_threads(const struct sxl_cl_device *device, int wanted);

int32_t sxl_cl_run_pass(struct sxl_engine *engine, struct sxl_pass *pass);

extern const struct sxl_convolver sxl_cl_convolver;

#endif
