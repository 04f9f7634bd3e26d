/* The public calls that return what a job has recorded. */
#include "base/memory.h"
#include "collective/kinds.h"
#include "tracking/slots/finished.h"

#include <string.h>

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

static int32_t find_monitor(const sxl_job *job, int64_t index, int64_t *monitor) {
  *monitor = sxl_monitor_at(&job->code, index);
  SXL_CHECK(*monitor != SXL_NONE && !job->code.monitors[*monitor].sampling.calls,
            SXL_ERROR_NOT_FOUND, "there is no monitor or collective element at index %" PRId64,
            index);
  return SXL_OK;
}

static int32_t get_record(sxl_job *job, int64_t set, int64_t index, sxl_table **table) {
  struct sxl_beam *beam = NULL;
  int64_t monitor = SXL_NONE;
  SXL_TRY(sxl_find_beam(job, set, &beam));
  SXL_TRY(sxl_job_compile(job));
  SXL_TRY(find_monitor(job, index, &monitor));
  struct sxl_record *record = &beam->records.items[monitor];
  if (record->bins != NULL) {
    return sxl_record_tabulate_bins(record, table);
  }
  if (record->monitor.sampling.has_locations) {
    return sxl_records_tabulate_locations(&beam->records, record, job->code.positions, table);
  }
  SXL_TRY(sxl_particles_claim(beam->particles));
  return sxl_particles_unclaim(
      beam->particles, record->collective != SXL_NONE
                           ? sxl_tabulate_report(&beam->records, record, table)
                           : sxl_records_tabulate(&beam->records, record, beam->particles, table));
}

SXL_EXPORT int32_t sxl_job_get_record(sxl_job *job, int64_t set, int64_t index,
                                      sxl_table **record) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  SXL_CHECK_POINTER(record);
  SXL_TRY(sxl_job_enter(job));
  return sxl_job_leave(job, get_record(job, set, index, record));
}

/* `numbers` holds the monitors' places on entry, and is overwritten. */
static int32_t get_samples(sxl_job *job, int64_t set, int64_t count, int64_t *numbers,
                           struct sxl_turn_range turns, sxl_table **table) {
  struct sxl_beam *beam = NULL;
  SXL_TRY(sxl_find_beam(job, set, &beam));
  SXL_TRY(sxl_job_compile(job));
  for (int64_t i = 0; i < count; ++i) {
    SXL_TRY(find_monitor(job, numbers[i], &numbers[i]));
  }
  SXL_TRY(sxl_particles_claim(beam->particles));
  return sxl_particles_unclaim(
      beam->particles,
      sxl_records_tabulate_turns(&beam->records, count, numbers, turns, beam->particles, table));
}

SXL_EXPORT int32_t sxl_job_get_samples(sxl_job *job, int64_t set, int64_t count,
                                       const int64_t *places, int64_t begin, int64_t end,
                                       sxl_table **samples) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  SXL_CHECK_POINTER(places);
  SXL_CHECK_POINTER(samples);
  SXL_TRY(sxl_check_range("the count of monitors", (double)count, 1, SXL_MAX_PLACES, true));
  SXL_CHECK(0 <= begin && begin <= end && end <= SXL_LAST_TURN, SXL_ERROR_ARGUMENT,
            "[%" PRId64 ", %" PRId64 ") is not a range of turns", begin, end);
  int64_t *numbers = NULL;
  SXL_NEW(numbers, count);
  memcpy(numbers, places, (size_t)count * sizeof *places);
  int32_t status = sxl_job_enter(job);
  if (status == SXL_OK) {
    const struct sxl_turn_range turns = {begin, end};
    status = sxl_job_leave(job, get_samples(job, set, count, numbers, turns, samples));
  }
  free(numbers);
  return status;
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
