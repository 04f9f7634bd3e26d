/* Stops all particles behind each element that needs them together, and runs it: a collective
 * element, a monitor of moments or of bins, or a callback. */
#include "collective/kinds.h"
#include "kernels/state/sampling.h"
#include "tracking/job/packing.h"
#include "tracking/job/recovery.h"
#include "tracking/scheduler/hooks.h"

static int32_t plan_round(struct sxl_round *round) {
  round->is_lockstep |= round->beam->records.has_barriers;
  return SXL_OK;
}

static void find_stop(struct sxl_advance *advance) {
  const sxl_job *job = advance->round->job;
  const struct sxl_records *records = &advance->round->beam->records;
  const struct sxl_position from = advance->start;
  if (!records->has_barriers) {
    return;
  }
  /* The monitors are searched in the order in which the particles pass them, so the first that is
   * due on this turn ends the search. */
  const int64_t passed = sxl_monitors_before(&job->code, from.element);
  for (int64_t n = 0; n < records->count && advance->barrier_at.turn > from.turn; ++n) {
    const struct sxl_record *record = &records->items[(passed + n) % records->count];
    const struct sxl_monitor *monitor = &record->monitor;
    const struct sxl_sampler *sampler = &monitor->sampling.sampler;
    if (!sxl_is_barrier(&monitor->sampling) || monitor->place >= job->line_end) {
      continue;
    }
    const int64_t elapsed = from.turn + (from.element > monitor->place) - sampler->start;
    const int64_t periods = elapsed > 0 ? (elapsed + sampler->period - 1) / sampler->period : 0;
    const struct sxl_position at = {sampler->start + periods * sampler->period, monitor->place + 1};
    if (sample_row(sampler, at.turn) != SXL_NONE && sxl_is_before(at, advance->barrier_at)) {
      advance->barrier_at = at;
      advance->due = record;
    }
  }
  advance->stop = sxl_earlier(advance->stop, advance->barrier_at);
}

static bool has_arrived(const struct sxl_cohort *cohort, const struct sxl_barrier *barrier) {
  return cohort->moving && sxl_is_same(cohort->at, barrier->at);
}

static int32_t run_element(const struct sxl_barrier *barrier, const struct sxl_record *record) {
  const struct sxl_sampling *sampling = &record->monitor.sampling;
  if (sampling->calls) {
    return sxl_guard_update(barrier->job, sxl_run_callback(barrier, &record->monitor));
  }
  if (sampling->moments) {
    return sampling->by_variant ? sxl_barrier_each_variant(barrier, record, sxl_barrier_sample)
                                : sxl_barrier_sample(barrier, record);
  }
  if (sampling->binned) {
    return sxl_barrier_bin(barrier, record);
  }
  /* A trace that ends here must sample the particles again, after their kick. */
  struct sxl_cohorts *cohorts = &barrier->beam->cohorts;
  for (int64_t i = 0; barrier->job->tracing && i < cohorts->count; ++i) {
    cohorts->items[i].active |= has_arrived(&cohorts->items[i], barrier);
  }
  return sxl_run_collective(barrier, record);
}

static int32_t arrive(struct sxl_advance *advance) {
  if (advance->due == NULL) {
    return SXL_OK;
  }
  const struct sxl_barrier barrier = {advance->round->job, advance->round->beam,
                                      advance->barrier_at, SXL_NONE};
  struct sxl_cohorts *cohorts = &barrier.beam->cohorts;
  if (advance->due->monitor.sampling.calls) {
    SXL_TRY(sxl_drain(barrier.job, barrier.beam));
    advance->is_final = true; /* A callback fails only after it has acted. */
    /* Whether the callback is called must not depend on when the index list was last packed. */
    if (barrier.beam->alive < cohorts->listed) {
      SXL_TRY(sxl_guard_update(barrier.job, sxl_pack_beam(barrier.job, barrier.beam)));
    }
  }
  int64_t arrivals = 0;
  for (int64_t i = 0; i < cohorts->count; ++i) {
    arrivals += has_arrived(&cohorts->items[i], &barrier);
  }
  SXL_TRY(sxl_ranks_sum(barrier.job->ranks, &arrivals, 1));
  return arrivals > 0 ? run_element(&barrier, advance->due) : SXL_OK;
}

const struct sxl_hook sxl_barriers_hook = {
    .plan_round = plan_round, .find_stop = find_stop, .arrive = arrive};
