/* One round of one piece: from the kind's particles to a job, and back. */
#include "base/arithmetic.h"
#include "studies/run.h"

#include <string.h>

int32_t sxl_study_create_particles(const struct sxl_study_run *run,
                                   const struct sxl_study_part *part, sxl_particles **particles) {
  struct sxl_reference reference;
  SXL_TRY(sxl_elements_get_reference(run->lines[part->variant], &reference.p0c, &reference.mass0,
                                     &reference.q0));
  SXL_TRY(
      sxl_particles_create(part->count, reference.p0c, reference.mass0, reference.q0, particles));
  for (int64_t i = 0; i < part->count; ++i) {
    sxl_integers(*particles, FIELD_PARTICLE_ID)[i] += part->begin * run->plan.particles_per_item;
  }
  return SXL_OK;
}

void sxl_study_copy_particles(const sxl_particles *from, int64_t first, int64_t count,
                              sxl_particles *to, int64_t at) {
  for (int field = 0; field < SXL_FIELDS; ++field) {
    memcpy(sxl_integers(to, field) + at, sxl_integers(from, field) + first,
           (size_t)count * sizeof(int64_t));
  }
}

/* Secondaries wait for the slots of those that are lost or have finished. */
static int32_t put_in_slots(sxl_particles **particles) {
  sxl_particles *slots = NULL;
  SXL_TRY(sxl_particles_create_slots(*particles, (*particles)->count, &slots));
  sxl_particles_release(*particles);
  *particles = slots;
  return SXL_OK;
}

/* The part of a piece that begins with the item `from`. */
static struct sxl_study_part part_at(const struct sxl_study_plan *plan,
                                     const struct sxl_study_position *at, int64_t from) {
  const int64_t begin = from % plan->items;
  const int64_t items = at->end - from < plan->items - begin ? at->end - from : plan->items - begin;
  return (struct sxl_study_part){.variant = from / plan->items,
                                 .begin = begin,
                                 .end = begin + items,
                                 .round = at->round,
                                 .first = (from - at->begin) * plan->particles_per_item,
                                 .count = items * plan->particles_per_item};
}

int32_t sxl_begin_round(struct sxl_study_run *run, const struct sxl_study_position *at,
                        sxl_job **job) {
  const struct sxl_study_part part = part_at(&run->plan, at, at->begin);
  sxl_particles *particles = NULL;
  const fenv_t callers = sxl_arithmetic_enter();
  int32_t status = run->kind->make(run, &part, &particles);
  sxl_arithmetic_leave(&callers);
  if (status == SXL_OK && run->plan.follows_secondaries) {
    status = put_in_slots(&particles);
  }
  if (status == SXL_OK) {
    status = sxl_job_create(run->controller, run->lines[part.variant], particles, job);
  }
  sxl_particles_release(particles);
  SXL_TRY(sxl_blame_variant(run, part.variant, status));
  SXL_TRY(sxl_job_set_option(*job, "seed", run->options[STUDY_SEED]));
  return sxl_job_set_option(*job, "freeze_longitudinal", run->options[STUDY_FREEZE_LONGITUDINAL]);
}

static int32_t collect(struct sxl_study_run *run, const struct sxl_study_position *at, sxl_job *job,
                       sxl_particles *particles) {
  SXL_TRY(sxl_particles_collect(particles, NULL));
  for (int64_t from = at->begin; from < at->end;) {
    struct sxl_study_part part = part_at(&run->plan, at, from);
    part.job = job;
    part.particles = particles;
    SXL_TRY(sxl_blame_variant(run, part.variant, run->kind->collect(run, &part)));
    from += part.end - part.begin;
  }
  return SXL_OK;
}

int32_t sxl_end_round(struct sxl_study_run *run, const struct sxl_study_position *at,
                      sxl_job *job) {
  sxl_particles *particles = NULL;
  SXL_TRY(run->plan.follows_secondaries ? sxl_job_get_finished(job, 0, &particles)
                                        : sxl_job_get_particles(job, 0, &particles));
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status = collect(run, at, job, particles);
  sxl_arithmetic_leave(&callers);
  sxl_particles_release(particles);
  return status;
}
