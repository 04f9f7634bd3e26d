/* Checks a track call, and sets a goal for each cohort of each set. No particle moves. */
#ifndef SXL_TRACKING_PLAN_H
#define SXL_TRACKING_PLAN_H

#include "tracking/job/job.h"

struct sxl_request {
  enum { FOR_TURNS, UNTIL_TURN, OVER_RANGE } kind;
  int64_t turns, begin, end;
  bool finish_turn, trace;
  bool finish_tracks;
};

/* The job's sets must be claimed. */
int32_t sxl_plan_call(sxl_job *job, const struct sxl_request *request);

#endif
