#include "studies/piece.h"

#include "base/arithmetic.h"
#include "tracking/job/job.h"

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

int32_t sxl_set_job_options(const struct sxl_study_run *run, sxl_job *job) {
  SXL_TRY(sxl_job_set_option(job, "seed", run->options[STUDY_SEED]));
  return sxl_job_set_option(job, "freeze_longitudinal", run->options[STUDY_FREEZE_LONGITUDINAL]);
}

/* Secondaries wait for the slots of particles that are lost or have finished. */
static int32_t put_in_slots(sxl_particles **particles, int64_t capacity) {
  sxl_particles *slots = NULL;
  SXL_TRY(sxl_particles_create_slots(*particles, capacity, &slots));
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

bool sxl_can_share_job(const sxl_elements *a, const sxl_elements *b) {
  return a->count == b->count && a->reference.mass0 == b->reference.mass0 &&
         a->reference.q0 == b->reference.q0;
}

int32_t sxl_refuse_in_study(const struct sxl_element *element) {
  return SXL_FAIL(
      SXL_ERROR_UNSUPPORTED,
      "element '%s' (%s) needs all particles at once, but a study tracks them in pieces",
      element->name, element->type->name);
}

/* Adds a part's line to the job, which the first part creates. */
static int32_t add_line(const struct sxl_study_run *run, const struct sxl_study_part *part,
                        sxl_job **job, int64_t *variant) {
  sxl_elements *line = run->lines[part->variant];
  if (*job != NULL) {
    return sxl_job_add_variant(*job, line, variant);
  }
  SXL_TRY(sxl_job_create(run->controller, line, NULL, job));
  const struct sxl_element *collective = (*job)->code.collective;
  return collective != NULL && run->kind->recover == NULL ? sxl_refuse_in_study(collective)
                                                          : SXL_OK;
}

/* Copies a part's particles to their place in the piece's set, which the first part creates. */
static int32_t join(const struct sxl_study_part *part, sxl_particles *made, int64_t variant,
                    int64_t total, sxl_particles **all) {
  if (*all == NULL) {
    SXL_TRY(sxl_particles_create(total, 1.0, made->mass0, made->q0, all));
  }
  SXL_TRY(sxl_particles_collect(made, NULL));
  SXL_TRY(sxl_particles_copy_range(made, 0, part->count, *all, part->first));
  SXL_TRY(sxl_particles_add_fields(*all, variant != 0 ? FIELD_BIT(FIELD_VARIANT) : 0));
  for (int64_t i = 0; variant != 0 && i < part->count; ++i) {
    sxl_integers(*all, FIELD_VARIANT)[part->first + i] = variant;
  }
  return SXL_OK;
}

static int32_t add_particles(struct sxl_study_run *run, const struct sxl_study_part *part,
                             int64_t variant, int64_t total, sxl_particles **all) {
  if (part->count == total) {
    return run->kind->make(run, part, all);
  }
  sxl_particles *made = NULL;
  int32_t status = run->kind->make(run, part, &made);
  status = status == SXL_OK ? join(part, made, variant, total, all) : status;
  sxl_particles_release(made);
  return status;
}

static int32_t add_part(struct sxl_study_run *run, struct sxl_study_part part, int64_t total,
                        sxl_job **job, sxl_particles **all) {
  int64_t variant = 0;
  SXL_TRY(add_line(run, &part, job, &variant));
  SXL_TRY(add_particles(run, &part, variant, total, all));
  part.job = *job;
  return run->kind->equip != NULL ? run->kind->equip(run, &part, variant) : SXL_OK;
}

static int32_t fill_job(struct sxl_study_run *run, const struct sxl_study_position *at,
                        sxl_job **job, sxl_particles **all) {
  const int64_t total = (at->end - at->begin) * run->plan.particles_per_item;
  for (int64_t from = at->begin; from < at->end;) {
    const struct sxl_study_part part = part_at(&run->plan, at, from);
    SXL_TRY(sxl_blame_variant(run, part.variant, add_part(run, part, total, job, all)));
    from += part.end - part.begin;
  }
  SXL_TRY(run->plan.follows_secondaries ? put_in_slots(all, total) : SXL_OK);
  SXL_TRY(sxl_job_add_particles(*job, *all, NULL));
  return sxl_set_job_options(run, *job);
}

int32_t sxl_begin_round(struct sxl_study_run *run, const struct sxl_study_position *at,
                        sxl_job **job) {
  sxl_particles *all = NULL;
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status = fill_job(run, at, job, &all);
  sxl_arithmetic_leave(&callers);
  sxl_particles_release(all);
  return status;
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
