#include "studies/run.h"

#include "base/arithmetic.h"
#include "base/memory.h"
#include "base/profile.h"
#include "studies/checkpoint.h"
#include "studies/piece.h"
#include "studies/plan.h"
#include "studies/shares.h"
#include "tracking/job/job.h"

/* ---- Progress ------------------------------------------------------------------------------- */

/* Estimates the total of turns. The live particles are expected to survive, and later rounds to
 * cost as much as the earlier ones. */
static double expect_turns(const struct sxl_study_work *work, double left_in_round) {
  const struct sxl_study_position *at = &work->at;
  const double rounds = (double)work->run->plan.rounds;
  const double begun = (double)(at->begin - work->begin) * rounds +
                       (double)(at->end - at->begin) * (double)(at->round + 1);
  return (at->tracked + left_in_round) * ((double)(work->end - work->begin) * rounds / begun);
}

static bool is_time_to_save(const struct sxl_study_work *work) {
  return work->checkpoint != NULL &&
         sxl_now() - work->saved_at >= work->run->options[STUDY_CHECKPOINT_SECONDS];
}

/* Only an idle job can be saved, so a due checkpoint ends the track call, as a due exchange
 * does. */
static int32_t between_launches(void *user, int64_t turns_done, int64_t turns, int64_t alive) {
  struct sxl_study_work *work = user;
  /* In a set of slots, `turns_done` decreases when secondaries start. */
  work->at.tracked += (double)alive * fmax((double)(turns_done - work->turns_counted), 0.0);
  work->turns_counted = turns_done;
  const double expected = expect_turns(work, (double)alive * (double)(turns - turns_done));
  work->peers.own[PROGRESS_DONE] = sxl_count_turns(work, work->at.tracked);
  work->peers.own[PROGRESS_EXPECTED] = sxl_count_turns(work, expected);
  work->peers.own[PROGRESS_ALIVE] = alive;
  sxl_report_study_progress(work);
  return work->cancelled || is_time_to_save(work) || sxl_is_time_to_exchange(work);
}

/* ---- Working -------------------------------------------------------------------------------- */

/* Tracks until the round is done, or until it is time to save or to stop. */
static int32_t advance(struct sxl_study_work *work) {
  struct sxl_study_position *at = &work->at;
  const struct sxl_study_plan *plan = &work->run->plan;
  if (at->begin == at->end) {
    at->end = sxl_end_of_piece(work);
  }
  SXL_TRY(work->job == NULL ? sxl_begin_round(work->run, at, &work->job) : SXL_OK);
  SXL_TRY(sxl_job_set_progress_callback(work->job, between_launches, work));
  work->job->alone = true;
  work->turns_counted = 0;
  const int32_t status = plan->follows_secondaries
                             ? sxl_job_finish(work->job, plan->last_turn)
                             : sxl_job_track_until(work->job, plan->last_turn);
  if (status != SXL_OK && work->run->kind->recover != NULL && work->job->fault.has_occurred &&
      !work->job->is_undefined) {
    return work->run->kind->recover(work->run, at->round, work->job, status);
  }
  if (status != SXL_OK) {
    return status == SXL_CANCELLED ? SXL_OK : status;
  }
  SXL_TRY(sxl_end_round(work->run, at, work->job));
  sxl_job_release(work->job);
  work->job = NULL;
  if (++at->round == plan->rounds) {
    at->round = 0;
    at->begin = at->end;
  }
  return SXL_OK;
}

static int32_t track_share(struct sxl_study_work *work) {
  SXL_TRY(work->checkpoint != NULL ? sxl_open_study_checkpoint(work) : sxl_plan_study(work));
  work->saved_at = sxl_now();
  while (work->at.begin < work->end && !work->cancelled) {
    SXL_TRY(advance(work));
    /* A rank that is cancelled saves before it waits for the other ranks. */
    SXL_TRY(!work->cancelled && sxl_is_time_to_exchange(work) ? sxl_exchange_progress(work)
                                                              : SXL_OK);
    const bool is_last = work->cancelled || work->at.begin == work->end;
    if (is_time_to_save(work) || (is_last && work->checkpoint != NULL)) {
      SXL_TRY(sxl_save_study_checkpoint(work));
      work->saved_at = sxl_now();
    }
  }
  return SXL_OK;
}

static int32_t tabulate(const struct sxl_study_work *work, sxl_table **result) {
  struct sxl_study_run *run = work->run;
  struct sxl_table_builder table = {0};
  sxl_table_add_integer(&table, "turns", (int64_t)run->options[STUDY_TURNS]);
  sxl_table_set_text(&table, sxl_table_add_texts(&table, "releases", 1), 0,
                     work->checkpoint != NULL ? work->releases.data : sxl_version());
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status = run->kind->tabulate(run, &table);
  sxl_arithmetic_leave(&callers);
  table.status = table.status == SXL_OK ? status : table.status;
  return sxl_table_finish(&table, result);
}

int32_t sxl_run_study(struct sxl_study_work *work, sxl_table **result) {
  int32_t status = track_share(work);
  sxl_job_release(work->job);
  sxl_unlock_file(&work->lock);
  status = status == SXL_OK ? sxl_merge_shares(work) : status;
  status = status == SXL_OK ? tabulate(work, result) : status;
  free(work->peers.checkpoint);
  free(work->releases.data);
  return status;
}
