#include "backends/cpu/binding.h"
#include "backends/cpu/cpu.h"
#include "backends/cpu/pool.h"
#include "base/memory.h"
#include "kernels/auxiliary/pass.h"

#include <math.h>

/* In instructions: a pass's item, and loading and storing a particle in a launch. */
enum { USUAL_ITEM_COST = 50, PARTICLE_COST = 100 };

/* More workers balance the threads better, but each has its own totals to set up and add. */
enum { MOST_WORKERS_PER_THREAD = 4, INSTRUCTIONS_PER_WORKER = 200000 };

struct sxl_engine {
  struct sxl_device *device;
  const struct sxl_cpu_kernel *kernel;
  struct sxl_pool pool;
};

static const struct sxl_instruction_set *set_of(const struct sxl_engine *engine) {
  return &sxl_instruction_sets[engine->device->info.device_number];
}

static int32_t create_engine(struct sxl_device *device, struct sxl_engine **engine) {
  SXL_NEW(*engine, 1);
  (*engine)->device = device;
  return SXL_OK;
}

static void destroy_engine(struct sxl_engine *engine) {
  free(engine);
}

static void keep_threads(struct sxl_engine *engine, bool keeps) {
  sxl_pool_keep_threads(&engine->pool, keeps);
}

static int64_t plan_threads(struct sxl_engine *engine, double instructions) {
  return sxl_pool_plan_run(&engine->pool, instructions, sxl_cpu_threads(engine->device));
}

static const struct sxl_cpu_kernel *kernel_for(const struct sxl_engine *engine,
                                               const struct sxl_workload *workload) {
  const struct sxl_instruction_set *set = set_of(engine);
  const double asked = engine->device->options[OPTION_PARTICLES_PER_THREAD];
  if (asked != 0.0) {
    return asked == 4.0 ? set->wide : set->narrow;
  }
  if (workload->particles_per_group <= set->shortest->team_size) {
    return set->shortest;
  }
  const int64_t half = set->wide->team_size / 2;
  const bool fills_wide = workload->particles_per_group > half &&
                          workload->particles > half * sxl_cpu_threads(engine->device);
  return fills_wide ? set->wide : set->narrow;
}

static int32_t prepare(struct sxl_engine *engine, struct sxl_workload workload,
                       int32_t *team_size) {
  SXL_CHECK(workload.lacks_function == NULL, SXL_ERROR_UNSUPPORTED,
            "element '%s' (UserElement): the CPU back end needs a C function; OpenCL source runs "
            "on OpenCL and CUDA devices",
            workload.lacks_function);
  engine->kernel = kernel_for(engine, &workload);
  *team_size = engine->kernel->team_size;
  return SXL_OK;
}

struct tracking {
  const struct sxl_cpu_kernel *kernel;
  const struct sxl_launch *launch;
};

static void track_task(const void *context, int64_t team) {
  const struct tracking *tracking = context;
  tracking->kernel->track_team(tracking->launch, (int32_t)team);
}

static int32_t track(struct sxl_engine *engine, const struct sxl_launch *launch) {
  const struct tracking tracking = {engine->kernel, launch};
  const double particles = (double)launch->teams * engine->kernel->team_size;
  sxl_pool_run(&engine->pool, track_task, &tracking, launch->teams,
               plan_threads(engine, launch->instructions + PARTICLE_COST * particles));
  return SXL_OK;
}

struct passing {
  void (*run)(const void *settings, const struct worker *worker);
  const void *settings;
  struct worker worker;
};

static void pass_task(const void *context, int64_t index) {
  const struct passing *passing = context;
  struct worker worker = passing->worker;
  worker.index = index;
  passing->run(passing->settings, &worker);
}

static int32_t run_pass(struct sxl_engine *engine, struct sxl_pass *pass) {
  const struct sxl_cpu_passes *passes = set_of(engine)->passes;
  const double instructions =
      (double)pass->items * (pass->cost > 0.0 ? pass->cost : USUAL_ITEM_COST);
  const int64_t threads = plan_threads(engine, instructions);
  const int64_t each = (int64_t)fmin(
      1.0 + instructions / (double)(threads * INSTRUCTIONS_PER_WORKER), MOST_WORKERS_PER_THREAD);
  pass->teams = pass->workers =
      sxl_pass_workers(pass, passes->lanes, threads > 1 ? each * threads : 1);
  struct passing passing = {
      passes->run[pass->kind], pass->settings, {.count = pass->workers, .threads = 1}};
  for (int array = 0; array < SXL_PASS_ARRAYS; ++array) {
    passing.worker.arrays[array] = pass->arrays[array] != NULL ? pass->arrays[array]->host : NULL;
  }
  sxl_pool_run(&engine->pool, pass_task, &passing, pass->workers, threads);
  return SXL_OK;
}

static int32_t open_device(const struct sxl_device_info *info, struct sxl_device **device) {
  static const struct sxl_class class = {"CPU device", sxl_device_finalize};
  *device = sxl_device_create(&class, sizeof **device, info);
  return *device != NULL ? SXL_OK : SXL_ERROR_MEMORY;
}

const struct sxl_backend sxl_cpu_backend = {.name = "cpu",
                                            .list = sxl_cpu_list,
                                            .open = open_device,
                                            .create_engine = create_engine,
                                            .destroy_engine = destroy_engine,
                                            .prepare = prepare,
                                            .track = track,
                                            .run_pass = run_pass,
                                            .keep_threads = keep_threads,
                                            .convolver = &sxl_cpu_convolver};
