/* The frame of all studies: the handle (study.c) copies its inputs to a run, which works off its
 * items (run.c) one round of one piece at a time (piece.c), and saves its state (checkpoint.c).
 * Ranks divide the items (shares.c). */
#ifndef SXL_STUDIES_RUN_H
#define SXL_STUDIES_RUN_H

#include "io/claims.h"
#include "studies/kind.h"

/* Where a run stands. Items are numbered through all variants here. */
struct sxl_study_position {
  int64_t begin, end; /* Of the piece under way. They are equal between pieces. */
  int64_t round;
  double tracked; /* The turns that all particles have gone so far. */
};

/* What a rank tells the others. */
enum { NEWS_DONE, NEWS_EXPECTED, NEWS_ALIVE, NEWS_BUSY, NEWS_CANCELLED, NEWS_WORDS };

/* What it knows of them. */
struct sxl_study_company {
  int64_t own[NEWS_WORDS], others[NEWS_WORDS];
  double started_at, conferred_at;
  bool adjourned;   /* All know that they will not confer again. */
  char *checkpoint; /* The name of this rank's own file, or NULL. */
};

/* A run under way. Its caller sets the first five. */
struct sxl_study_work {
  struct sxl_study_run *run;
  const char *checkpoint; /* Or NULL. */
  sxl_progress_callback progress;
  void *user;
  struct sxl_ranks *ranks; /* Or NULL. */

  int64_t begin, end; /* This process's share of the items. */
  int64_t piece_items;
  struct sxl_study_position at;
  sxl_job *job;          /* Of the round under way, or NULL. */
  int64_t turns_counted; /* Of the track call under way. */
  bool cancelled;
  double saved_at;
  int64_t lines_digest, beam_digest;
  double asked[MOST_STUDY_OPTIONS]; /* The options that the first caller set, and else NaN. */
  struct sxl_text releases;         /* Those that have worked on it, joined by ", ". */
  struct sxl_claim claim;
  struct sxl_study_company company;
};

/* Plans, tracks and tabulates. */
int32_t sxl_run_study(struct sxl_study_work *work, sxl_table **result);

/* Turns for a progress report, so limited that those of all ranks can be added. */
static inline int64_t sxl_count_turns(const struct sxl_study_work *work, double turns) {
  return (int64_t)fmin(turns, 0x1p62 / (work->ranks != NULL ? work->ranks->size : 1));
}

/* Sizes the study and its words, and starts it at its beginning. */
int32_t sxl_plan_study(struct sxl_study_work *work);

/* Gives each rank but the first a checkpoint of its own. */
int32_t sxl_name_checkpoint(struct sxl_study_work *work);

/* After planning: chooses the items that this process tracks. */
int32_t sxl_choose_share(struct sxl_study_work *work);

/* Reports this rank's own news, added to the last of the others. */
void sxl_report_study_progress(struct sxl_study_work *work);

/* Exchanges news with the other ranks. If any is cancelled, all are. */
bool sxl_is_time_to_confer(const struct sxl_study_work *work);
int32_t sxl_confer(struct sxl_study_work *work);

/* Once this rank has stopped: waits for the others, and merges the words if all are done. */
int32_t sxl_merge_shares(struct sxl_study_work *work);

/* Plans the study as its checkpoint has it, and takes that up; or else plans, and makes the first.
 */
int32_t sxl_open_study_checkpoint(struct sxl_study_work *work);
int32_t sxl_save_study_checkpoint(struct sxl_study_work *work);

/* Whether two variants can be tracked in one launch. */
bool sxl_can_share_job(const sxl_elements *a, const sxl_elements *b);

/* The error for an element that couples the particles. */
int32_t sxl_refuse_in_study(const struct sxl_element *element);

/* Makes the job of one round of a piece, with its particles at their start. The job is to be
 * released even after a failure. */
int32_t sxl_begin_round(struct sxl_study_run *run, const struct sxl_study_position *at,
                        sxl_job **job);

/* Has the kind collect from that job, once it has tracked. */
int32_t sxl_end_round(struct sxl_study_run *run, const struct sxl_study_position *at, sxl_job *job);

#endif
