#include "backends/multi/multi.h"

#include "backends/cpu/cpu.h"
#include "backends/multi/resident_set.h"
#include "base/memory.h"

struct multi {
  struct sxl_device head;
  const sxl_controller *controller;
};

static struct sxl_multi_engine *own(struct sxl_engine *engine) {
  return (struct sxl_multi_engine *)engine;
}

static void finalize_engine(struct sxl_object *object) {
  struct sxl_multi_engine *engine = (struct sxl_multi_engine *)object;
  for (int64_t i = 0; i < engine->balancer.count; ++i) {
    sxl_sublaunch_free(&engine->sublaunches[i]);
  }
  free(engine->sublaunches);
  sxl_balancer_close(&engine->balancer);
  pthread_mutex_destroy(&engine->mutex);
}

static const struct sxl_class engine_class = {"multi-device engine", finalize_engine};

static void destroy_engine(struct sxl_engine *engine) {
  sxl_cpu_backend.destroy_engine(own(engine)->host);
  sxl_object_release(engine, &engine_class);
}

static int32_t set_up(struct sxl_multi_engine *engine, struct sxl_device *device) {
  const sxl_controller *controller = ((const struct multi *)device)->controller;
  SXL_TRY(sxl_cpu_backend.create_engine(device, &engine->host));
  SXL_NEW(engine->sublaunches, controller->count);
  return sxl_balancer_open(&engine->balancer, device, controller->devices, controller->count);
}

static int32_t create_engine(struct sxl_device *device, struct sxl_engine **engine) {
  struct sxl_engine *created = sxl_object_create(&engine_class, sizeof(struct sxl_multi_engine));
  if (created == NULL) {
    return SXL_ERROR_MEMORY;
  }
  pthread_mutex_init(&own(created)->mutex, NULL);
  const int32_t status = set_up(own(created), device);
  if (status == SXL_OK) {
    *engine = created;
  } else {
    destroy_engine(created);
  }
  return status;
}

static int32_t prepare_members(struct sxl_balancer *balancer, struct sxl_workload workload) {
  for (int64_t i = 0; i < balancer->count; ++i) {
    const struct sxl_balancer_member *member = &balancer->members[i];
    const int64_t particles =
        (int64_t)(sxl_balancer_part(balancer, i) * (double)workload.particles);
    int32_t team_size = 0;
    if (!member->failed) {
      SXL_TRY(sxl_balancer_tolerate(
          balancer, i,
          member->device->backend->prepare(member->engine, sxl_workload_part(workload, particles),
                                           &team_size)));
    }
  }
  return SXL_OK;
}

/* What a device cannot run is refused here, before any particle has moved. */
static int32_t prepare(struct sxl_engine *engine, struct sxl_workload workload,
                       int32_t *team_size) {
  own(engine)->workload = workload;
  *team_size = 1;
  pthread_mutex_lock(&own(engine)->mutex);
  const int32_t status = prepare_members(&own(engine)->balancer, workload);
  pthread_mutex_unlock(&own(engine)->mutex);
  return status;
}

static int32_t track(struct sxl_engine *engine, const struct sxl_launch *launch) {
  return sxl_track_resident_set(own(engine), launch);
}

static int32_t run_pass(struct sxl_engine *engine, struct sxl_pass *pass) {
  return sxl_cpu_backend.run_pass(own(engine)->host, pass);
}

static void keep_threads(struct sxl_engine *engine, bool keeps) {
  const struct sxl_balancer *balancer = &own(engine)->balancer;
  sxl_cpu_backend.keep_threads(own(engine)->host, keeps);
  for (int64_t i = 0; i < balancer->count; ++i) {
    sxl_keep_threads(balancer->members[i].device, balancer->members[i].engine, keeps);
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
                                             .builds_kernels = true,
                                             .keeps_fields = true};
  struct multi *multi = sxl_device_create(&class, sizeof *multi, host);
  if (multi == NULL) {
    return SXL_ERROR_MEMORY;
  }
  multi->head.backend = &backend;
  multi->controller = controller;
  *device = &multi->head;
  return SXL_OK;
}
