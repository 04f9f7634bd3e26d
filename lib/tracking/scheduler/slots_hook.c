/* Refills a set of slots between rounds, and brings new tracks to each barrier. */
#include "tracking/scheduler/hooks.h"
#include "tracking/slots/exchange.h"
#include "tracking/slots/queue.h"

static int32_t plan_round(struct sxl_round *round) {
  const struct sxl_beam *beam = round->beam;
  if (beam->slots != NULL) {
    round->limit = (struct sxl_position){beam->slots->turn, 0};
    round->first_turn =
        sxl_rear_with_primaries(beam, sxl_cohorts_rear(&beam->cohorts), round->limit).turn;
    /* The tracks have started on many different turns. With common targets, their cohorts merge. */
    round->is_aligned = true;
  }
  return SXL_OK;
}

static int32_t find_start(struct sxl_advance *advance) {
  advance->start =
      sxl_rear_with_primaries(advance->round->beam, advance->start, advance->round->end);
  return SXL_OK;
}

static int32_t arrive(struct sxl_advance *advance) {
  const struct sxl_round *round = advance->round;
  if (round->beam->slots == NULL || !round->beam->records.has_barriers) {
    return SXL_OK;
  }
  const int32_t status = sxl_catch_up(round->job, round->beam, round->end, advance->stop);
  /* A failed exchange leaves cohorts that no longer say which tracks the launch has moved. */
  advance->is_final |= status != SXL_OK;
  return status;
}

static int32_t end_round(const struct sxl_round *round) {
  return round->beam->slots != NULL ? sxl_exchange_tracks(round->job, round->beam, false) : SXL_OK;
}

const struct sxl_hook sxl_slots_hook = {
    .plan_round = plan_round, .find_start = find_start, .arrive = arrive, .end_round = end_round};
