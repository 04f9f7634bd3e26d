/* Hands out what a job has recorded. */
#include "job/slot_sets.h"

static int32_t get_trace(sxl_job *job, int64_t set, sxl_table **trace) {
  struct sxl_beam *beam = NULL;
  SXL_TRY(sxl_find_beam(job, set, &beam));
  SXL_TRY(sxl_particles_claim(beam->particles));
  return sxl_particles_unclaim(beam->particles,
                               sxl_records_tabulate_trace(&beam->records, beam->particles, trace));
}

SXL_EXPORT int32_t sxl_job_get_trace(sxl_job *job, int64_t set, sxl_table **trace) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  SXL_CHECK_POINTER(trace);
  SXL_TRY(sxl_job_enter(job));
  return sxl_job_leave(job, get_trace(job, set, trace));
}

static int32_t get_record(sxl_job *job, int64_t set, int64_t index, sxl_table **table) {
  struct sxl_beam *beam = NULL;
  SXL_TRY(sxl_find_beam(job, set, &beam));
  SXL_TRY(sxl_job_compile(job));
  const int64_t monitor = sxl_monitor_at(&job->code, index);
  SXL_CHECK(monitor != SXL_NONE && !job->code.monitors[monitor].sampling.calls, SXL_ERROR_NOT_FOUND,
            "there is no monitor or collective element at index %" PRId64, index);
  struct sxl_record *record = &beam->records.items[monitor];
  SXL_TRY(sxl_particles_claim(beam->particles));
  return sxl_particles_unclaim(
      beam->particles, sxl_records_tabulate(&beam->records, record, beam->particles, table));
}

SXL_EXPORT int32_t sxl_job_get_record(sxl_job *job, int64_t set, int64_t index,
                                      sxl_table **record) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  SXL_CHECK_POINTER(record);
  SXL_TRY(sxl_job_enter(job));
  return sxl_job_leave(job, get_record(job, set, index, record));
}

SXL_EXPORT int32_t sxl_job_clear_records(sxl_job *job) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  SXL_TRY(sxl_job_enter(job));
  for (int64_t set = 0; set < job->beam_count; ++set) {
    sxl_records_clear(&job->beams[set].records);
    if (job->beams[set].slots != NULL) {
      sxl_finished_clear(&job->beams[set].slots->finished);
    }
  }
  return sxl_job_leave(job, SXL_OK);
}
