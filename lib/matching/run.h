/* What can be done with a match. Each call starts from the lines as they are. */
#ifndef SXL_MATCHING_RUN_H
#define SXL_MATCHING_RUN_H

#include "matching/changes.h"
#include "matching/problem.h"

struct sxl_match_run {
  int64_t max_trials;
  bool accepts_best_fit;
  struct sxl_new_knob knob; /* Its name is NULL unless one is to be made. */
  sxl_progress_callback progress;
  void *user;
};

/* These implement the public functions of the same verbs. */
int32_t sxl_solve_match(const struct sxl_match_request *request, const struct sxl_match_run *run,
                        sxl_table **result);
int32_t sxl_evaluate_match(const struct sxl_match_request *request, int64_t count,
                           const double *values, bool with_jacobian, sxl_table **result);
int32_t sxl_apply_match(const struct sxl_match_request *request, int64_t count,
                        const double *values);

#endif
