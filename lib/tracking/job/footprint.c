#include "tracking/job/footprint.h"

#include "base/memory_limit.h"

static size_t bytes_of_code(const struct sxl_code *code) {
  return code->stream.bytes + code->steps.bytes + code->tables.numbers.bytes;
}

static size_t bytes_of_set(const struct sxl_beam *beam) {
  return (size_t)__builtin_popcount(beam->particles->present) *
             beam->particles->fields[FIELD_X].bytes +
         beam->cohorts.order.bytes + beam->cohorts.packed.bytes + beam->losses.bytes +
         beam->records.samples.bytes + beam->records.trace.bytes;
}

int32_t sxl_check_footprint(sxl_job *job, int64_t more) {
  double bytes = (double)more;
  for (int64_t variant = 0; variant < sxl_variant_count(job); ++variant) {
    bytes += (double)bytes_of_code(sxl_variant_code(job, variant));
  }
  for (int64_t set = 0; set < job->beam_count; ++set) {
    bytes += (double)bytes_of_set(&job->beams[set]);
  }
  const int32_t status = sxl_check_memory("the job", bytes, job->device->info.memory);
  if (status != SXL_OK) {
    sxl_error_prefix("on %s, ", job->device->info.name);
  }
  return status;
}

int32_t sxl_check_sets_fit(sxl_job *job) {
  SXL_TRY(sxl_check_footprint(job, 0));
  /* A device refuses an oversized buffer only when it first receives it. For any set but the first,
   * that would be in mid-run, so their largest buffers are sent now. */
  for (int64_t set = 1; job->device->space != NULL && set < job->beam_count; ++set) {
    struct sxl_beam *beam = &job->beams[set];
    struct sxl_mirror *const largest[] = {&beam->particles->fields[FIELD_X], &beam->losses,
                                          &beam->records.samples, &beam->records.trace};
    for (int64_t i = 0; i < SXL_COUNT_OF(largest); ++i) {
      SXL_TRY(sxl_mirror_fetch(largest[i], job->device->space));
    }
  }
  return SXL_OK;
}

int64_t sxl_memory_for_records(const sxl_job *job, const struct sxl_beam *replaced) {
  /* Records lie on the host too, and reading one copies it. */
  const int64_t on_host = sxl_host_memory() / 2;
  int64_t left = on_host < job->device->info.memory ? on_host : job->device->info.memory;
  for (int64_t set = 0; set < job->beam_count; ++set) {
    left -= &job->beams[set] != replaced ? (int64_t)job->beams[set].records.samples.bytes : 0;
  }
  return left;
}
