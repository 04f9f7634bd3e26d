/* Shapes and launches the kernels of one job. */
#include "backends/opencl/engine.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

enum { GPU_TEAM_THREADS = 128 };

static int32_t create_engine(struct sxl_device *device, struct sxl_engine **engine) {
  SXL_TRY(sxl_cl_check_process());
  SXL_NEW(*engine, 1);
  (*engine)->device = (struct sxl_cl_device *)device;
  return SXL_OK;
}

void sxl_cl_release_kernel(cl_kernel kernel) {
  if (kernel != NULL && !sxl_cl_is_forked()) {
    sxl_cl.clReleaseKernel(kernel);
  }
}

static void destroy_engine(struct sxl_engine *engine) {
  sxl_cl_release_kernel(engine->track);
  for (int kind = 0; kind < SXL_PASS_KINDS; ++kind) {
    sxl_cl_release_kernel(engine->passes[kind].kernel);
  }
  free(engine->source);
  free(engine);
}

int sxl_cl_team_threads(const struct sxl_cl_device *device, int wanted) {
  int threads = 1;
  while (sxl_cl_acts_as_gpu(device) && 2 * threads <= wanted &&
         2 * (size_t)threads <= device->largest_team) {
    threads *= 2;
  }
  return threads;
}

static struct shape choose_shape(const struct sxl_cl_device *device, struct sxl_workload workload) {
  struct shape shape = {1, 1, sxl_cl_team_threads(device, GPU_TEAM_THREADS),
                        sxl_cl_acts_as_gpu(device)};
  while (!shape.staged && shape.lanes < 8 && 2 * (cl_uint)shape.lanes <= device->vector_width) {
    shape.lanes *= 2;
  }
  /* A second way shares the cost of reading each op; more of them take a GPU's registers. It pays
   * while enough teams remain for every compute unit, and each variant's teams are nearly full. A
   * CPU's compiler is slow, so there one build serves every size. */
  const int64_t teams = workload.particles / shape.threads / device->head.info.compute_units;
  const int64_t each = (workload.particles_per_variant + shape.threads - 1) / shape.threads;
  const bool pays = !shape.staged || (teams >= 4 && each != 1 && each != 3);
  const int asked = (int)device->head.options[OPTION_PARTICLES_PER_THREAD];
  shape.ways = asked > 0 ? asked : 1 + pays;
  return shape;
}

static int32_t build_track(struct sxl_engine *engine, struct shape shape, uint64_t used_ops,
                           const char *superinstructions) {
  char options[BUILD_OPTION_BYTES];
  (void)snprintf(options, sizeof options,
                 "-w -DSXL_LANES=%d -DSXL_WAYS=%d -DSXL_THREADS=%d -DSXL_STAGED=%d "
                 "-DSXL_USED_OPS=0x%" PRIx64 "UL%s%s",
                 shape.lanes, shape.ways, shape.threads, shape.staged, used_ops,
                 *engine->source != '\0' ? " -DSXL_USER_SOURCE" : "",
                 *superinstructions != '\0' ? " -DSXL_SUPERINSTRUCTIONS" : "");
  struct sxl_text appendix = {0};
  sxl_text_append(&appendix, "%s%s", superinstructions, engine->source);
  cl_kernel kernel = NULL;
  int32_t status = appendix.status;
  if (status == SXL_OK) {
    status =
        sxl_cl_create_kernel(engine->device, options, sxl_text_string(&appendix), "track", &kernel);
  }
  free(appendix.data);
  SXL_TRY(status);
  sxl_cl_release_kernel(engine->track);
  engine->track = kernel;
  engine->shape = shape;
  engine->used_ops = used_ops;
  engine->has_superinstructions = *superinstructions != '\0';
  return SXL_OK;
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
    sxl_cl_release_kernel(engine->track);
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
  const char *superinstructions = shape.staged ? workload.superinstructions : "";
  const uint64_t used_ops = engine->used_ops | workload.used_ops;
  if (engine->track == NULL || used_ops != engine->used_ops || shape.ways != engine->shape.ways ||
      shape.staged != engine->shape.staged ||
      (*superinstructions != '\0') != engine->has_superinstructions) {
    SXL_TRY(build_track(engine, shape, used_ops, superinstructions));
  }
  *team_size = shape.lanes * shape.ways * shape.threads;
  return SXL_OK;
}

int32_t sxl_cl_bind(cl_kernel kernel, cl_uint parameter, const struct sxl_mirror *mirror) {
  cl_mem memory = mirror != NULL ? mirror->handle : NULL;
  CL_TRY(clSetKernelArg, kernel, parameter, sizeof(cl_mem), &memory);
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
  for (cl_uint buffer = 0; buffer < LAUNCH_BUFFERS; ++buffer) {
    SXL_TRY(sxl_cl_bind(engine->track, buffer, launch->buffers[buffer]));
  }
  CL_TRY(clSetKernelArg, engine->track, LAUNCH_BUFFERS, sizeof launch->settings, &launch->settings);
  const int32_t status = enqueue_slices(engine, launch);
  /* Earlier slices may be running, in the host's memory, even if a later one was refused. */
  CL_TRY(clFinish, engine->device->queue);
  return status;
}

const struct sxl_backend sxl_opencl_backend = {create_engine,   destroy_engine,    prepare, track,
                                               sxl_cl_run_pass, &sxl_cl_convolver, true};
