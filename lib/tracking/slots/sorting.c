#include "tracking/slots/sorting.h"

#include "base/memory.h"
#include "kernels/auxiliary/cohorts.h"

/* Each cohort takes a team of its own, so with more than 2^16 the sorting is the lesser cost. */
enum { MOST_BITS = 17 };

/* So many summaries come with their number, in one copy. */
enum { USUAL_COHORTS = 31 };

enum { INSTRUCTIONS_PER_TRACK = 30 };

struct sorter {
  sxl_job *job;
  struct sxl_beam *beam;
  struct sxl_cohorts *cohorts;
  struct sxl_cohorts_pass settings;
};

static int32_t run_stage(struct sorter *sorter, enum sxl_sorting_stage stage) {
  struct sxl_slots *slots = sorter->beam->slots;
  const bool takes_tracks = stage == SORTING_COUNT || stage == SORTING_LIST;
  struct sxl_cohorts_pass *settings = &sorter->settings;
  settings->stage = stage;
  settings->items = takes_tracks ? sorter->beam->particles->count : INT64_C(1) << settings->bits;
  struct sxl_pass pass = {
      .kind = SXL_PASS_COHORTS,
      SXL_SETTINGS(*settings),
      .arrays = {[COHORTS_BUCKETS] = &slots->buckets,
                 [COHORTS_SUMMARIES] = &slots->summaries,
                 [COHORTS_ORDER] = stage == SORTING_LIST ? &sorter->cohorts->order : NULL},
      .written = ARRAY_BIT(COHORTS_BUCKETS) | ARRAY_BIT(COHORTS_SUMMARIES) |
                 (stage == SORTING_LIST ? ARRAY_BIT(COHORTS_ORDER) : 0),
      .is_followed = true,
      .items = settings->items,
      .cost = INSTRUCTIONS_PER_TRACK};
  SXL_TRY(sxl_pass_fields(sorter->job->device, sorter->beam->particles,
                          POSITION_FIELDS | FIELD_BIT(FIELD_VARIANT), &pass));
  return sxl_run_pass(sorter->job->device, sorter->job->engine, &pass);
}

static int32_t summarize(struct sorter *sorter) {
  struct sxl_slots *slots = sorter->beam->slots;
  const int64_t buckets = INT64_C(1) << sorter->settings.bits;
  const size_t each = sizeof(struct sxl_cohort_summary);
  SXL_TRY(sxl_mirror_reserve(&slots->buckets, buckets, sizeof(struct sxl_hash_bucket)));
  SXL_TRY(sxl_mirror_reserve(&slots->summaries, 1 + USUAL_COHORTS + buckets, each));
  SXL_TRY(run_stage(sorter, SORTING_CLEAR));
  SXL_TRY(run_stage(sorter, SORTING_COUNT));
  SXL_TRY(run_stage(sorter, SORTING_SUMMARIZE));
  SXL_TRY(sxl_mirror_peek(&slots->summaries, (1 + USUAL_COHORTS) * each));
  const int32_t more = ((struct sxl_cohort_summary *)slots->summaries.host)->count - USUAL_COHORTS;
  return more > 0 ? sxl_mirror_peek_part(&slots->summaries, (1 + USUAL_COHORTS) * each,
                                         (size_t)more * each)
                  : SXL_OK;
}

/* The host's sorting has room for any number of cohorts, and names a particle that is at fault. */
static bool needs_host(const sxl_job *job, const struct sxl_cohort_summary *summaries) {
  bool needs = summaries->next > 0;
  for (int32_t i = 1; i <= summaries->count; ++i) {
    needs |= summaries[i].at.element < 0 || summaries[i].at.element > INT32_MAX ||
             summaries[i].variant < 0 || summaries[i].variant >= sxl_variant_count(job);
  }
  return needs;
}

static int32_t list_tracks(struct sorter *sorter) {
  struct sxl_cohorts *cohorts = sorter->cohorts;
  struct sxl_mirror *mirror = &sorter->beam->slots->summaries;
  struct sxl_cohort_summary *summaries = mirror->host;
  const int32_t count = summaries->count;
  if (count == 0) {
    return SXL_OK;
  }
  SXL_RESERVE(cohorts->items, cohorts->capacity, count);
  for (int32_t i = 1; i <= count; ++i) {
    cohorts->items[i - 1] = (struct sxl_cohort){.at = summaries[i].at,
                                                .variant = (int32_t)summaries[i].variant,
                                                .first = i,
                                                .count = summaries[i].count};
  }
  qsort(cohorts->items, (size_t)count, sizeof *cohorts->items, sxl_compare_cohorts);
  int32_t listed = 0;
  for (int32_t i = 0; i < count; ++i) {
    struct sxl_cohort *cohort = &cohorts->items[i];
    summaries[cohort->first].next = listed;
    cohort->first = listed;
    listed += cohort->count;
  }
  /* The live tracks change in number at each exchange, so their list has room for all slots. */
  SXL_TRY(sxl_mirror_reserve(&cohorts->order,
                             sorter->settings.state > 0 ? sorter->beam->particles->count : listed,
                             sizeof(int32_t)));
  SXL_TRY(sxl_mirror_wrote_part(mirror, 0, (size_t)(1 + count) * sizeof *summaries));
  sxl_mirror_discard(&cohorts->order);
  SXL_TRY(run_stage(sorter, SORTING_LIST));
  cohorts->count = count;
  cohorts->listed = listed;
  return SXL_OK;
}

int32_t sxl_sort_tracks(sxl_job *job, struct sxl_beam *beam, struct sxl_cohorts *cohorts,
                        int64_t state) {
  const struct sxl_mirror *states = &beam->particles->fields[FIELD_STATE];
  if (job->device->space == NULL || !states->host_stale || states->in_place) {
    return sxl_job_gather(job, cohorts, beam->particles, state);
  }
  struct sorter sorter = {
      job, beam, cohorts, {.state = state, .bits = 1, .has_variants = job->ensemble.count > 0}};
  while (sorter.settings.bits < MOST_BITS &&
         INT64_C(1) << sorter.settings.bits < 2 * beam->particles->count) {
    ++sorter.settings.bits;
  }
  cohorts->count = cohorts->listed = 0;
  SXL_TRY(summarize(&sorter));
  return needs_host(job, beam->slots->summaries.host)
             ? sxl_job_gather(job, cohorts, beam->particles, state)
             : list_tracks(&sorter);
}
