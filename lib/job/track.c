/* The track calls: each sets a goal for every cohort, and runs rounds until all have reached it. */
#include "base/arithmetic.h"
#include "base/memory.h"
#include "job/collectives.h"
#include "job/recovery.h"
#include "job/slot_sets.h"

struct request {
  enum { FOR_TURNS, UNTIL_TURN, OVER_RANGE } kind;
  int64_t turns, begin, end;
  bool finish_turn, trace;
  bool finish_tracks;
};

static int32_t check_request(const struct request *request, int64_t count) {
  if (request->kind != OVER_RANGE) {
    SXL_CHECK(request->turns >= 0 && request->turns <= SXL_LAST_TURN, SXL_ERROR_ARGUMENT,
              "%s is %" PRId64 ", but must be from 0 to 1e15",
              request->kind == FOR_TURNS ? "the number of turns" : "the turn", request->turns);
    return SXL_OK;
  }
  SXL_CHECK(request->begin >= SXL_OWN_ELEMENT && request->begin <= request->end &&
                request->end >= 0 && request->end <= count,
            SXL_ERROR_ARGUMENT,
            "[%" PRId64 ", %" PRId64 ") is not a range of the line's %" PRId64 " elements",
            request->begin, request->end, count);
  return SXL_OK;
}

static int32_t check_users_code(const struct sxl_code *code) {
  for (int64_t i = 0; i < code->monitor_count; ++i) {
    const struct sxl_monitor *monitor = &code->monitors[i];
    SXL_CHECK(!monitor->sampling.calls || monitor->sampling.callback != NULL, SXL_ERROR_ARGUMENT,
              "element '%s' (Callback): it has no function to call", monitor->element->name);
  }
  return SXL_OK;
}

static int32_t check_place(const struct sxl_cohort *cohort, int64_t count) {
  SXL_CHECK(cohort->at.element <= count, SXL_ERROR_ARGUMENT,
            "a particle's at_element is %" PRId64 ", but the line has %" PRId64 " elements",
            cohort->at.element, count);
  return SXL_OK;
}

int32_t sxl_aim_cohort(struct sxl_cohort *cohort, int64_t turn, int64_t count) {
  cohort->goal = (struct sxl_position){turn, 0};
  cohort->active = sxl_is_before(cohort->at, cohort->goal);
  return check_place(cohort, count);
}

static int32_t plan_cohort(struct sxl_cohort *cohort, const struct request *request,
                           int64_t count) {
  if (request->kind != OVER_RANGE) {
    const int64_t from = request->kind == FOR_TURNS ? cohort->at.turn : 0;
    return sxl_aim_cohort(cohort, from + request->turns, count);
  }
  if (request->begin != SXL_OWN_ELEMENT) {
    cohort->at.element = request->begin;
  }
  cohort->goal = request->finish_turn ? (struct sxl_position){cohort->at.turn + 1, 0}
                                      : (struct sxl_position){cohort->at.turn, request->end};
  cohort->active = cohort->at.element <= request->end;
  return check_place(cohort, count);
}

static int32_t check_set(const sxl_job *job, const struct sxl_beam *beam,
                         const struct request *request) {
  const struct sxl_element *emitter = job->ensemble.needs.emitter;
  if (beam->slots == NULL) {
    SXL_CHECK(emitter == NULL, SXL_ERROR_ARGUMENT,
              "element '%s' (%s) makes secondaries, so the particles must be a set of slots, with "
              "a capacity",
              emitter->name, emitter->type->name);
    return SXL_OK;
  }
  SXL_CHECK(request->kind != OVER_RANGE, SXL_ERROR_UNSUPPORTED,
            "a set of slots is tracked in whole turns");
  SXL_CHECK(emitter == NULL || beam->particles->q0 != 0.0, SXL_ERROR_ARGUMENT,
            "element '%s' (%s) makes secondaries, whose charges are ratios to q0, but q0 is 0; "
            "give neutral particles the charge_ratio 0 instead",
            emitter->name, emitter->type->name);
  for (int64_t i = 0; i < job->code.monitor_count; ++i) {
    const struct sxl_monitor *monitor = &job->code.monitors[i];
    SXL_CHECK(
        sxl_is_meeting(&monitor->sampling) || monitor->sampling.probe.first_id != SXL_NONE,
        SXL_ERROR_ARGUMENT,
        "element '%s' (Monitor): slots change hands, so it must record by first_id and id_count",
        monitor->element->name);
  }
  const struct sxl_queue *queue = &beam->slots->queue;
  for (int64_t i = 0; i < queue->injection_count; ++i) {
    SXL_TRY(check_place(&(struct sxl_cohort){.at = queue->injections[i].pass.position},
                        job->code.count));
    if (sxl_check_variant(job, queue->injections[i].pass.variant) != SXL_OK) {
      sxl_error_prefix("the primaries from id %" PRId64 ": ", queue->injections[i].pass.first_id);
      return SXL_ERROR_ARGUMENT;
    }
  }
  return SXL_OK;
}

static int32_t check_turn(sxl_job *job, int64_t variant, int64_t turn) {
  return sxl_variant_blame(
      job, variant, sxl_schedule_check_turn(&sxl_variant_code(job, variant)->schedule, turn));
}

/* Until its first call, a job knows the turn of a set of slots only from the tracks in it, on all
 * ranks. */
static int32_t find_starting_turn(const sxl_job *job, const struct sxl_beam *beam, int64_t *turn) {
  const bool is_known = beam->slots->turn > 0 || beam->slots->reached > 0;
  int64_t least = is_known ? beam->slots->reached : INT64_MAX;
  for (int64_t i = 0; !is_known && i < beam->cohorts.count; ++i) {
    least = beam->cohorts.items[i].at.turn < least ? beam->cohorts.items[i].at.turn : least;
  }
  SXL_TRY(sxl_ranks_minimize(job->ranks, &least, 1));
  *turn = is_known ? beam->slots->reached : least < INT64_MAX ? least : 0;
  return SXL_OK;
}

static int32_t plan_beam(sxl_job *job, struct sxl_beam *beam, const struct request *request) {
  sxl_particles *particles = beam->particles;
  SXL_TRY(sxl_particles_check_free(particles, job->device->space));
  SXL_TRY(sxl_particles_validate(particles));
  SXL_TRY(check_set(job, beam, request));
  if (beam->slots != NULL) {
    SXL_TRY(sxl_mirror_reserve(&beam->slots->vacancies, particles->count, sizeof(int32_t)));
  }
  const bool stale = beam->epoch != particles->epoch;
  /* Planning moves the cohorts, so they count as wrong until the call has succeeded. */
  beam->epoch = SXL_NONE;
  beam->disturbed = false;
  if (stale) {
    SXL_TRY(sxl_records_check_ids(&beam->records, particles));
    SXL_TRY(sxl_ensemble_check_particles(job, particles));
    SXL_TRY(sxl_job_gather(job, &beam->cohorts, particles, SXL_STATE_ALIVE));
    SXL_TRY(beam->slots != NULL ? sxl_slots_recount(beam) : SXL_OK);
    if (beam->cohorts.listed > beam->alive) {
      beam->seconds_per_turn = 0.0;
    }
    beam->alive = beam->cohorts.listed;
    beam->round_seconds = 0.0;
  }
  struct request own = *request;
  if (beam->slots != NULL) {
    own.kind = UNTIL_TURN;
    int64_t start = 0;
    SXL_TRY(find_starting_turn(job, beam, &start));
    own.turns += request->kind == FOR_TURNS ? start : 0;
    SXL_TRY(
        sxl_ranks_agree(job->ranks, (uint64_t)own.turns, "the turn that their slots have reached"));
    for (int64_t variant = 0; own.turns > 0 && variant < sxl_variant_count(job); ++variant) {
      SXL_TRY(check_turn(job, variant, own.turns - 1));
    }
    beam->slots->reached = start;
    beam->slots->turn = own.turns;
    beam->slots->finishing = request->finish_tracks;
  }
  for (int64_t i = 0; i < beam->cohorts.count; ++i) {
    struct sxl_cohort *cohort = &beam->cohorts.items[i];
    SXL_TRY(plan_cohort(cohort, &own, job->code.count));
    const int64_t last_turn = cohort->goal.turn - (cohort->goal.element == 0);
    SXL_TRY(cohort->active ? check_turn(job, cohort->variant, last_turn) : SXL_OK);
  }
  sxl_cohorts_merge(&beam->cohorts);
  return sxl_mirror_reserve(&beam->losses, beam->cohorts.listed, sizeof(struct sxl_loss));
}

struct outlook {
  int64_t turns_left, alive;
  bool active;
};

/* Where tracks stream through slots, progress is the part of them that has left the queue. */
static int64_t turns_in_queue(const struct sxl_slots *slots) {
  const double queued =
      (double)sxl_queue_count(&slots->queue, (struct sxl_position){slots->turn, 0});
  const double part = slots->finishing && queued > 0.0 ? queued / (double)slots->born : 0.0;
  return (int64_t)ceil(part * (double)slots->turn);
}

static struct outlook look_ahead(const sxl_job *job) {
  struct outlook outlook = {0};
  for (int64_t set = 0; set < job->beam_count; ++set) {
    const struct sxl_beam *beam = &job->beams[set];
    outlook.alive += beam->alive;
    const int64_t queued = beam->slots != NULL ? turns_in_queue(beam->slots) : 0;
    for (int64_t i = 0; i < beam->cohorts.count; ++i) {
      const struct sxl_cohort *cohort = &beam->cohorts.items[i];
      if (cohort->active) {
        const int64_t left = queued > 0 ? queued : cohort->goal.turn - cohort->at.turn;
        outlook.turns_left = left > outlook.turns_left ? left : outlook.turns_left;
        outlook.active = true;
      }
    }
  }
  return outlook;
}

static int32_t look_across_ranks(const sxl_job *job, struct outlook *outlook) {
  *outlook = look_ahead(job);
  int64_t most[] = {outlook->turns_left, outlook->active};
  SXL_TRY(sxl_ranks_maximize(job->ranks, most, 2));
  outlook->turns_left = most[0];
  outlook->active = most[1] != 0;
  return sxl_ranks_sum(job->ranks, &outlook->alive, 1);
}

static int32_t settle_slots(sxl_job *job, struct sxl_beam *beam) {
  return beam->slots != NULL ? sxl_exchange_tracks(job, beam, true) : SXL_OK;
}

static int32_t for_each_set(sxl_job *job, int32_t (*action)(sxl_job *job, struct sxl_beam *beam)) {
  job->callers_modes = sxl_arithmetic_enter();
  int32_t status = SXL_OK;
  for (int64_t set = 0; status == SXL_OK && set < job->beam_count; ++set) {
    status = action(job, &job->beams[set]);
  }
  sxl_arithmetic_leave(&job->callers_modes);
  return status;
}

static int32_t run(sxl_job *job) {
  int64_t turns = look_ahead(job).turns_left;
  SXL_TRY(for_each_set(job, settle_slots));
  for (int64_t set = 0; set < job->beam_count; ++set) {
    const struct sxl_slots *slots = job->beams[set].slots;
    turns = slots != NULL && slots->turn - slots->reached > turns ? slots->turn - slots->reached
                                                                  : turns;
  }
  SXL_TRY(sxl_ranks_maximize(job->ranks, &turns, 1));
  int64_t done = 0;
  for (;;) {
    SXL_TRY(for_each_set(job, sxl_run_round));
    struct outlook outlook;
    SXL_TRY(look_across_ranks(job, &outlook));
    done = turns - outlook.turns_left > done ? turns - outlook.turns_left : done;
    /* The callback may switch to a coroutine, whose track call need not end before this one. */
    struct sxl_traffic *traffic = sxl_count_copies_in(NULL);
    const bool refused =
        job->progress != NULL && job->progress(job->progress_user, done, turns, outlook.alive) != 0;
    sxl_count_copies_in(traffic);
    if (!outlook.active) {
      return SXL_OK;
    }
    int64_t cancellations = refused || atomic_load(&job->activity) == JOB_CANCELLING;
    SXL_TRY(sxl_ranks_sum(job->ranks, &cancellations, 1));
    if (cancellations > 0) {
      SXL_TRY(for_each_set(job, settle_slots));
      return SXL_FAIL(SXL_CANCELLED,
                      "tracking was cancelled after %" PRId64 " of %" PRId64 " turns", done, turns);
    }
  }
}

/* Ranks that took different steps would be found out, but only in mid-run. */
static int32_t check_ranks_agree(const sxl_job *job, const struct request *request) {
  const int64_t call[] = {request->kind,        request->turns, request->begin,        request->end,
                          request->finish_turn, request->trace, request->finish_tracks};
  uint64_t digest = 0;
  for (int64_t i = 0; i < SXL_COUNT_OF(call); ++i) {
    digest = sxl_digest_integer(digest, call[i]);
  }
  SXL_TRY(sxl_ranks_agree(job->ranks, digest, "the track call, or its arguments"));
  digest = sxl_digest_integer(0, job->code.count);
  for (int64_t i = 0; i < job->code.monitor_count; ++i) {
    const struct sxl_monitor *monitor = &job->code.monitors[i];
    const struct sxl_probe *probe = &monitor->sampling.probe;
    const int64_t when[] = {monitor->place, probe->start, probe->period, probe->rows};
    for (int64_t j = 0; sxl_is_meeting(&monitor->sampling) && j < SXL_COUNT_OF(when); ++j) {
      digest = sxl_digest_integer(digest, when[j]);
    }
  }
  SXL_TRY(sxl_ranks_agree(job->ranks, digest, "their lines"));
  digest = 0;
  for (int64_t set = 0; set < job->beam_count; ++set) {
    const struct sxl_beam *beam = &job->beams[set];
    digest = sxl_digest_real(sxl_digest_real(digest, beam->particles->mass0), beam->particles->q0);
    digest = sxl_digest_integer(digest, beam->slots != NULL);
  }
  return sxl_ranks_agree(job->ranks, digest, "the number, the kind or the species of their sets");
}

static int32_t plan_and_run(sxl_job *job, const struct request *request) {
  SXL_TRY(sxl_job_compile(job));
  SXL_TRY(check_request(request, job->code.count));
  SXL_TRY(check_users_code(&job->code));
  job->line_end = request->kind == OVER_RANGE ? request->end : job->code.count;
  job->tracing = request->trace;
  SXL_TRY(sxl_prepare_collectives(job));
  SXL_TRY(job->ranks != NULL ? check_ranks_agree(job, request) : SXL_OK);
  for (int64_t set = 0; set < job->beam_count; ++set) {
    SXL_TRY(plan_beam(job, &job->beams[set], request));
  }
  for (int64_t set = 0; request->trace && set < job->beam_count; ++set) {
    struct sxl_beam *beam = &job->beams[set];
    SXL_TRY(sxl_records_begin_trace(&beam->records, request->begin < 0 ? 0 : request->begin,
                                    request->end, beam->particles->count,
                                    job->device->info.memory));
  }
  /* No rank moves a particle until all have planned. */
  SXL_TRY(sxl_ranks_agree(job->ranks, 0, "the call that they make"));
  job->has_launched = false;
  const int32_t status = sxl_assess_run(job, sxl_ranks_share_failure(job->ranks, run(job)));
  for (int64_t set = 0; set < job->beam_count; ++set) {
    struct sxl_beam *beam = &job->beams[set];
    ++beam->particles->epoch;
    if (status == SXL_OK && beam->slots != NULL && beam->slots->turn > beam->slots->reached) {
      beam->slots->reached = beam->slots->turn;
    }
    /* A range that was cancelled may have placed cohorts that no launch has stored there. */
    if (status == SXL_OK || (status == SXL_CANCELLED && request->kind != OVER_RANGE)) {
      beam->epoch = beam->disturbed ? SXL_NONE : beam->particles->epoch;
    }
  }
  return status;
}

static int32_t track(sxl_job *job, struct request request) {
  SXL_TRY(sxl_job_enter(job));
  int32_t status = job->alone ? SXL_OK : sxl_ranks_open(job->controller, &job->ranks);
  int64_t claimed = 0;
  while (status == SXL_OK && claimed < job->beam_count) {
    status = sxl_particles_claim(job->beams[claimed].particles);
    claimed += status == SXL_OK;
  }
  if (status == SXL_OK) {
    status = plan_and_run(job, &request);
  }
  while (claimed > 0) {
    status = sxl_particles_unclaim(job->beams[--claimed].particles, status);
  }
  status = sxl_ranks_close(job->ranks, status);
  job->ranks = NULL;
  return sxl_job_leave(job, status);
}

SXL_EXPORT int32_t sxl_job_track(sxl_job *job, int64_t turns) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  return track(job, (struct request){.kind = FOR_TURNS, .turns = turns});
}

SXL_EXPORT int32_t sxl_job_track_until(sxl_job *job, int64_t turn) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  return track(job, (struct request){.kind = UNTIL_TURN, .turns = turn});
}

SXL_EXPORT int32_t sxl_job_finish(sxl_job *job, int64_t turn) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  return track(job, (struct request){.kind = UNTIL_TURN, .turns = turn, .finish_tracks = true});
}

SXL_EXPORT int32_t sxl_job_track_range(sxl_job *job, int64_t begin, int64_t end,
                                       int32_t finish_turn) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  return track(job, (struct request){OVER_RANGE, 0, begin, end, finish_turn != 0, false, false});
}

SXL_EXPORT int32_t sxl_job_trace(sxl_job *job, int64_t begin, int64_t end, int32_t finish_turn) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  return track(job, (struct request){OVER_RANGE, 0, begin, end, finish_turn != 0, true, false});
}
