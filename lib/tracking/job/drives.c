#include "tracking/job/drives.h"

int64_t sxl_most_turns_per_launch(const sxl_job *job) {
  const int64_t values = job->ensemble.needs.values_per_turn;
  return values > 0 ? sxl_schedule_span(values) : INT64_MAX;
}

static int64_t turn_after(struct sxl_position position) {
  return position.turn + (position.element > 0);
}

/* The turns that the moving cohorts of one variant need, and the end of their targets. */
struct need {
  int32_t variant;
  int64_t first, end, target;
};

/* The variant's cohorts start at `*next`, which moves past them. */
static struct need next_need(const struct sxl_cohorts *cohorts, int64_t *next) {
  struct need need = {.variant = cohorts->items[*next].variant, .first = INT64_MAX};
  for (; *next < cohorts->count && cohorts->items[*next].variant == need.variant; ++*next) {
    const struct sxl_cohort *cohort = &cohorts->items[*next];
    if (cohort->moving) {
      need.first = cohort->at.turn < need.first ? cohort->at.turn : need.first;
      need.end = turn_after(cohort->stop) > need.end ? turn_after(cohort->stop) : need.end;
      need.target =
          turn_after(cohort->target) > need.target ? turn_after(cohort->target) : need.target;
    }
  }
  return need;
}

static bool is_met(sxl_job *job, struct need need) {
  const struct sxl_schedule *schedule = &sxl_variant_code(job, need.variant)->schedule;
  return schedule->values_per_turn == 0 || need.first >= need.end ||
         (need.first >= schedule->first_turn && need.end <= schedule->end_turn);
}

bool sxl_has_turn_values(sxl_job *job, const struct sxl_cohorts *cohorts) {
  for (int64_t next = 0; job->ensemble.needs.values_per_turn > 0 && next < cohorts->count;) {
    if (!is_met(job, next_need(cohorts, &next))) {
      return false;
    }
  }
  return true;
}

static int32_t meet(sxl_job *job, struct need need, bool looks_ahead) {
  const int64_t most = need.first + sxl_most_turns_per_launch(job);
  const int64_t ahead = need.target < most ? need.target : most;
  return sxl_variant_prefix_error(
      job, need.variant,
      sxl_schedule_cover(&sxl_variant_code(job, need.variant)->schedule, need.first,
                         looks_ahead && ahead > need.end ? ahead : need.end));
}

int32_t sxl_make_turn_values(sxl_job *job, const struct sxl_cohorts *cohorts, bool looks_ahead) {
  if (job->ensemble.needs.values_per_turn == 0) {
    return SXL_OK;
  }
  const double start = sxl_now();
  for (int64_t next = 0; next < cohorts->count;) {
    const struct need need = next_need(cohorts, &next);
    SXL_TRY(is_met(job, need) ? SXL_OK : meet(job, need, looks_ahead));
  }
  job->profile.lower_seconds += sxl_now() - start;
  return SXL_OK;
}
