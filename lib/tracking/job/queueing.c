/* Decides which launches stay in the backlog, and drains it. */
#include "tracking/job/drives.h"
#include "tracking/job/launch.h"
#include "tracking/job/tangents.h"

int32_t sxl_drain(sxl_job *job, struct sxl_beam *beam) {
  int32_t counts[SXL_COUNTS];
  const int32_t status = sxl_backlog_close(job, beam, counts);
  SXL_TRY(sxl_check_excess(job, counts));
  beam->alive -= counts[COUNT_LOSSES] + counts[COUNT_BARRIER_LOSSES];
  /* The losses before a halt are real. */
  SXL_TRY(counts[COUNT_LOSSES] > 0 ? sxl_locate_losses(job, beam, counts[COUNT_LOSSES]) : SXL_OK);
  return status;
}

int32_t sxl_launch_cohorts(sxl_job *job, struct sxl_beam *beam) {
  SXL_TRY(sxl_drain(job, beam));
  SXL_TRY(sxl_move_cohorts(job, beam, false));
  SXL_TRY(sxl_drain(job, beam));
  return sxl_check_arrivals(job, beam);
}

static bool move_together(const struct sxl_cohorts *cohorts) {
  const struct sxl_cohort *first = &cohorts->items[0];
  for (int64_t i = 0; i < cohorts->count; ++i) {
    const struct sxl_cohort *cohort = &cohorts->items[i];
    if (!cohort->moving || !sxl_is_same(cohort->at, first->at) ||
        !sxl_is_same(cohort->stop, first->stop)) {
      return false;
    }
  }
  return true;
}

/* Slots and traces need the host at every stop too. */
static bool can_queue(const sxl_job *job, const struct sxl_beam *beam) {
  return sxl_may_queue(job) && beam->slots == NULL && !job->tracing &&
         move_together(&beam->cohorts);
}

int32_t sxl_queue_cohorts(sxl_job *job, struct sxl_beam *beam) {
  if (!can_queue(job, beam)) {
    return sxl_launch_cohorts(job, beam);
  }
  struct sxl_backlog *backlog = &job->backlog;
  /* The replays of the losses so far need their turn values. */
  if (backlog->launches == 0 || sxl_backlog_is_full(backlog) ||
      !sxl_has_turn_values(job, &beam->cohorts)) {
    SXL_TRY(sxl_drain(job, beam));
  }
  SXL_TRY(sxl_move_cohorts(job, beam, true));
  ++backlog->launches;
  return SXL_OK;
}
