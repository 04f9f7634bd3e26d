#include "tracking/slots/exchange.h"

#include "tracking/job/recovery.h"
#include "tracking/slots/finished.h"
#include "tracking/slots/queue.h"
#include "tracking/slots/sorting.h"

/* An exchange costs a sweep of all slots, so it waits for one vacancy per this many live tracks. */
enum { LIVE_PER_VACANCY = 8 };

/* Primaries that are lost at once start no round. This limit keeps a call that has only such
 * primaries open to cancelling. */
enum { MOST_IDLE_EXCHANGES = 16 };

static bool may_have_suspended(const sxl_job *job, const struct sxl_beam *beam) {
  return beam->slots->found_suspended ||
         (job->ensemble.needs.emitting_element != NULL && beam->slots->occupied > beam->alive);
}

static int32_t emit(sxl_job *job, struct sxl_beam *beam) {
  struct sxl_slots *slots = beam->slots;
  struct sxl_cohorts *suspended = &job->replays;
  SXL_TRY(sxl_sort_tracks(job, beam, suspended, SXL_STATE_EMITTING));
  if (suspended->count == 0) {
    return SXL_OK;
  }
  for (int64_t i = 0; i < suspended->count; ++i) {
    const struct sxl_cohort *cohort = &suspended->items[i];
    SXL_CHECK(cohort->at.element < job->code.count, SXL_ERROR_ARGUMENT,
              "a particle waits to emit at element %" PRId64 ", but the line has %" PRId64,
              cohort->at.element, job->code.count);
  }
  const int64_t each = job->ensemble.needs.most_secondaries;
  const int64_t most =
      each > 0 ? suspended->listed * each : 1; /* A launch takes no empty buffer. */
  SXL_CHECK(most <= SXL_MAX_PARTICLES, SXL_ERROR_MEMORY,
            "%" PRId64 " secondaries may be emitted at once, which is more than 2e9", most);
  SXL_TRY(sxl_queue_reserve(job, beam, most));
  SXL_TRY(sxl_finished_reserve(job, slots, most));
  int32_t counts[SXL_COUNTS] = {[COUNT_QUEUED] = (int32_t)slots->queue.count};
  /* Emission may take several launches, and those before a failure have emitted their
   * secondaries. */
  const int32_t status = sxl_launch_emission(
      job, beam, suspended, &(struct sxl_emission){&slots->queue.tracks, &slots->finished.tracks},
      counts);
  slots->born += counts[COUNT_QUEUED] - slots->queue.count + counts[COUNT_FINISHED];
  slots->queue.count = counts[COUNT_QUEUED];
  SXL_TRY(sxl_guard_update(job, sxl_finished_store(job, beam, counts[COUNT_FINISHED])));
  return status;
}

static int32_t collect(sxl_job *job, struct sxl_beam *beam, int64_t *vacancies) {
  struct sxl_slots *slots = beam->slots;
  const int64_t count = sxl_chunk_count(beam->particles);
  const int64_t blocks = (count + CHUNKS_PER_BLOCK - 1) / CHUNKS_PER_BLOCK;
  SXL_TRY(sxl_mirror_reserve(&slots->chunks, FIRST_CHUNK + count, sizeof(struct sxl_chunk)));
  SXL_TRY(sxl_run_slots_stage(job, beam, STAGE_COUNT, count));
  SXL_TRY(sxl_run_slots_stage(job, beam, STAGE_SUM_CHUNKS, blocks));
  SXL_TRY(sxl_run_slots_stage(job, beam, STAGE_SUM_BLOCKS, 1));
  SXL_TRY(sxl_mirror_peek(&slots->chunks, sizeof(struct sxl_chunk)));
  const struct sxl_chunk sum = *(const struct sxl_chunk *)slots->chunks.host;
  SXL_TRY(sxl_finished_reserve(job, slots, sum.finished));
  SXL_TRY(sxl_guard_update(job, sxl_run_slots_stage(job, beam, STAGE_COLLECT, count)));
  slots->occupied -= sum.finished;
  *vacancies = sum.vacancies;
  return sxl_guard_update(job, sxl_finished_store(job, beam, sum.finished));
}

static int32_t plan(sxl_job *job, struct sxl_beam *beam) {
  struct sxl_cohorts *cohorts = &beam->cohorts;
  const int64_t before = beam->alive;
  SXL_TRY(sxl_sort_tracks(job, beam, cohorts, SXL_STATE_ALIVE));
  beam->alive = cohorts->listed;
  if (beam->alive > before) {
    beam->seconds_per_turn *= before > 0 ? (double)beam->alive / (double)before : 0.0;
  }
  for (int64_t i = 0; i < cohorts->count; ++i) {
    SXL_TRY(sxl_aim_cohort(&cohorts->items[i], beam->slots->turn, job->code.count));
  }
  return sxl_mirror_reserve(&beam->losses, beam->particles->count, sizeof(struct sxl_loss));
}

static int32_t check_residence(const sxl_job *job, const struct sxl_beam *beam,
                               struct sxl_position limit) {
  const int64_t waiting = sxl_queue_count(&beam->slots->queue, limit);
  for (int64_t i = 0; waiting > 0 && i < job->code.monitor_count; ++i) {
    const struct sxl_monitor *monitor = &job->code.monitors[i];
    SXL_CHECK(
        !sxl_is_barrier(&monitor->sampling), SXL_ERROR_UNSUPPORTED,
        "element '%s' (%s) needs every live track in a slot, but the set's capacity is %" PRId64
        ", and %" PRId64 " more are waiting",
        monitor->element->name, monitor->element->type->name, beam->particles->count, waiting);
  }
  return SXL_OK;
}

static int32_t exchange(sxl_job *job, struct sxl_beam *beam, struct sxl_position limit) {
  int64_t vacancies = 0;
  SXL_TRY(may_have_suspended(job, beam) ? emit(job, beam) : SXL_OK);
  beam->slots->found_suspended = false;
  SXL_TRY(collect(job, beam, &vacancies));
  SXL_TRY(sxl_guard_update(job, sxl_queue_admit(job, beam, vacancies, limit)));
  SXL_TRY(plan(job, beam));
  return check_residence(job, beam, limit);
}

/* In a line with barriers, a primary takes no slot until the other tracks have reached its
 * start. */
static struct sxl_position admission_limit(const struct sxl_beam *beam) {
  const struct sxl_position goal = {beam->slots->turn, 0};
  struct sxl_position rear = sxl_rear_with_primaries(beam, sxl_cohorts_rear(&beam->cohorts), goal);
  ++rear.element;
  return beam->records.has_barriers ? sxl_earlier(goal, rear) : goal;
}

static bool is_idle(const struct sxl_beam *beam) {
  return sxl_is_same(sxl_cohorts_rear(&beam->cohorts), sxl_never);
}

static bool is_worth_exchanging(const struct sxl_beam *beam) {
  int64_t gone = beam->slots->occupied - beam->alive;
  for (int64_t i = 0; beam->slots->finishing && i < beam->cohorts.count; ++i) {
    gone += beam->cohorts.items[i].active ? 0 : beam->cohorts.items[i].count;
  }
  return gone > 0 && LIVE_PER_VACANCY * gone >= beam->alive;
}

/* Whether another exchange would find anything to do. */
static bool has_pending_tracks(const struct sxl_beam *beam) {
  const struct sxl_slots *slots = beam->slots;
  return slots->occupied > (slots->finishing ? 0 : beam->alive) ||
         (slots->occupied < beam->particles->count &&
          sxl_queue_count(&slots->queue, admission_limit(beam)) > 0);
}

bool sxl_awaits_exchange(const struct sxl_beam *beam) {
  return beam->slots != NULL && is_idle(beam) && has_pending_tracks(beam);
}

int32_t sxl_exchange_tracks(sxl_job *job, struct sxl_beam *beam, bool forced) {
  if (forced || is_worth_exchanging(beam)) {
    SXL_TRY(exchange(job, beam, admission_limit(beam)));
  }
  for (int i = 0; i < MOST_IDLE_EXCHANGES && sxl_awaits_exchange(beam); ++i) {
    SXL_TRY(exchange(job, beam, admission_limit(beam)));
  }
  return SXL_OK;
}

int32_t sxl_catch_up(sxl_job *job, struct sxl_beam *beam, struct sxl_position target,
                     struct sxl_position barrier) {
  struct sxl_cohorts *cohorts = &beam->cohorts;
  const struct sxl_position stop = sxl_earlier(target, barrier);
  while (may_have_suspended(job, beam) || sxl_queue_count(&beam->slots->queue, stop) > 0) {
    SXL_TRY(exchange(job, beam, stop));
    bool behind = false;
    for (int64_t i = 0; i < cohorts->count; ++i) {
      struct sxl_cohort *cohort = &cohorts->items[i];
      cohort->target = target;
      cohort->stop = stop;
      behind |= cohort->moving = sxl_is_before(cohort->at, stop);
    }
    if (behind) {
      SXL_TRY(sxl_launch_cohorts(job, beam));
    }
    for (int64_t i = 0; i < cohorts->count; ++i) {
      cohorts->items[i].moving = sxl_is_same(cohorts->items[i].at, stop);
    }
  }
  return SXL_OK;
}
