#include "tracking/job/drives.h"

int64_t sxl_most_turns_per_launch(const sxl_job *job) {
  const int64_t values = job->ensemble.needs.values_per_turn;
  return values > 0 ? sxl_schedule_span(values) : INT64_MAX;
}

/* Computes the turn values for the cohorts of one variant, which start at `*next`, and moves
 * `*next` past them. */
static int32_t make_for_variant(sxl_job *job, const struct sxl_cohorts *cohorts, int64_t *next) {
  const int32_t variant = cohorts->items[*next].variant;
  int64_t first = INT64_MAX;
  int64_t end = 0;
  for (; *next < cohorts->count && cohorts->items[*next].variant == variant; ++*next) {
    const struct sxl_cohort *cohort = &cohorts->items[*next];
    if (cohort->moving) {
      const int64_t cohorts_end = cohort->stop.turn + (cohort->stop.element > 0);
      first = cohort->at.turn < first ? cohort->at.turn : first;
      end = cohorts_end > end ? cohorts_end : end;
    }
  }
  struct sxl_schedule *schedule = &sxl_variant_code(job, variant)->schedule;
  return schedule->values_per_turn > 0 && first < end
             ? sxl_variant_prefix_error(job, variant, sxl_schedule_cover(schedule, first, end))
             : SXL_OK;
}

int32_t sxl_make_turn_values(sxl_job *job, const struct sxl_cohorts *cohorts) {
  if (job->ensemble.needs.values_per_turn == 0) {
    return SXL_OK;
  }
  const double start = sxl_now();
  for (int64_t next = 0; next < cohorts->count;) {
    SXL_TRY(make_for_variant(job, cohorts, &next));
  }
  job->profile.lower_seconds += sxl_now() - start;
  return SXL_OK;
}
