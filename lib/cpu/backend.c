#include "base/memory.h"
#include "cpu/binding.h"
#include "cpu/cpu.h"
#include "cpu/threads.h"
#include "moments.h"

/* Work that takes several times as long as starting a thread. */
enum { INSTRUCTIONS_PER_THREAD = 1000000, MOMENT_ENTRIES_PER_WORKER = 4096 };

struct sxl_engine {
  struct sxl_device *device;
  const struct sxl_cpu_kernel *kernel;
};

static int64_t threads_of(const struct sxl_engine *engine) {
  const int64_t asked = (int64_t)engine->device->options[OPTION_THREADS];
  return asked > 0 ? asked : engine->device->info.compute_units;
}

static int32_t create_engine(struct sxl_device *device, struct sxl_engine **engine) {
  SXL_NEW(*engine, 1);
  (*engine)->device = device;
  return SXL_OK;
}

static void destroy_engine(struct sxl_engine *engine) {
  free(engine);
}

static int32_t prepare(struct sxl_engine *engine, struct sxl_workload workload,
                       int32_t *team_size) {
  SXL_CHECK(workload.lacks_function == NULL, SXL_ERROR_UNSUPPORTED,
            "element '%s' (UserElement): the CPU back end needs a C function; OpenCL source runs "
            "on OpenCL devices",
            workload.lacks_function);
  const struct sxl_instruction_set *set = &sxl_instruction_sets[engine->device->info.device_number];
  const double asked = engine->device->options[OPTION_PARTICLES_PER_THREAD];
  const int64_t lanes = set->narrow->team_size;
  const bool fills_wide = workload.particles_per_group > 2 * lanes &&
                          workload.particles > 2 * lanes * threads_of(engine);
  engine->kernel = (asked == 0.0 ? fills_wide : asked == 4.0) ? set->wide : set->narrow;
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
  const double worthwhile =
      fmin(1.0 + launch->instructions / INSTRUCTIONS_PER_THREAD, (double)threads_of(engine));
  sxl_run_in_parallel(track_task, &tracking, launch->teams, (int64_t)worthwhile);
  return SXL_OK;
}

struct reducing {
  const struct sxl_moment_pass *pass;
  struct memory memory;
  union sxl_word *partials;
};

static void reduce_task(const void *context, int64_t worker) {
  const struct reducing *reducing = context;
  const struct sxl_moment_pass *pass = reducing->pass;
  reduce_moments(pass, &reducing->memory, pass->first + worker * pass->count / pass->workers, 1,
                 pass->first + (worker + 1) * pass->count / pass->workers,
                 reducing->partials + worker * SXL_PARTIAL_WORDS);
}

static int32_t reduce(struct sxl_engine *engine, const struct sxl_launch *launch,
                      struct sxl_moment_pass *pass, struct sxl_mirror *partials) {
  const int32_t worthwhile = 1 + pass->count / MOMENT_ENTRIES_PER_WORKER;
  pass->workers = worthwhile < pass->workers ? worthwhile : pass->workers;
  const struct reducing reducing = {pass, memory_of(launch), partials->host};
  sxl_run_in_parallel(reduce_task, &reducing, pass->workers, threads_of(engine));
  return SXL_OK;
}

int32_t sxl_cpu_open(const struct sxl_device_info *info, struct sxl_device **device) {
  static const struct sxl_class class = {"CPU device", sxl_device_finalize};
  static const struct sxl_backend backend = {create_engine, destroy_engine, prepare, track, reduce};
  *device = sxl_device_create(&class, sizeof **device, &backend, info);
  return *device != NULL ? SXL_OK : SXL_ERROR_MEMORY;
}
