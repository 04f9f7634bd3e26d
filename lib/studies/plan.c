#include "studies/plan.h"

#include "base/arithmetic.h"
#include "base/memory.h"
#include "base/memory_limit.h"
#include "studies/piece.h"
#include "studies/shares.h"

/* The fields, as the kind makes them and as the job holds them, and the job's lists. */
enum { BYTES_PER_PARTICLE = sizeof(double) * SXL_FIELDS * 2 + 64 };

/* Larger pieces would not make any device faster, and would make checkpoints slower. */
enum { MOST_PARTICLES_PER_PIECE = 1 << 20 };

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

/* The end of the items that one job could track, from the present position on. */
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
int64_t sxl_end_of_piece(const struct sxl_study_work *work) {
  const int64_t left = end_of_like_variants(work) - work->at.begin;
  const int64_t pieces = (left + work->piece_items - 1) / work->piece_items;
  return work->at.begin + (left + pieces - 1) / pieces;
}
