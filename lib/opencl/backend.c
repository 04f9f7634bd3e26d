/* Shapes and launches the kernels of one job. */
#include "base/memory.h"
#include "opencl/device.h"

#include <stdio.h>
#include <string.h>

enum { GPU_TEAM_THREADS = 128, MOMENT_ENTRIES_PER_WORKER = 64 };

struct shape {
  int lanes, ways, threads;
  bool staged;
};

struct sxl_engine {
  struct sxl_cl_device *device;
  cl_kernel track, moments;
  struct shape shape;
  uint64_t used_ops; /* Only grows, so that a knob that passes through zero builds nothing. */
  char *source;      /* The users' that the kernel was built with. */
  int64_t revision;  /* At which that was last compared. */
};

static int32_t create_engine(struct sxl_device *device, struct sxl_engine **engine) {
  SXL_TRY(sxl_cl_check_process());
  SXL_NEW(*engine, 1);
  (*engine)->device = (struct sxl_cl_device *)device;
  return SXL_OK;
}

static void release_kernel(cl_kernel kernel) {
  if (kernel != NULL && !sxl_cl_is_forked()) {
    sxl_cl.clReleaseKernel(kernel);
  }
}

static void destroy_engine(struct sxl_engine *engine) {
  release_kernel(engine->track);
  release_kernel(engine->moments);
  free(engine->source);
  free(engine);
}

/* With four ways, these run out of registers. */
#define OP_BIT(kind, map) | (UINT64_C(1) << OP_##kind)
static const uint64_t thick_ops = 0 SXL_THICK_OPS(OP_BIT);

static struct shape choose_shape(const struct sxl_cl_device *device, struct sxl_workload workload) {
  struct shape shape = {1, 1, 1, sxl_cl_acts_as_gpu(device)};
  while (shape.staged && shape.threads < GPU_TEAM_THREADS &&
         2 * (size_t)shape.threads <= device->largest_team) {
    shape.threads *= 2;
  }
  while (!shape.staged && shape.lanes < 8 && 2 * (cl_uint)shape.lanes <= device->vector_width) {
    shape.lanes *= 2;
  }
  /* More ways share the cost of reading each op, but only while enough teams remain to keep every
   * compute unit busy. A CPU's compiler is slow, so there one build serves every size. */
  const int64_t teams = workload.particles / shape.threads / device->head.info.compute_units;
  const int most = workload.used_ops & thick_ops ? 2 : 4;
  const int fitting = teams >= 12 ? most : 1 + (teams >= 4);
  const int asked = (int)device->head.options[OPTION_PARTICLES_PER_THREAD];
  shape.ways = shape.staged ? fitting : 2;
  shape.ways = asked > 0 ? asked : shape.ways;
  return shape;
}

static int32_t prepare(struct sxl_engine *engine, struct sxl_workload workload,
                       int32_t *team_size) {
  SXL_TRY(sxl_cl_check_process());
  SXL_CHECK(workload.lacks_source == NULL, SXL_ERROR_UNSUPPORTED,
            "element '%s' (UserElement): an OpenCL device needs its source; C functions run on the "
            "CPU back end",
            workload.lacks_source);
  SXL_CHECK(workload.untrusted == NULL, SXL_ERROR_UNSUPPORTED,
            "element '%s' (UserElement): its source is code from a file; if you trust the file, "
            "set the line's option trust_source",
            workload.untrusted);
  if (engine->revision != workload.revision &&
      (engine->source == NULL || strcmp(engine->source, workload.source) != 0)) {
    release_kernel(engine->track);
    engine->track = NULL;
    free(engine->source);
    engine->source = sxl_duplicate(workload.source);
    if (engine->source == NULL) {
      return SXL_ERROR_MEMORY;
    }
  }
  engine->revision = workload.revision;

  const struct shape shape = workload.brief && engine->track != NULL
                                 ? engine->shape
                                 : choose_shape(engine->device, workload);
  const uint64_t used_ops = engine->used_ops | workload.used_ops;
  if (engine->track == NULL || used_ops != engine->used_ops || shape.ways != engine->shape.ways ||
      shape.staged != engine->shape.staged) {
    char options[BUILD_OPTION_BYTES];
    (void)snprintf(options, sizeof options,
                   "-w -DSXL_LANES=%d -DSXL_WAYS=%d -DSXL_THREADS=%d -DSXL_STAGED=%d "
                   "-DSXL_USED_OPS=0x%" PRIx64 "UL%s",
                   shape.lanes, shape.ways, shape.threads, shape.staged, used_ops,
                   *engine->source != '\0' ? " -DSXL_USER_SOURCE" : "");
    cl_kernel kernel = NULL;
    SXL_TRY(sxl_cl_create_kernel(engine->device, options, engine->source, "track", &kernel));
    release_kernel(engine->track);
    engine->track = kernel;
    engine->shape = shape;
    engine->used_ops = used_ops;
  }
  *team_size = shape.lanes * shape.ways * shape.threads;
  return SXL_OK;
}

static int32_t bind_buffers(cl_kernel kernel, const struct sxl_launch *launch, cl_uint count) {
  for (cl_uint buffer = 0; buffer < count; ++buffer) {
    CL_TRY(clSetKernelArg, kernel, buffer, sizeof(cl_mem), &launch->buffers[buffer]->handle);
  }
  return SXL_OK;
}

static int32_t enqueue_slices(const struct sxl_engine *engine, const struct sxl_launch *launch) {
  const size_t local = (size_t)engine->shape.threads;
  for (int64_t first = 0; first < launch->teams; first += launch->teams_per_slice) {
    const int64_t left = launch->teams - first;
    const size_t global =
        local * (size_t)(left < launch->teams_per_slice ? left : launch->teams_per_slice);
    const cl_int first_team = (cl_int)first;
    CL_TRY(clSetKernelArg, engine->track, LAUNCH_BUFFERS + 1, sizeof first_team, &first_team);
    CL_TRY(clEnqueueNDRangeKernel, engine->device->queue, engine->track, 1, NULL, &global, &local,
           0, NULL, NULL);
  }
  return SXL_OK;
}

static int32_t track(struct sxl_engine *engine, const struct sxl_launch *launch) {
  SXL_TRY(bind_buffers(engine->track, launch, LAUNCH_BUFFERS));
  CL_TRY(clSetKernelArg, engine->track, LAUNCH_BUFFERS, sizeof launch->settings, &launch->settings);
  const int32_t status = enqueue_slices(engine, launch);
  /* Earlier slices may be running, in the host's memory, even if a later one was refused. */
  CL_TRY(clFinish, engine->device->queue);
  return status;
}

static int32_t reduce(struct sxl_engine *engine, const struct sxl_launch *launch,
                      struct sxl_moment_pass *pass, struct sxl_mirror *partials) {
  if (engine->moments == NULL) {
    SXL_TRY(sxl_cl_create_kernel(engine->device, "-w -DSXL_LANES=1 -DSXL_STAGED=0", "", "moments",
                                 &engine->moments));
  }
  /* A fixed size of team saves PoCL from compiling the kernel again for each count. */
  const size_t local =
      sxl_cl_acts_as_gpu(engine->device) && engine->device->largest_team >= 32 ? 32 : 1;
  const size_t wanted = local * (1 + (size_t)pass->count / local / MOMENT_ENTRIES_PER_WORKER);
  const size_t global = wanted < (size_t)pass->workers ? wanted : (size_t)pass->workers;
  pass->workers = (int32_t)global;
  SXL_TRY(bind_buffers(engine->moments, launch, BUFFER_ORDER + 1));
  CL_TRY(clSetKernelArg, engine->moments, BUFFER_ORDER + 1, sizeof(cl_mem), &partials->handle);
  CL_TRY(clSetKernelArg, engine->moments, BUFFER_ORDER + 2, sizeof *pass, pass);
  CL_TRY(clEnqueueNDRangeKernel, engine->device->queue, engine->moments, 1, NULL, &global, &local,
         0, NULL, NULL);
  CL_TRY(clFinish, engine->device->queue);
  return SXL_OK;
}

const struct sxl_backend sxl_opencl_backend = {create_engine, destroy_engine, prepare, track,
                                               reduce};
