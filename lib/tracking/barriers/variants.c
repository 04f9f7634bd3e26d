/* Runs a barrier's element for one variant after another. */
#include "tracking/barriers/barrier.h"

/* A variant whose particles are on no rank costs no pass. */
static int32_t serve(const struct sxl_barrier *barrier, const struct sxl_record *record,
                     sxl_barrier_work *work) {
  sxl_job *job = barrier->job;
  int64_t entries = sxl_barrier_entries(barrier);
  SXL_TRY(sxl_ranks_sum(job->ranks, &entries, 1));
  if (entries == 0) {
    return SXL_OK;
  }
  SXL_TRY(sxl_backlog_is_full(&job->backlog) ? sxl_drain(job, barrier->beam) : SXL_OK);
  return work(barrier, record);
}

/* A fault of an earlier variant may still lie in the backlog, and came first. Whichever variants
 * are through with the element stay behind it, since recovery moves back only moving cohorts. */
static int32_t stop_at(const struct sxl_barrier *barrier, int32_t status) {
  const int32_t drained = sxl_drain(barrier->job, barrier->beam);
  struct sxl_cohorts *cohorts = &barrier->beam->cohorts;
  for (int64_t i = 0; i < cohorts->count; ++i) {
    cohorts->items[i].moving &= cohorts->items[i].variant >= barrier->variant;
  }
  return drained != SXL_OK ? drained : status;
}

int32_t sxl_barrier_each_variant(const struct sxl_barrier *whole, const struct sxl_record *record,
                                 sxl_barrier_work *work) {
  sxl_job *job = whole->job;
  struct sxl_barrier barrier = *whole;
  barrier.variant = 0;
  if (sxl_variant_count(job) == 1) {
    return work(&barrier, record);
  }
  for (; barrier.variant < sxl_variant_count(job); ++barrier.variant) {
    const int32_t status = serve(&barrier, record, work);
    if (status != SXL_OK) {
      return stop_at(&barrier, status);
    }
  }
  return SXL_OK;
}
