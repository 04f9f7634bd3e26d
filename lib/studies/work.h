/* The state of a study that is running. */
#ifndef SXL_STUDIES_WORK_H
#define SXL_STUDIES_WORK_H

#include "io/file_lock.h"
#include "studies/kind.h"

/* Where a run stands. Items are numbered through all variants here. */
struct sxl_study_position {
  int64_t begin, end; /* The items of the piece under way. Between pieces, begin == end. */
  int64_t round;
  double tracked; /* The turns that all particles have gone so far. */
};

/* The progress that a rank reports to the other ranks. */
enum {
  PROGRESS_DONE,
  PROGRESS_EXPECTED,
  PROGRESS_ALIVE,
  PROGRESS_BUSY,
  PROGRESS_CANCELLED,
  PROGRESS_WORDS
};

/* This rank's progress, and the sum over the other ranks at the last exchange. */
struct sxl_study_peers {
  int64_t own[PROGRESS_WORDS], others[PROGRESS_WORDS];
  double started_at, exchanged_at;
  bool are_done;    /* All ranks know that no further exchange follows. */
  char *checkpoint; /* The name of this rank's own file, or NULL. */
};

/* A run under way. Its caller sets the first five members. */
struct sxl_study_work {
  struct sxl_study_run *run;
  const char *checkpoint; /* Or NULL. */
  sxl_progress_callback progress;
  void *user;
  struct sxl_ranks *ranks; /* Or NULL. */

  int64_t begin, end; /* This process's share of the items. */
  int64_t piece_items;
  struct sxl_study_position at;
  sxl_job *job;          /* The job of the round under way, or NULL. */
  int64_t turns_counted; /* The turns of the present track call that `at` has counted. */
  bool cancelled;
  double saved_at;
  int64_t lines_digest, beam_digest;
  double asked[MOST_STUDY_OPTIONS]; /* The options that the first caller set, and else NaN. */
  struct sxl_text releases;         /* The releases that worked on the study, joined by ", ". */
  struct sxl_file_lock lock;
  struct sxl_study_peers peers;
};

#endif
