/* The frame of all studies: the handle (study.c) copies its inputs to a run, which works off its
 * items (run.c) one round of one piece at a time (piece.c). */
#ifndef SXL_STUDIES_RUN_H
#define SXL_STUDIES_RUN_H

#include "studies/kind.h"

/* Where a run stands. Items are numbered through all variants here. */
struct sxl_study_position {
  int64_t begin, end; /* Of the piece under way. They are equal between pieces. */
  int64_t round;
  double tracked; /* The turns that all particles have gone so far. */
};

/* Whom a run tells of its progress. */
struct sxl_study_watch {
  const char *checkpoint; /* Or NULL. */
  sxl_progress_callback progress;
  void *user;
};

/* Plans, tracks and tabulates. */
int32_t sxl_run_study(struct sxl_study_run *run, const struct sxl_study_watch *watch,
                      sxl_table **result);

/* Makes the job of one round of a piece, with its particles at their start. The job is to be
 * released even after a failure. */
int32_t sxl_begin_round(struct sxl_study_run *run, const struct sxl_study_position *at,
                        sxl_job **job);

/* Has the kind collect from that job, once it has tracked. */
int32_t sxl_end_round(struct sxl_study_run *run, const struct sxl_study_position *at, sxl_job *job);

#endif
