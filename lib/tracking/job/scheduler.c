/* Decides how far each launch goes. No result depends on it. Ranks take the same rounds, and in
 * them hold the same meetings, since both follow from the rearmost particle of all. */
#include "collective/kinds.h"
#include "kernels/state/sampling.h"
#include "tracking/job/recovery.h"
#include "tracking/slots/slot_sets.h"

static int64_t turns_for_round(const sxl_job *job, struct sxl_beam *beam) {
  const struct sxl_cohorts *cohorts = &beam->cohorts;
  for (int64_t i = 0; cohorts->count > 1 && i < cohorts->count; ++i) {
    if (cohorts->items[i].active && cohorts->items[i].at.element != 0) {
      return 1; /* They can be merged at the end of this turn. */
    }
  }
  beam->round_seconds =
      fmin(fmax(4.0 * beam->round_seconds, 0.005), job->device->options[OPTION_LAUNCH_SECONDS]);
  if (beam->seconds_per_turn <= 0.0) {
    return 1;
  }
  return (int64_t)fmax(beam->round_seconds / beam->seconds_per_turn, 1.0);
}

static bool is_short_of_target(const struct sxl_cohort *cohort) {
  /* One that starts at its goal is still launched once, to be stored there. */
  return cohort->active &&
         (sxl_is_before(cohort->at, cohort->target) || sxl_is_same(cohort->at, cohort->goal));
}

static struct sxl_position rear_of_round(const struct sxl_cohorts *cohorts) {
  struct sxl_position rear = sxl_never;
  for (int64_t i = 0; i < cohorts->count; ++i) {
    if (is_short_of_target(&cohorts->items[i])) {
      rear = sxl_earlier(rear, cohorts->items[i].at);
    }
  }
  return rear;
}

/* Leaves the earliest of the ranks' positions. */
static int32_t find_rearmost(struct sxl_ranks *ranks, struct sxl_position *rear) {
  const int64_t own_turn = rear->turn;
  SXL_TRY(sxl_ranks_minimize(ranks, &rear->turn, 1));
  rear->element = own_turn == rear->turn ? rear->element : INT64_MAX;
  return sxl_ranks_minimize(ranks, &rear->element, 1);
}

/* The goal of all the tracks in a set of slots. Other sets have no such limit. */
static struct sxl_position common_goal(const struct sxl_beam *beam) {
  return beam->slots != NULL ? (struct sxl_position){beam->slots->turn, 0} : sxl_never;
}

/* Slots hold tracks that were born on many turns, so there all aim at multiples of a power of two,
 * and merge. */
static struct sxl_position end_of_round(const struct sxl_beam *beam, int64_t from, int64_t turns) {
  while (beam->slots != NULL && (turns & (turns - 1)) != 0) {
    turns &= turns - 1;
  }
  const int64_t to = from + turns - (beam->slots != NULL ? from % turns : 0);
  return sxl_earlier(common_goal(beam), (struct sxl_position){to, 0});
}

/* Returns the most whole turns that a cohort will go. Meetings need all particles on the same turn,
 * so there those in front wait for the rest. */
static int64_t set_targets(struct sxl_beam *beam, int64_t rear, int64_t turns) {
  int64_t most = 0;
  for (int64_t i = 0; i < beam->cohorts.count; ++i) {
    struct sxl_cohort *cohort = &beam->cohorts.items[i];
    if (cohort->active) {
      const int64_t from = beam->records.has_barriers ? rear : cohort->at.turn;
      cohort->target = sxl_earlier(cohort->goal, end_of_round(beam, from, turns));
      const int64_t distance = cohort->target.turn - cohort->at.turn - (cohort->at.element > 0);
      most = distance > most ? distance : most;
    }
  }
  return most;
}

/* The first position after `from` that lies just behind an element whose meeting is due. */
static struct sxl_position next_barrier(const sxl_job *job, const struct sxl_records *records,
                                        struct sxl_position from, const struct sxl_record **due) {
  struct sxl_position first = sxl_never;
  /* In the order in which they are passed, so the first that is due on this turn is the next. */
  const int64_t passed = sxl_monitors_before(&job->code, from.element);
  for (int64_t n = 0; records->has_barriers && n < records->count && first.turn > from.turn; ++n) {
    const int64_t i = (passed + n) % records->count;
    const struct sxl_monitor *monitor = &records->items[i].monitor;
    const struct sxl_sampler *sampler = &monitor->sampling.sampler;
    if (!sxl_is_barrier(&monitor->sampling) || monitor->place >= job->line_end) {
      continue;
    }
    const int64_t elapsed = from.turn + (from.element > monitor->place) - sampler->start;
    const int64_t periods = elapsed > 0 ? (elapsed + sampler->period - 1) / sampler->period : 0;
    const struct sxl_position at = {sampler->start + periods * sampler->period, monitor->place + 1};
    if (sample_row(sampler, at.turn) != SXL_NONE && sxl_is_before(at, first)) {
      first = at;
      *due = &records->items[i];
    }
  }
  return first;
}

/* A launch holds the values of only so many turns. */
static struct sxl_position end_of_frames(const sxl_job *job, struct sxl_position from) {
  const int64_t slots = job->ensemble.needs.values_per_turn;
  return slots > 0 ? (struct sxl_position){from.turn + sxl_schedule_span(slots), 0} : sxl_never;
}

static bool any_has_arrived(const struct sxl_cohorts *cohorts, struct sxl_position at) {
  bool arrived = false;
  for (int64_t i = 0; i < cohorts->count; ++i) {
    arrived |= cohorts->items[i].moving && sxl_is_same(cohorts->items[i].at, at);
  }
  return arrived;
}

static int32_t hold_barrier(const struct sxl_barrier *barrier, const struct sxl_record *record) {
  const struct sxl_sampling *sampling = &record->monitor.sampling;
  if (sampling->calls) {
    return sxl_guard_update(
        barrier->job, sxl_run_callback(barrier->job, barrier->beam, &record->monitor, barrier->at));
  }
  if (sampling->moments) {
    return sxl_barrier_sample(barrier, record);
  }
  /* A trace that ends here must sample the particles again, after their kick. */
  struct sxl_cohorts *cohorts = &barrier->beam->cohorts;
  for (int64_t i = 0; barrier->job->tracing && i < cohorts->count; ++i) {
    struct sxl_cohort *cohort = &cohorts->items[i];
    cohort->active |= cohort->moving && sxl_is_same(cohort->at, barrier->at);
  }
  return sxl_run_collective(barrier, record);
}

static int32_t meet_if_attended(const struct sxl_barrier *barrier, const struct sxl_record *due) {
  struct sxl_beam *beam = barrier->beam;
  /* Whether a callback is called must not depend on when the lost were last packed away. */
  if (due->monitor.sampling.calls && beam->alive < beam->cohorts.listed) {
    SXL_TRY(sxl_guard_update(barrier->job, sxl_cohorts_pack(&beam->cohorts, beam->particles)));
  }
  int64_t arrivals = any_has_arrived(&beam->cohorts, barrier->at);
  SXL_TRY(sxl_ranks_sum(barrier->job->ranks, &arrivals, 1));
  return arrivals > 0 ? hold_barrier(barrier, due) : SXL_OK;
}

/* Returns whether any cohort has a way to go. */
static bool set_stops(struct sxl_cohorts *cohorts, struct sxl_position horizon) {
  bool any = false;
  for (int64_t i = 0; i < cohorts->count; ++i) {
    struct sxl_cohort *cohort = &cohorts->items[i];
    any |= cohort->moving = is_short_of_target(cohort) && sxl_is_before(cohort->at, horizon);
    cohort->stop =
        sxl_is_same(cohort->at, cohort->goal) ? cohort->at : sxl_earlier(cohort->target, horizon);
  }
  return any;
}

/* Where there are meetings, no target lies beyond `end`. */
static int32_t reach_targets(sxl_job *job, struct sxl_beam *beam, struct sxl_position end) {
  struct sxl_cohorts *cohorts = &beam->cohorts;
  for (;;) {
    struct sxl_position rear = sxl_rear_with_primaries(beam, rear_of_round(cohorts), end);
    SXL_TRY(beam->records.has_barriers ? find_rearmost(job->ranks, &rear) : SXL_OK);
    if (sxl_is_same(rear, sxl_never)) {
      return SXL_OK;
    }
    const struct sxl_record *due = NULL;
    const struct sxl_position barrier = next_barrier(job, &beam->records, rear, &due);
    const struct sxl_position horizon = sxl_earlier(barrier, end_of_frames(job, rear));
    const int32_t launched = set_stops(cohorts, horizon) ? sxl_launch_cohorts(job, beam) : SXL_OK;
    SXL_TRY(sxl_take_back_arrivals(job, beam, barrier, launched));
    if (beam->slots != NULL && beam->records.has_barriers) {
      SXL_TRY(sxl_catch_up(job, beam, end, horizon));
    }
    if (due != NULL) {
      const int32_t met = meet_if_attended(&(struct sxl_barrier){job, beam, barrier}, due);
      /* A callback fails only after it has acted. */
      SXL_TRY(due->monitor.sampling.calls ? met : sxl_take_back_arrivals(job, beam, barrier, met));
    }
  }
}

int32_t sxl_run_round(sxl_job *job, struct sxl_beam *beam) {
  const struct sxl_position own =
      sxl_rear_with_primaries(beam, sxl_cohorts_rear(&beam->cohorts), common_goal(beam));
  /* The rank that can go least far sets the pace. */
  int64_t least[] = {own.turn,
                     sxl_is_same(own, sxl_never) ? INT64_MAX : turns_for_round(job, beam)};
  SXL_TRY(sxl_ranks_minimize(job->ranks, least, 2));
  const int64_t rear = least[0];
  const int64_t pace = least[1];
  if (rear == sxl_never.turn) {
    return sxl_awaits_exchange(beam) ? sxl_exchange_tracks(job, beam, false) : SXL_OK;
  }
  const int64_t turns = set_targets(beam, rear, pace);
  const double start = sxl_now();
  SXL_TRY(reach_targets(job, beam, end_of_round(beam, rear, pace)));
  if (turns > 0 && job->line_end == job->code.count) {
    beam->seconds_per_turn = (sxl_now() - start) / (double)turns;
  }
  /* Packing copies the states from the device, so it waits until that is worth it. */
  if (32 * (beam->cohorts.listed - beam->alive) > beam->cohorts.listed) {
    SXL_TRY(sxl_cohorts_pack(&beam->cohorts, beam->particles));
  }
  sxl_cohorts_merge(&beam->cohorts);
  return beam->slots != NULL ? sxl_exchange_tracks(job, beam, false) : SXL_OK;
}
