/* The state of a study that is running. */
#ifndef SXL_STUDIES_WORK_H
#define SXL_STUDIES_WORK_H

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

#endif
