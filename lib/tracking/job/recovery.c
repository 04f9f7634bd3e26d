#include "tracking/job/recovery.h"

int32_t sxl_guard_update(sxl_job *job, int32_t status) {
  job->is_undefined |=
      status == SXL_ERROR_DEVICE || (status == SXL_ERROR_MEMORY && job->device->space != NULL);
  return status;
}

/* Returns whether the particles are still defined, and their positions current on the host. */
static bool begin_repair(sxl_job *job, sxl_particles *particles) {
  job->is_undefined =
      job->is_undefined || sxl_particles_fetch(particles, POSITION_FIELDS, NULL) != SXL_OK;
  return !job->is_undefined;
}

int32_t sxl_undo_losses(sxl_job *job, struct sxl_beam *beam, const struct sxl_loss *losses,
                        int64_t count, int32_t status) {
  sxl_particles *particles = beam->particles;
  if (status == SXL_OK || !begin_repair(job, particles)) {
    return status;
  }
  for (int64_t i = 0; i < count; ++i) {
    sxl_integers(particles, FIELD_STATE)[losses[i].index] = SXL_STATE_ALIVE;
    sxl_integers(particles, FIELD_AT_ELEMENT)[losses[i].index] = losses[i].replay_from;
  }
  sxl_mirror_wrote(&particles->fields[FIELD_STATE], NULL);
  sxl_mirror_wrote(&particles->fields[FIELD_AT_ELEMENT], NULL);
  return status;
}

/* The element's own step changes no coordinate, so the particles can take it again. */
void sxl_undo_arrivals(sxl_job *job, struct sxl_beam *beam, struct sxl_position barrier) {
  sxl_particles *particles = beam->particles;
  job->is_undefined = job->is_undefined || sxl_mirror_fetch(&beam->cohorts.order, NULL) != SXL_OK;
  if (!begin_repair(job, particles)) {
    return;
  }
  const int32_t *order = beam->cohorts.order.host;
  int64_t *elements = sxl_integers(particles, FIELD_AT_ELEMENT);
  for (int64_t i = 0; i < beam->cohorts.count; ++i) {
    const struct sxl_cohort *cohort = &beam->cohorts.items[i];
    for (int32_t entry = 0; cohort->moving && entry < cohort->count; ++entry) {
      const int32_t index = order[cohort->first + entry];
      const struct sxl_position own = {sxl_integers(particles, FIELD_AT_TURN)[index],
                                       elements[index]};
      elements[index] -=
          sxl_integers(particles, FIELD_STATE)[index] > 0 && sxl_is_same(own, barrier);
    }
  }
  sxl_mirror_wrote(&particles->fields[FIELD_AT_ELEMENT], NULL);
}

int32_t sxl_blame_barrier(sxl_job *job, const struct sxl_record *record, int64_t variant,
                          struct sxl_position at, int32_t status) {
  if (status == SXL_OK || variant == SXL_NONE) {
    return sxl_element_prefix_error(record->monitor.element, status);
  }
  job->fault = (struct sxl_fault){status == SXL_ERROR_ARGUMENT || status == SXL_ERROR_UNSUPPORTED,
                                  variant, at.turn};
  const struct sxl_code *code = sxl_variant_code(job, variant);
  const struct sxl_element *element =
      code->monitors[sxl_monitor_at(code, record->monitor.place)].element;
  return sxl_variant_prefix_error(job, variant, sxl_element_prefix_error(element, status));
}

/* The arrival at a barrier cannot be undone where other ranks may have run its element, or where
 * tracks have changed slots on the way to it. */
static bool cannot_undo_arrivals(const sxl_job *job, const struct sxl_beam *beam) {
  return beam->records.has_barriers && (job->ranks != NULL || beam->slots != NULL);
}

int32_t sxl_assess_run(sxl_job *job, int32_t status) {
  const bool has_failed = status != SXL_OK && status != SXL_CANCELLED;
  job->is_undefined |= job->has_launched && status == SXL_ERROR_DEVICE;
  for (int64_t set = 0; job->has_launched && set < job->beam_count; ++set) {
    const struct sxl_beam *beam = &job->beams[set];
    job->is_undefined |= has_failed && cannot_undo_arrivals(job, beam);
    /* A writable view that is left stale would overwrite the results. */
    const int32_t refreshed =
        status == SXL_ERROR_DEVICE ? SXL_OK : sxl_particles_refresh_views(beam->particles);
    job->is_undefined |= refreshed != SXL_OK;
    status = refreshed != SXL_OK ? refreshed : status;
  }
  if (status == SXL_OK || status == SXL_CANCELLED) {
    return status;
  }
  if (job->is_undefined) {
    sxl_error_prefix("in mid-run, which leaves the particles and records undefined: ");
  } else if (job->has_launched) {
    sxl_error_prefix("in mid-run, from where the job can be saved or tracked on: ");
  }
  return status;
}
