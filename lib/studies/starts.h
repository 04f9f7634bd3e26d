/* The places of a ring from which the momentum acceptance is sought. */
#ifndef SXL_STUDIES_STARTS_H
#define SXL_STUDIES_STARTS_H

#include "studies/kind.h"

struct sxl_start {
  int64_t place;  /* The place of an element with a length. Places ascend. */
  int64_t search; /* Neighbours share a search if nothing between them deflects the orbit. */
};

/* The struct and its arrays lie in one allocation. */
struct sxl_starts {
  int64_t count, searches;
  int64_t begin, end; /* The places of the stretch that the points stand for. */
  int64_t periods;    /* The ring's periods, if the stretch is the first of them; or 1. */
  int64_t *origins;   /* The place at which each search starts. */
  struct sxl_start points[];
};

struct sxl_starts_request {
  double s_min, s_max;
  bool has_stretch; /* The caller has set s_min or s_max. */
  int64_t points;   /* 0 for all. */
  int64_t most_searches;
};

/* For planning, once the optics are chosen. Leaves the starts in run->state. */
int32_t sxl_choose_starts(struct sxl_study_run *run, struct sxl_starts_request request);

/* Writes the starts to a checkpoint, or reads them in place of choosing. */
int32_t sxl_walk_starts(struct sxl_container *file, struct sxl_study_run *run);

#endif
