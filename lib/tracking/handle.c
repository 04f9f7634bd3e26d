/* The sxl_job handle: its life, its sets, its variants and its settings. */
#include "base/memory.h"
#include "base/options.h"
#include "collective/kinds.h"
#include "tracking/job/tangents.h"
#include "tracking/slots/slot_sets.h"

const struct sxl_option sxl_job_options[] = {
    [JOB_FREEZE_LONGITUDINAL] = {"freeze_longitudinal", 0, 0, 1, true},
    [JOB_COASTING] = {"coasting", 0, 0, 1, true},
    [JOB_SEED] = {"seed", 0, 0, 0x1p53, true},
    [JOB_KEEP_FINISHED] = {"keep_finished", 1, 0, 1, true},
    [JOB_HOST_LIMIT] = {"host_limit", 0x1p32, 0, 0x1p62, false},
    [JOB_RUN] = {"run", 0, 0, 0x1p53, true},
    [JOB_OPTIONS] = {0}};

static void finalize(struct sxl_object *object) {
  sxl_job *job = (sxl_job *)object;
  for (int64_t set = 0; set < job->beam_count; ++set) {
    struct sxl_beam *beam = &job->beams[set];
    sxl_cohorts_free(&beam->cohorts);
    sxl_mirror_free(&beam->losses);
    sxl_records_free(&beam->records);
    sxl_slots_free(beam->slots);
    sxl_particles_release(beam->particles);
  }
  free(job->beams);
  sxl_mirror_free(&job->groups);
  sxl_backlog_free(&job->backlog);
  sxl_cohorts_free(&job->replays);
  sxl_release_collectives(job);
  sxl_drop_tangents(job);
  sxl_code_free(&job->code);
  sxl_ensemble_free(&job->ensemble);
  if (job->engine != NULL) {
    job->device->backend->destroy_engine(job->engine);
  }
  sxl_elements_release(job->elements);
  sxl_controller_release(job->controller);
}

const struct sxl_class sxl_job_class = {"sxl_job", finalize};

static int32_t add_particles(sxl_job *job, sxl_particles *particles, int64_t *set) {
  for (int64_t i = 0; i < job->beam_count; ++i) {
    SXL_CHECK(job->beams[i].particles != particles, SXL_ERROR_ARGUMENT,
              "these particles are already set %" PRId64 " of the job", i);
  }
  SXL_RESERVE(job->beams, job->beam_capacity, job->beam_count + 1);
  SXL_TRY(sxl_particles_claim(particles));
  const struct sxl_traffic traffic = particles->traffic;
  SXL_TRY(sxl_particles_unclaim(particles, SXL_OK));
  struct sxl_slots *slots = NULL;
  if (particles->slots) {
    SXL_NEW(slots, 1);
  }
  sxl_particles_retain(particles);
  if (set != NULL) {
    *set = job->beam_count;
  }
  job->beams[job->beam_count++] = (struct sxl_beam){
      .particles = particles, .slots = slots, .epoch = SXL_NONE, .earlier_traffic = traffic};
  return SXL_OK;
}

static int32_t set_up(sxl_job *job, sxl_particles *particles) {
  SXL_TRY(job->device->backend->create_engine(job->device, &job->engine));
  if (particles != NULL) {
    SXL_TRY(add_particles(job, particles, NULL));
  }
  return sxl_job_compile(job);
}

SXL_EXPORT int32_t sxl_job_create(sxl_controller *controller, sxl_elements *elements,
                                  sxl_particles *particles, sxl_job **job) {
  SXL_CHECK_HANDLE(controller, sxl_controller_class);
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  if (particles != NULL) {
    SXL_CHECK_HANDLE(particles, sxl_particles_class);
  }
  SXL_CHECK_POINTER(job);
  sxl_job *created = sxl_object_create(&sxl_job_class, sizeof *created);
  if (created == NULL) {
    return SXL_ERROR_MEMORY;
  }
  created->controller = sxl_object_retain(controller, &sxl_controller_class);
  created->elements = sxl_object_retain(elements, &sxl_elements_class);
  created->device = sxl_joint_device(controller);
  SXL_RESET_OPTIONS(created->options, sxl_job_options);
  SXL_TRY(sxl_release_if_failed(created, set_up(created, particles)));
  *job = created;
  return SXL_OK;
}

SXL_EXPORT void sxl_job_retain(sxl_job *job) {
  sxl_object_retain(job, &sxl_job_class);
}

SXL_EXPORT void sxl_job_release(sxl_job *job) {
  sxl_object_release(job, &sxl_job_class);
}

SXL_EXPORT int32_t sxl_job_add_particles(sxl_job *job, sxl_particles *particles, int64_t *set) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  SXL_CHECK_HANDLE(particles, sxl_particles_class);
  SXL_TRY(sxl_job_enter(job));
  return sxl_job_leave(job, add_particles(job, particles, set));
}

SXL_EXPORT int32_t sxl_job_set_option(sxl_job *job, const char *name, double value) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  int option = 0;
  SXL_TRY(sxl_option_accept(sxl_job_options, name, value, &option));
  SXL_TRY(sxl_job_enter(job));
  job->options[option] = value;
  return sxl_job_leave(job, SXL_OK);
}

SXL_EXPORT int32_t sxl_job_get_option(sxl_job *job, const char *name, double *value) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  SXL_CHECK_POINTER(value);
  int option = 0;
  SXL_TRY(sxl_option_find(sxl_job_options, name, &option));
  SXL_TRY(sxl_job_enter(job));
  *value = job->options[option];
  return sxl_job_leave(job, SXL_OK);
}

SXL_EXPORT int32_t sxl_job_set_progress_callback(sxl_job *job, sxl_progress_callback callback,
                                                 void *user) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  SXL_TRY(sxl_job_enter(job));
  job->progress = callback;
  job->progress_user = user;
  return sxl_job_leave(job, SXL_OK);
}

SXL_EXPORT int32_t sxl_job_cancel(sxl_job *job) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  int busy = JOB_BUSY;
  atomic_compare_exchange_strong(&job->activity, &busy, JOB_CANCELLING);
  return SXL_OK;
}

static int32_t get_particles(sxl_job *job, int64_t set, sxl_particles **particles) {
  struct sxl_beam *beam = NULL;
  SXL_TRY(sxl_find_beam(job, set, &beam));
  *particles = sxl_object_retain(beam->particles, &sxl_particles_class);
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_job_get_particles(sxl_job *job, int64_t set, sxl_particles **particles) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  SXL_CHECK_POINTER(particles);
  SXL_TRY(sxl_job_enter(job));
  return sxl_job_leave(job, get_particles(job, set, particles));
}

SXL_EXPORT int32_t sxl_job_add_variant(sxl_job *job, sxl_elements *elements, int64_t *variant) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_TRY(sxl_job_enter(job));
  return sxl_job_leave(job, sxl_ensemble_add(job, elements, variant));
}

SXL_EXPORT int32_t sxl_job_get_elements(sxl_job *job, int64_t variant, sxl_elements **elements) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  SXL_CHECK_POINTER(elements);
  SXL_TRY(sxl_job_enter(job));
  const int32_t status = sxl_check_variant(job, variant);
  if (status == SXL_OK) {
    *elements = sxl_object_retain(sxl_variant_elements(job, variant), &sxl_elements_class);
  }
  return sxl_job_leave(job, status);
}
