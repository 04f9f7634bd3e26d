#include "backends/cpu/binding.h"
#include "backends/cpu/cpu.h"
#include "backends/cpu/deposits.h"
#include "base/memory.h"
#include "kernels/auxiliary/pass.h"

#include <math.h>

/* In instructions: a pass's item, and loading and storing a particle in a launch. */
enum { USUAL_ITEM_COST = 50, PARTICLE_COST = 100 };

/* More workers balance the threads better, but each has its own totals to set up and add. */
enum { MOST_WORKERS_PER_THREAD = 4, INSTRUCTIONS_PER_WORKER = 200000 };

/* Copies of a deposit may have one word for this much work, which also bounds their memory. Atomic
 * additions make a pass about this many times slower. */
enum { INSTRUCTIONS_PER_COPIED_WORD = 40, SLOWDOWN_OF_ATOMICS = 3 };

struct sxl_engine {
  struct sxl_device *device;
  const struct sxl_cpu_kernel *kernel;
  struct sxl_pool pool;
  struct sxl_deposits deposits;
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
  if (engine != NULL) {
    sxl_deposits_free(&engine->deposits);
  }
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
  const struct sxl_deposits *deposits;
};

static void pass_task(const void *context, int64_t index) {
  const struct passing *passing = context;
  struct worker worker = passing->worker;
  worker.index = index;
  if (passing->deposits != NULL) {
    worker.own_deposit = sxl_deposits_begin(passing->deposits, index);
    /* A pass may prefetch from the array, which would take its lines from another thread. */
    for (int array = 0; array < SXL_PASS_ARRAYS; ++array) {
      if (worker.arrays[array] == passing->deposits->total) {
        worker.arrays[array] = worker.own_deposit;
      }
    }
  }
  passing->run(passing->settings, &worker);
}

struct division {
  int64_t threads, workers;
  bool copies_deposit;
};

static struct division divide_pass(struct sxl_engine *engine, const struct sxl_pass *pass) {
  const int lanes = set_of(engine)->passes->lanes;
  const double instructions =
      (double)pass->items * (pass->cost > 0.0 ? pass->cost : USUAL_ITEM_COST);
  int64_t threads = plan_threads(engine, instructions);
  if (pass->deposit != NULL && pass->deposit_words > 0 && threads > 1) {
    const double copies = instructions / INSTRUCTIONS_PER_COPIED_WORD / (double)pass->deposit_words;
    const int64_t workers =
        sxl_pass_workers(pass, lanes, (int64_t)fmin(1.0 + copies, (double)threads));
    threads = sxl_threads_worth_starting(instructions, threads);
    if (SLOWDOWN_OF_ATOMICS * workers >= threads &&
        sxl_deposits_prepare(&engine->deposits, pass->deposit->host, pass->deposit_words,
                             workers)) {
      return (struct division){workers, workers, workers > 1};
    }
  }
  const int64_t each = (int64_t)fmin(
      1.0 + instructions / (double)(threads * INSTRUCTIONS_PER_WORKER), MOST_WORKERS_PER_THREAD);
  return (struct division){threads, sxl_pass_workers(pass, lanes, threads > 1 ? each * threads : 1),
                           false};
}

static int32_t run_pass(struct sxl_engine *engine, struct sxl_pass *pass) {
  const struct division division = divide_pass(engine, pass);
  pass->teams = pass->workers = division.workers;
  struct passing passing = {set_of(engine)->passes->run[pass->kind],
                            pass->settings,
                            {.count = pass->workers, .threads = 1},
                            division.copies_deposit ? &engine->deposits : NULL};
  for (int array = 0; array < SXL_PASS_ARRAYS; ++array) {
    passing.worker.arrays[array] = pass->arrays[array] != NULL ? pass->arrays[array]->host : NULL;
  }
  sxl_pool_run(&engine->pool, pass_task, &passing, pass->workers, division.threads);
  if (division.copies_deposit) {
    sxl_deposits_add_up(&engine->deposits, &engine->pool, sxl_cpu_threads(engine->device));
  }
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
                                            .keep_threads = keep_threads};
