/* The frame of all studies: the handle (study.c) copies its inputs to a run, which works off its
 * items (run.c) one round of one piece at a time (piece.c), and saves its state (checkpoint.c). */
#ifndef SXL_STUDIES_RUN_H
#define SXL_STUDIES_RUN_H

#include "studies/kind.h"

/* Where a run stands. Items are numbered through all variants here. */
struct sxl_study_position {
  int64_t begin, end; /* Of the piece under way. They are equal between pieces. */
  int64_t round;
  double tracked; /* The turns that all particles have gone so far. */
};

/* A run under way. Its caller sets the first four. */
struct sxl_study_work {
  struct sxl_study_run *run;
  const char *checkpoint; /* Or NULL. */
  sxl_progress_callback progress;
  void *user;

  int64_t begin, end; /* This process's share of the items. */
  int64_t piece_items;
  struct sxl_study_position at;
  sxl_job *job;          /* Of the round under way, or NULL. */
  int64_t turns_counted; /* Of the track call under way. */
  bool cancelled;
  double saved_at;
  int64_t lines_digest, beam_digest;
};

/* Plans, tracks and tabulates. */
int32_t sxl_run_study(struct sxl_study_work *work, sxl_table **result);

/* After planning: takes up the checkpoint, or makes the first. */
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
