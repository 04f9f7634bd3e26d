/* What a job has spent its time on. */
#include "base/locks.h"
#include "tracking/job/job.h"

/* A set counts its own copies, whoever causes them, so a job reports those since its profile
 * began. */
static int32_t sum_particle_traffic(sxl_job *job, bool restart, struct sxl_traffic *sum) {
  for (int64_t set = 0; set < job->beam_count; ++set) {
    struct sxl_beam *beam = &job->beams[set];
    sxl_lock(&beam->particles->mutex);
    const int32_t status = sxl_particles_check_unclaimed(beam->particles);
    if (status == SXL_OK) {
      beam->earlier_traffic = restart ? beam->particles->traffic : beam->earlier_traffic;
      sxl_traffic_add(sum, &beam->particles->traffic, 1);
      sxl_traffic_add(sum, &beam->earlier_traffic, -1);
    }
    sxl_unlock(&beam->particles->mutex);
    SXL_TRY(status);
  }
  return SXL_OK;
}

static int32_t tabulate(sxl_job *job, sxl_table **table) {
  const struct sxl_profile *profile = &job->profile;
  struct sxl_traffic particles = {0};
  SXL_TRY(sum_particle_traffic(job, false, &particles));
  struct sxl_traffic all = profile->traffic;
  sxl_traffic_add(&all, &particles, 1);
  struct sxl_table_builder builder = {0};
  sxl_table_add_real(&builder, "lower_seconds", profile->lower_seconds);
  sxl_table_add_real(&builder, "compile_seconds", profile->compile_seconds);
  sxl_table_add_real(&builder, "run_seconds", profile->run_seconds);
  sxl_table_add_real(&builder, "callback_seconds", profile->callback_seconds);
  sxl_table_add_integer(&builder, "launches", profile->launches);
  sxl_table_add_traffic(&builder, &all);
  sxl_table_add_integer(&builder, "particle_bytes_to_device", particles.to_device.bytes);
  sxl_table_add_integer(&builder, "particle_bytes_to_host", particles.to_host.bytes);
  sxl_table_add_real(&builder, "instructions", profile->instructions);
  sxl_table_add_real(&builder, "instructions_per_second",
                     profile->run_seconds > 0.0 ? profile->instructions / profile->run_seconds
                                                : 0.0);
  return sxl_table_finish(&builder, table);
}

SXL_EXPORT int32_t sxl_job_get_profile(sxl_job *job, sxl_table **profile) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  SXL_CHECK_POINTER(profile);
  SXL_TRY(sxl_job_enter(job));
  return sxl_job_leave(job, tabulate(job, profile));
}

SXL_EXPORT int32_t sxl_job_clear_profile(sxl_job *job) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  SXL_TRY(sxl_job_enter(job));
  struct sxl_traffic ignored = {0};
  const int32_t status = sum_particle_traffic(job, true, &ignored);
  if (status == SXL_OK) {
    job->profile = (struct sxl_profile){0};
  }
  return sxl_job_leave(job, status);
}
