#include "backends/multi/multi.h"

#include "backends/cpu/cpu.h"
#include "backends/multi/balancer.h"
#include "backends/multi/share.h"
#include "base/memory.h"

struct multi {
  struct sxl_device head;
  const sxl_controller *controller;
};

struct sxl_engine {
  struct sxl_engine *host;
  struct sxl_balancer balancer;
  struct sxl_share *shares;
  struct sxl_workload workload;
  const struct sxl_launch *launch;
};

static void destroy_engine(struct sxl_engine *engine) {
  for (int64_t i = 0; i < engine->balancer.count; ++i) {
    sxl_share_free(&engine->shares[i]);
  }
  free(engine->shares);
  sxl_balancer_close(&engine->balancer);
  sxl_cpu_backend.destroy_engine(engine->host);
  free(engine);
}

static int32_t set_up(struct sxl_engine *engine, struct sxl_device *device) {
  const sxl_controller *controller = ((const struct multi *)device)->controller;
  SXL_TRY(sxl_cpu_backend.create_engine(device, &engine->host));
  SXL_NEW(engine->shares, controller->count);
  return sxl_balancer_open(&engine->balancer, device, controller->devices, controller->count);
}

static int32_t create_engine(struct sxl_device *device, struct sxl_engine **engine) {
  struct sxl_engine *created = NULL;
  SXL_NEW(created, 1);
  const int32_t status = set_up(created, device);
  if (status == SXL_OK) {
    *engine = created;
  } else {
    destroy_engine(created);
  }
  return status;
}

/* What a device cannot run is refused here, before any particle has moved. */
static int32_t prepare(struct sxl_engine *engine, struct sxl_workload workload,
                       int32_t *team_size) {
  struct sxl_balancer *balancer = &engine->balancer;
  for (int64_t i = 0; i < balancer->count; ++i) {
    const struct sxl_member *member = &balancer->members[i];
    const int64_t particles =
        (int64_t)(sxl_balancer_part(balancer, i) * (double)workload.particles);
    if (!member->failed) {
      SXL_TRY(sxl_balancer_tolerate(
          balancer, i,
          member->device->backend->prepare(member->engine, sxl_workload_part(workload, particles),
                                           team_size)));
    }
  }
  engine->workload = workload;
  *team_size = 1;
  return SXL_OK;
}

static int32_t track_share(void *context, int64_t index, int64_t begin, int64_t end) {
  struct sxl_engine *engine = context;
  const struct sxl_member *member = &engine->balancer.members[index];
  return sxl_share_track(&engine->shares[index], engine->launch, begin, end, member->device,
                         member->engine, engine->workload);
}

static void copy_back_share(void *context, int64_t index) {
  const struct sxl_engine *engine = context;
  sxl_share_copy_back(&engine->shares[index], engine->launch);
}

static void append_share(void *context, int64_t index) {
  const struct sxl_engine *engine = context;
  sxl_share_append(&engine->shares[index], engine->launch);
}

static int32_t track(struct sxl_engine *engine, const struct sxl_launch *launch) {
  engine->launch = launch;
  const double cost = launch->settings.replay || launch->teams == 0
                          ? 0.0
                          : launch->instructions / (double)launch->teams;
  return sxl_balancer_run(
      &engine->balancer,
      &(struct sxl_work){track_share, copy_back_share, append_share, engine, cost}, 0,
      launch->teams);
}

static int32_t run_pass(struct sxl_engine *engine, struct sxl_pass *pass) {
  return sxl_cpu_backend.run_pass(engine->host, pass);
}

static void keep_threads(struct sxl_engine *engine, bool keeps) {
  sxl_cpu_backend.keep_threads(engine->host, keeps);
  for (int64_t i = 0; i < engine->balancer.count; ++i) {
    sxl_keep_threads(engine->balancer.members[i].device, engine->balancer.members[i].engine, keeps);
  }
}

int32_t sxl_multi_open(const sxl_controller *controller, const struct sxl_device_info *host,
                       struct sxl_device **device) {
  static const struct sxl_class class = {"multi-device", sxl_device_finalize};
  static const struct sxl_backend backend = {.create_engine = create_engine,
                                             .destroy_engine = destroy_engine,
                                             .keep_threads = keep_threads,
                                             .prepare = prepare,
                                             .track = track,
                                             .run_pass = run_pass,
                                             .builds_kernels = true};
  struct multi *multi = sxl_device_create(&class, sizeof *multi, host);
  if (multi == NULL) {
    return SXL_ERROR_MEMORY;
  }
  multi->head.backend = &backend;
  multi->controller = controller;
  *device = &multi->head;
  return SXL_OK;
}
