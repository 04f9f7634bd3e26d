/* Makes all ranks take the same rounds, and stop at the same barriers in them. Both follow from the
 * rearmost particle of all the ranks. */
#include "tracking/scheduler/hooks.h"

/* The slowest rank that has particles to move sets the length of the round. */
static int32_t plan_round(struct sxl_round *round) {
  int64_t least[] = {round->first_turn, round->first_turn < INT64_MAX ? round->turns : INT64_MAX};
  SXL_TRY(sxl_ranks_minimize(round->job->ranks, least, 2));
  round->first_turn = least[0];
  round->turns = least[0] < INT64_MAX ? least[1] : round->turns;
  return SXL_OK;
}

static int32_t find_start(struct sxl_advance *advance) {
  if (!advance->round->is_lockstep) {
    return SXL_OK;
  }
  struct sxl_ranks *ranks = advance->round->job->ranks;
  struct sxl_position *start = &advance->start;
  const int64_t own_turn = start->turn;
  SXL_TRY(sxl_ranks_minimize(ranks, &start->turn, 1));
  start->element = own_turn == start->turn ? start->element : INT64_MAX;
  return sxl_ranks_minimize(ranks, &start->element, 1);
}

const struct sxl_hook sxl_ranks_hook = {.plan_round = plan_round, .find_start = find_start};
