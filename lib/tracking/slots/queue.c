#include "tracking/slots/queue.h"

#include "base/memory.h"
#include "base/options.h"

#include <string.h>

static int32_t check_injection(const sxl_particles *particles,
                               const struct sxl_primaries *primaries) {
  const struct sxl_primaries_pass *pass = &primaries->pass;
  SXL_TRY(sxl_check_range("the turn", (double)pass->position.turn, 0, SXL_LAST_TURN, true));
  SXL_CHECK(pass->mass0 == particles->mass0 && primaries->q0 == particles->q0, SXL_ERROR_ARGUMENT,
            "the %s has mass0 %.17g and q0 %g, but the set has %.17g and %g; another species "
            "takes the %s mass_ratio and charge_ratio",
            pass->is_listed ? "injected beam" : "source", pass->mass0, primaries->q0,
            particles->mass0, particles->q0, pass->is_listed ? "fields" : "source's options");
  return SXL_OK;
}

int32_t sxl_queue_primaries(sxl_job *job, int64_t set, const struct sxl_primaries *primaries,
                            const double *rows) {
  struct sxl_beam *beam = NULL;
  SXL_TRY(sxl_find_slots(job, set, &beam));
  const struct sxl_primaries_pass *pass = &primaries->pass;
  struct sxl_queue *queue = &beam->slots->queue;
  if (pass->count == 0) {
    return SXL_OK;
  }
  SXL_TRY(check_injection(beam->particles, primaries));
  SXL_TRY(sxl_injections_add(&queue->injections, primaries, rows));
  beam->slots->born += pass->count;
  return SXL_OK;
}

int64_t sxl_queue_count(const struct sxl_queue *queue, struct sxl_position limit) {
  return queue->count + queue->spilled.count + sxl_injections_count(&queue->injections, limit);
}

struct sxl_position sxl_rear_with_primaries(const struct sxl_beam *beam, struct sxl_position rear,
                                            struct sxl_position end) {
  const struct sxl_primaries *next = beam->slots != NULL && beam->records.has_barriers
                                         ? sxl_injections_next(&beam->slots->queue.injections)
                                         : NULL;
  return next != NULL && sxl_is_before(next->pass.position, end)
             ? sxl_earlier(next->pass.position, rear)
             : rear;
}

static int64_t capacity_of(const struct sxl_queue *queue) {
  return (int64_t)(queue->tracks.bytes / sizeof(struct sxl_track));
}

int32_t sxl_queue_reserve(const sxl_job *job, struct sxl_beam *beam, int64_t secondaries) {
  struct sxl_queue *queue = &beam->slots->queue;
  if (queue->count + secondaries <= capacity_of(queue)) {
    return SXL_OK;
  }
  if (queue->count > 0) {
    const size_t bytes = (size_t)queue->count * sizeof(struct sxl_track);
    SXL_TRY(sxl_slots_reserve(job, beam->slots, &queue->spilled, queue->count));
    SXL_TRY(sxl_mirror_peek(&queue->tracks, bytes));
    memcpy(queue->spilled.items + queue->spilled.count, queue->tracks.host, bytes);
    queue->spilled.count += queue->count;
    queue->count = 0;
  }
  const int64_t capacity = beam->particles->count;
  return sxl_mirror_reserve(&queue->tracks, secondaries > capacity ? secondaries : capacity,
                            sizeof(struct sxl_track));
}

static int64_t least(int64_t a, int64_t b) {
  return a < b ? a : b;
}

/* sxl_queue_reserve() has left the queue with the capacity for a track in each slot. */
static int32_t fetch_spilled(struct sxl_queue *queue, int64_t wanted) {
  const int64_t count = least(wanted - queue->count, queue->spilled.count);
  if (count <= 0) {
    return SXL_OK;
  }
  if (queue->count > 0) {
    SXL_TRY(sxl_mirror_peek(&queue->tracks, (size_t)queue->count * sizeof(struct sxl_track)));
  }
  queue->spilled.count -= count;
  memcpy((struct sxl_track *)queue->tracks.host + queue->count,
         queue->spilled.items + queue->spilled.count, (size_t)count * sizeof(struct sxl_track));
  queue->count += count;
  sxl_mirror_wrote(&queue->tracks, NULL);
  return SXL_OK;
}

/* Makes the next primaries of the earliest injection, in the vacancies from `first` on. */
static int32_t admit_primaries(sxl_job *job, struct sxl_beam *beam, int64_t count, int64_t first) {
  struct sxl_slots *slots = beam->slots;
  struct sxl_injection *next = &slots->queue.injections.items[slots->queue.injections.first];
  if (next->rows != NULL) {
    SXL_TRY(sxl_mirror_reserve(&slots->listed, count * SXL_REAL_FIELDS, sizeof(double)));
    memcpy(slots->listed.host, sxl_waiting_rows(next),
           (size_t)count * SXL_REAL_FIELDS * sizeof(double));
    sxl_mirror_wrote(&slots->listed, NULL);
  }
  SXL_TRY(sxl_make_primaries(job->device, job->engine, &next->primaries, count, beam->particles,
                             next->rows != NULL ? &slots->listed : &slots->ratios,
                             &slots->vacancies, first));
  next->made += count;
  return SXL_OK;
}

int32_t sxl_queue_admit(sxl_job *job, struct sxl_beam *beam, int64_t vacancies,
                        struct sxl_position limit) {
  struct sxl_slots *slots = beam->slots;
  struct sxl_queue *queue = &slots->queue;
  SXL_TRY(fetch_spilled(queue, vacancies));
  int64_t filled = least(queue->count, vacancies);
  if (filled > 0) {
    SXL_TRY(sxl_run_slots_stage(job, beam, STAGE_ADMIT, filled));
    queue->count -= filled;
    slots->occupied += filled;
  }
  while (filled < vacancies) {
    struct sxl_primaries *next = sxl_injections_next(&queue->injections);
    if (next == NULL || !sxl_is_before(next->pass.position, limit)) {
      break;
    }
    const int64_t count = least(next->pass.count, vacancies - filled);
    SXL_TRY(admit_primaries(job, beam, count, filled));
    filled += count;
    slots->occupied += count;
    sxl_injections_drop_used(&queue->injections);
  }
  return SXL_OK;
}
