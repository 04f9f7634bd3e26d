/* Works off a study's items in pieces, and reports on the way. */
#include "studies/run.h"

#include "base/arithmetic.h"
#include "base/memory_limit.h"
#include "base/profile.h"
#include "tracking/job/job.h"

/* The fields, as the kind makes them and as the job holds them, and the job's lists. */
enum { BYTES_PER_PARTICLE = sizeof(double) * SXL_FIELDS * 2 + 64 };

/* More would not make any device faster, and would make checkpoints slower. */
enum { MOST_PARTICLES_PER_PIECE = 1 << 20 };

/* ---- Planning ------------------------------------------------------------------------------- */

static int32_t size_pieces(struct sxl_study_work *work) {
  const struct sxl_study_run *run = work->run;
  const double particles = (double)run->plan.particles_per_item;
  const double bytes = particles * BYTES_PER_PARTICLE + run->plan.bytes_per_item;
  SXL_CHECK(bytes <= run->options[STUDY_MEMORY], SXL_ERROR_ARGUMENT,
            "memory is %.0f bytes, but one item of this study needs %.0f",
            run->options[STUDY_MEMORY], bytes);
  work->piece_items =
      (int64_t)fmin(run->options[STUDY_MEMORY] / bytes, ceil(MOST_PARTICLES_PER_PIECE / particles));
  return SXL_OK;
}

int32_t sxl_plan_study(struct sxl_study_work *work) {
  struct sxl_study_run *run = work->run;
  run->plan = (struct sxl_study_plan){
      .particles_per_item = 1, .rounds = 1, .last_turn = (int64_t)run->options[STUDY_TURNS]};
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status = run->kind->plan(run);
  sxl_arithmetic_leave(&callers);
  SXL_TRY(status);
  const double words = (double)run->plan.shared_words + (double)run->variants *
                                                            (double)run->plan.items *
                                                            (double)run->plan.item_words;
  SXL_TRY(sxl_check_memory("the study's result", words * sizeof *run->words, sxl_host_memory()));
  run->word_count = (int64_t)words;
  SXL_NEW(run->words, run->word_count);
  SXL_TRY(sxl_choose_share(work));
  work->at.begin = work->at.end = work->begin;
  return size_pieces(work);
}

/* The end of the items that one job could track, from the next on. */
static int64_t end_of_like_variants(const struct sxl_study_work *work) {
  const struct sxl_study_run *run = work->run;
  const int64_t first = work->at.begin / run->plan.items;
  int64_t end = first + 1;
  while (end < run->variants && sxl_can_share_job(run->lines[first], run->lines[end])) {
    ++end;
  }
  return end * run->plan.items < work->end ? end * run->plan.items : work->end;
}

/* The pieces are of one size, so that the last does not leave the device half idle. */
static int64_t end_of_piece(const struct sxl_study_work *work) {
  const int64_t left = end_of_like_variants(work) - work->at.begin;
  const int64_t pieces = (left + work->piece_items - 1) / work->piece_items;
  return work->at.begin + (left + pieces - 1) / pieces;
}

/* ---- Progress ------------------------------------------------------------------------------- */

/* Those now alive are expected to last, and later rounds to cost what the earlier ones have. */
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

/* Only an idle job can be saved, so that too ends the track call, as conferring does. */
static int32_t between_launches(void *user, int64_t turns_done, int64_t turns, int64_t alive) {
  struct sxl_study_work *work = user;
  /* Among slots, the count goes back as secondaries come in. */
  work->at.tracked += (double)alive * fmax((double)(turns_done - work->turns_counted), 0.0);
  work->turns_counted = turns_done;
  const double expected = expect_turns(work, (double)alive * (double)(turns - turns_done));
  work->company.own[NEWS_DONE] = sxl_count_turns(work, work->at.tracked);
  work->company.own[NEWS_EXPECTED] = sxl_count_turns(work, expected);
  work->company.own[NEWS_ALIVE] = alive;
  sxl_report_study_progress(work);
  return work->cancelled || is_time_to_save(work) || sxl_is_time_to_confer(work);
}

/* ---- Working -------------------------------------------------------------------------------- */

/* Tracks until the round is done, or until it is time to save or to stop. */
static int32_t advance(struct sxl_study_work *work) {
  struct sxl_study_position *at = &work->at;
  const struct sxl_study_plan *plan = &work->run->plan;
  if (at->begin == at->end) {
    at->end = end_of_piece(work);
  }
  SXL_TRY(work->job == NULL ? sxl_begin_round(work->run, at, &work->job) : SXL_OK);
  SXL_TRY(sxl_job_set_progress_callback(work->job, between_launches, work));
  work->job->alone = true;
  work->turns_counted = 0;
  const int32_t status = plan->follows_secondaries
                             ? sxl_job_finish(work->job, plan->last_turn)
                             : sxl_job_track_until(work->job, plan->last_turn);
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

static int32_t work_off_share(struct sxl_study_work *work) {
  SXL_TRY(work->checkpoint != NULL ? sxl_open_study_checkpoint(work) : sxl_plan_study(work));
  work->saved_at = sxl_now();
  while (work->at.begin < work->end && !work->cancelled) {
    SXL_TRY(advance(work));
    /* A rank that is cancelled saves before it waits for anyone. */
    SXL_TRY(!work->cancelled && sxl_is_time_to_confer(work) ? sxl_confer(work) : SXL_OK);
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
  int32_t status = work_off_share(work);
  sxl_job_release(work->job);
  sxl_end_claim(&work->claim);
  status = status == SXL_OK ? sxl_merge_shares(work) : status;
  status = status == SXL_OK ? tabulate(work, result) : status;
  free(work->company.checkpoint);
  free(work->releases.data);
  return status;
}
