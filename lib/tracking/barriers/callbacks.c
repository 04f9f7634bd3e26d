/* Calls the user's function of a Callback element, with the set unclaimed, in the middle of a
 * turn. */
#include "base/arithmetic.h"
#include "tracking/barriers/barrier.h"
#include "tracking/job/packing.h"

#include <sched.h>

/* Particles that the function has marked as lost are just behind the element, but count as lost at
 * it. */
static int32_t apply_losses(const sxl_job *job, struct sxl_beam *beam, struct sxl_position at) {
  sxl_particles *particles = beam->particles;
  SXL_TRY(sxl_particles_fetch(particles, POSITION_FIELDS, NULL));
  SXL_TRY(sxl_mirror_fetch(&beam->cohorts.order, NULL));
  const int32_t *order = beam->cohorts.order.host;
  int64_t *elements = sxl_integers(particles, FIELD_AT_ELEMENT);
  for (int64_t entry = 0; entry < beam->cohorts.listed; ++entry) {
    const int32_t i = order[entry];
    const struct sxl_position own = {sxl_integers(particles, FIELD_AT_TURN)[i], elements[i]};
    if (sxl_integers(particles, FIELD_STATE)[i] <= 0 && sxl_is_same(own, at)) {
      elements[i] = at.element - 1;
      sxl_mirror_wrote(&particles->fields[FIELD_AT_ELEMENT], NULL);
    }
  }
  SXL_TRY(sxl_pack_beam(job, beam));
  beam->alive = beam->cohorts.listed;
  beam->disturbed = true;
  int64_t alive = 0;
  for (int64_t i = 0; i < particles->count; ++i) {
    alive += sxl_integers(particles, FIELD_STATE)[i] > 0;
  }
  SXL_CHECK(alive == beam->alive, SXL_ERROR_ARGUMENT,
            "a callback may lose particles, but not revive them, nor move them to the slots of "
            "lost ones");
  return SXL_OK;
}

int32_t sxl_run_callback(const struct sxl_barrier *barrier, const struct sxl_monitor *monitor) {
  sxl_job *job = barrier->job;
  struct sxl_beam *beam = barrier->beam;
  const struct sxl_position at = barrier->at;
  sxl_particles *particles = beam->particles;
  const int64_t epoch = particles->epoch;
  const int32_t lent = sxl_particles_unclaim(particles, SXL_OK);
  int32_t answer = 0;
  if (lent == SXL_OK) {
    const double start = sxl_now();
    struct sxl_traffic *traffic = sxl_count_copies_in(NULL);
    sxl_arithmetic_leave(&job->callers_modes);
    answer = monitor->sampling.callback(monitor->sampling.user, particles, at.turn);
    (void)sxl_arithmetic_enter();
    sxl_count_copies_in(traffic);
    sxl_keep_threads(job->device, job->engine, true);
    job->profile.callback_seconds += sxl_now() - start;
  }
  /* The track call must end holding its claim, so it waits for any other thread that has taken
   * it. */
  while (sxl_particles_claim(particles) != SXL_OK) {
    sched_yield();
  }
  SXL_TRY(lent);
  if (particles->epoch != epoch) {
    SXL_TRY(apply_losses(job, beam, at));
  }
  SXL_CHECK(answer == 0, SXL_CANCELLED,
            "the callback of element '%s' stopped tracking on turn %" PRId64,
            monitor->element->name, at.turn);
  SXL_TRY(sxl_particles_check_free(particles, job->device->space));
  return sxl_particles_validate(particles);
}
