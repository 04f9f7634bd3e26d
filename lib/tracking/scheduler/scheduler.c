#include "tracking/scheduler/scheduler.h"

#include "tracking/job/packing.h"

#include <math.h>

typedef const struct sxl_hook *const *hook_list;

/* ---- Planning ------------------------------------------------------------------------------- */

static int64_t turns_for_round(const struct sxl_beam *beam) {
  const struct sxl_cohorts *cohorts = &beam->cohorts;
  for (int64_t i = 0; cohorts->count > 1 && i < cohorts->count; ++i) {
    if (cohorts->items[i].active && cohorts->items[i].at.element != 0) {
      return 1; /* The cohorts can be merged at the end of this turn. */
    }
  }
  return beam->seconds_per_turn > 0.0
             ? (int64_t)fmax(beam->round_seconds / beam->seconds_per_turn, 1.0)
             : 1;
}

static struct sxl_position end_from(const struct sxl_round *round, int64_t turn) {
  const int64_t end = turn + round->turns - (round->is_aligned ? turn % round->turns : 0);
  return sxl_earlier(round->limit, (struct sxl_position){end, 0});
}

static int32_t plan_round(struct sxl_round *round, hook_list hooks) {
  for (; *hooks != NULL; ++hooks) {
    SXL_TRY((*hooks)->plan_round != NULL ? (*hooks)->plan_round(round) : SXL_OK);
  }
  while (round->is_aligned && (round->turns & (round->turns - 1)) != 0) {
    round->turns &= round->turns - 1;
  }
  round->end = round->first_turn < INT64_MAX ? end_from(round, round->first_turn) : sxl_never;
  return SXL_OK;
}

/* Returns the most whole turns that a cohort will go. */
static int64_t set_targets(const struct sxl_round *round) {
  int64_t most = 0;
  for (int64_t i = 0; i < round->beam->cohorts.count; ++i) {
    struct sxl_cohort *cohort = &round->beam->cohorts.items[i];
    if (cohort->active) {
      cohort->target = sxl_earlier(
          cohort->goal, round->is_lockstep ? round->end : end_from(round, cohort->at.turn));
      const int64_t distance = cohort->target.turn - cohort->at.turn - (cohort->at.element > 0);
      most = distance > most ? distance : most;
    }
  }
  return most;
}

static bool is_short_of_target(const struct sxl_cohort *cohort) {
  /* A cohort that starts at its goal is still launched once, to be stored there. */
  return cohort->active &&
         (sxl_is_before(cohort->at, cohort->target) || sxl_is_same(cohort->at, cohort->goal));
}

static int32_t plan_advance(const struct sxl_round *round, hook_list hooks,
                            struct sxl_advance *advance) {
  const struct sxl_cohorts *cohorts = &round->beam->cohorts;
  *advance = (struct sxl_advance){
      .round = round, .start = sxl_never, .stop = sxl_never, .barrier_at = sxl_never};
  for (int64_t i = 0; i < cohorts->count; ++i) {
    if (is_short_of_target(&cohorts->items[i])) {
      advance->start = sxl_earlier(advance->start, cohorts->items[i].at);
    }
  }
  for (hook_list hook = hooks; *hook != NULL; ++hook) {
    SXL_TRY((*hook)->find_start != NULL ? (*hook)->find_start(advance) : SXL_OK);
  }
  for (hook_list hook = hooks; *hook != NULL && !sxl_is_same(advance->start, sxl_never); ++hook) {
    if ((*hook)->find_stop != NULL) {
      (*hook)->find_stop(advance);
    }
  }
  return SXL_OK;
}

/* ---- Running -------------------------------------------------------------------------------- */

/* Returns whether any cohort moves. */
static bool set_stops(struct sxl_cohorts *cohorts, struct sxl_position stop) {
  bool any = false;
  for (int64_t i = 0; i < cohorts->count; ++i) {
    struct sxl_cohort *cohort = &cohorts->items[i];
    any |= cohort->moving = is_short_of_target(cohort) && sxl_is_before(cohort->at, stop);
    cohort->stop =
        sxl_is_same(cohort->at, cohort->goal) ? cohort->at : sxl_earlier(cohort->target, stop);
  }
  return any;
}

/* Drains the backlog, whose own failure came first. */
static int32_t drain_after(const struct sxl_round *round, int32_t status) {
  SXL_TRY(sxl_drain(round->job, round->beam));
  return status;
}

static int32_t run_advance(struct sxl_advance *advance, hook_list hooks) {
  const struct sxl_round *round = advance->round;
  int32_t status = SXL_OK;
  if (set_stops(&round->beam->cohorts, advance->stop)) {
    status = round->is_lockstep ? sxl_queue_cohorts(round->job, round->beam)
                                : sxl_launch_cohorts(round->job, round->beam);
  }
  for (hook_list hook = hooks; *hook != NULL && status == SXL_OK; ++hook) {
    status = (*hook)->arrive != NULL ? (*hook)->arrive(advance) : SXL_OK;
  }
  if (status != SXL_OK || round->job->backlog.launches == 0) {
    status = drain_after(round, status);
  }
  for (hook_list hook = hooks; *hook != NULL && status != SXL_OK; ++hook) {
    if ((*hook)->fail != NULL) {
      (*hook)->fail(advance);
    }
  }
  return status;
}

static int32_t run_advances(const struct sxl_round *round, hook_list hooks) {
  struct sxl_advance advance;
  SXL_TRY(plan_advance(round, hooks, &advance));
  while (!sxl_is_same(advance.start, sxl_never)) {
    SXL_TRY(run_advance(&advance, hooks));
    SXL_TRY(plan_advance(round, hooks, &advance));
  }
  return SXL_OK;
}

static int32_t reach_targets(const struct sxl_round *round, hook_list hooks) {
  struct sxl_beam *beam = round->beam;
  const int64_t turns = set_targets(round);
  const double start = sxl_now();
  SXL_TRY(drain_after(round, run_advances(round, hooks)));
  if (turns > 0 && round->job->line_end == round->job->code.count) {
    beam->seconds_per_turn = (sxl_now() - start) / (double)turns;
  }
  /* Packing reads every state, so it waits until 3% of the particles are lost. */
  if (32 * (beam->cohorts.listed - beam->alive) > beam->cohorts.listed) {
    SXL_TRY(sxl_pack_beam(round->job, beam));
  }
  sxl_cohorts_merge(&beam->cohorts);
  return SXL_OK;
}

int32_t sxl_run_round(sxl_job *job, struct sxl_beam *beam, hook_list hooks) {
  beam->round_seconds =
      fmin(fmax(4.0 * beam->round_seconds, 0.005), job->device->options[OPTION_LAUNCH_SECONDS]);
  struct sxl_round round = {.job = job,
                            .beam = beam,
                            .first_turn = sxl_cohorts_rear(&beam->cohorts).turn,
                            .turns = turns_for_round(beam),
                            .limit = sxl_never};
  SXL_TRY(plan_round(&round, hooks));
  SXL_TRY(round.first_turn < INT64_MAX ? reach_targets(&round, hooks) : SXL_OK);
  for (; *hooks != NULL; ++hooks) {
    SXL_TRY((*hooks)->end_round != NULL ? (*hooks)->end_round(&round) : SXL_OK);
  }
  return SXL_OK;
}
