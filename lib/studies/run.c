/* Works off a study's items in pieces, and reports on the way. */
#include "studies/run.h"

#include "base/arithmetic.h"
#include "base/memory.h"

/* The fields, as the kind makes them and as the job holds them, and the job's lists. */
enum { BYTES_PER_PARTICLE = 2 * SXL_FIELDS * sizeof(double) + 64 };

/* More would not make any device faster, and would make checkpoints slower. */
enum { MOST_PARTICLES_PER_PIECE = 1 << 20 };

struct work {
  struct sxl_study_run *run;
  const struct sxl_study_watch *watch;
  int64_t begin, end; /* This process's share of the items. */
  int64_t piece_items;
  struct sxl_study_position at;
  int64_t turns_counted; /* Of the track call under way. */
  bool cancelled;
};

/* ---- Sharing the items ---------------------------------------------------------------------- */

/* The one place where the items that this process tracks are chosen. */
static void choose_share(struct work *work) {
  work->begin = 0;
  work->end = work->run->variants * work->run->plan.items;
}

/* The one place where the shares meet. The words of an item outside a share are zeros, so a sum of
 * integers merges them, whatever they hold. */
static int32_t merge_shares(struct sxl_study_run *run) {
  (void)run;
  return SXL_OK;
}

/* ---- Planning ------------------------------------------------------------------------------- */

static int32_t size_pieces(struct work *work) {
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

static int32_t plan(struct work *work) {
  struct sxl_study_run *run = work->run;
  run->plan = (struct sxl_study_plan){
      .particles_per_item = 1, .rounds = 1, .last_turn = (int64_t)run->options[STUDY_TURNS]};
  SXL_TRY(run->kind->plan(run));
  const double words = (double)run->plan.shared_words + (double)run->variants *
                                                            (double)run->plan.items *
                                                            (double)run->plan.item_words;
  SXL_CHECK(words <= 0x1p53, SXL_ERROR_MEMORY, "out of memory: the results would take %g bytes",
            words * sizeof *run->words);
  run->word_count = (int64_t)words;
  SXL_NEW(run->words, run->word_count);
  choose_share(work);
  work->at.begin = work->at.end = work->begin;
  return size_pieces(work);
}

/* The pieces are of one size, so that the last does not leave the device half idle. */
static int64_t end_of_piece(const struct work *work) {
  const int64_t items = work->run->plan.items;
  const int64_t variant_end = (work->at.begin / items + 1) * items;
  const int64_t left = (variant_end < work->end ? variant_end : work->end) - work->at.begin;
  const int64_t pieces = (left + work->piece_items - 1) / work->piece_items;
  return work->at.begin + (left + pieces - 1) / pieces;
}

/* ---- Progress ------------------------------------------------------------------------------- */

static int64_t as_count(double turns) {
  return (int64_t)fmin(turns, 0x1p62);
}

/* Those now alive are expected to last, and later rounds to cost what the earlier ones have. */
static double expect_turns(const struct work *work, double left_in_round) {
  const struct sxl_study_position *at = &work->at;
  const double rounds = (double)work->run->plan.rounds;
  const double begun = (double)(at->begin - work->begin) * rounds +
                       (double)(at->end - at->begin) * (double)(at->round + 1);
  return (at->tracked + left_in_round) * ((double)(work->end - work->begin) * rounds / begun);
}

static int32_t between_launches(void *user, int64_t turns_done, int64_t turns, int64_t alive) {
  struct work *work = user;
  const struct sxl_study_watch *watch = work->watch;
  /* Among slots, the count goes back as secondaries come in. */
  work->at.tracked += (double)alive * fmax((double)(turns_done - work->turns_counted), 0.0);
  work->turns_counted = turns_done;
  const double expected = expect_turns(work, (double)alive * (double)(turns - turns_done));
  if (watch->progress != NULL && !work->cancelled) {
    work->cancelled =
        watch->progress(watch->user, as_count(work->at.tracked), as_count(expected), alive) != 0;
  }
  return work->cancelled;
}

/* ---- Working -------------------------------------------------------------------------------- */

static int32_t stop(void) {
  return SXL_FAIL(SXL_CANCELLED, "the study was cancelled");
}

static int32_t track_round(struct work *work, sxl_job *job) {
  SXL_TRY(sxl_job_set_progress_callback(job, between_launches, work));
  work->turns_counted = 0;
  const struct sxl_study_plan *plan = &work->run->plan;
  const int32_t status = plan->follows_secondaries ? sxl_job_finish(job, plan->last_turn)
                                                   : sxl_job_track_until(job, plan->last_turn);
  return status == SXL_CANCELLED ? stop() : status;
}

static int32_t do_round(struct work *work) {
  struct sxl_study_position *at = &work->at;
  if (at->begin == at->end) {
    at->end = end_of_piece(work);
  }
  sxl_job *job = NULL;
  int32_t status = sxl_begin_round(work->run, at, &job);
  status = status == SXL_OK ? track_round(work, job) : status;
  status = status == SXL_OK ? sxl_end_round(work->run, at, job) : status;
  sxl_job_release(job);
  SXL_TRY(status);
  if (++at->round == work->run->plan.rounds) {
    at->round = 0;
    at->begin = at->end;
  }
  return SXL_OK;
}

static int32_t tabulate(struct sxl_study_run *run, sxl_table **result) {
  struct sxl_table_builder table = {0};
  sxl_table_add_integer(&table, "turns", (int64_t)run->options[STUDY_TURNS]);
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status = run->kind->tabulate(run, &table);
  sxl_arithmetic_leave(&callers);
  table.status = table.status == SXL_OK ? status : table.status;
  return sxl_table_finish(&table, result);
}

int32_t sxl_run_study(struct sxl_study_run *run, const struct sxl_study_watch *watch,
                      sxl_table **result) {
  SXL_CHECK(watch->checkpoint == NULL, SXL_ERROR_UNSUPPORTED, "a study cannot be saved yet");
  struct work work = {.run = run, .watch = watch};
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status = plan(&work);
  sxl_arithmetic_leave(&callers);
  SXL_TRY(status);
  while (work.at.begin < work.end) {
    SXL_TRY(work.cancelled ? stop() : do_round(&work));
  }
  SXL_TRY(merge_shares(run));
  return tabulate(run, result);
}
