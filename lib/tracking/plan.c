#include "tracking/plan.h"

#include "base/memory.h"
#include "collective/kinds.h"
#include "compiler/elements/binning.h"
#include "tracking/job/footprint.h"
#include "tracking/job/tangents.h"
#include "tracking/slots/slot_sets.h"

static int32_t check_request(const struct sxl_request *request, int64_t count) {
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

static bool is_by_variant(const struct sxl_sampling *sampling) {
  return sampling->by_variant || sampling->collective.kind != NOT_COLLECTIVE;
}

static void note_barriers(sxl_job *job) {
  job->barriers_per_turn = 0.0;
  job->first_measure = SXL_PASS_KINDS;
  for (int64_t i = job->code.monitor_count - 1; i >= 0; --i) {
    const struct sxl_sampling *sampling = &job->code.monitors[i].sampling;
    job->barriers_per_turn +=
        sxl_is_barrier(sampling) ? 1.0 / (double)sampling->sampler.period : 0.0;
    if (sampling->collective.kind != NOT_COLLECTIVE) {
      job->first_measure = sxl_collective_kinds[sampling->collective.kind]->measure;
    } else if (sampling->moments && job->code.collective == NULL) {
      job->first_measure = SXL_PASS_MOMENTS;
    }
    /* A pass joins a launch only if it covers all of that. */
    if (sxl_variant_count(job) > 1 && is_by_variant(sampling)) {
      job->first_measure = SXL_PASS_KINDS;
    }
  }
}

static int32_t plan_cohort(struct sxl_cohort *cohort, const struct sxl_request *request,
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
  return sxl_check_cohort(cohort, count);
}

static int32_t check_set(const sxl_job *job, const struct sxl_beam *beam,
                         const struct sxl_request *request) {
  const struct sxl_element *emitter = job->ensemble.needs.emitting_element;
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
    SXL_CHECK(sxl_is_barrier(&monitor->sampling) || monitor->sampling.sampler.first_id != SXL_NONE,
              SXL_ERROR_ARGUMENT,
              "element '%s' (Monitor): a slot holds one track after another, so it must "
              "record by first_id and id_count",
              monitor->element->name);
  }
  struct sxl_injections *injections = &beam->slots->queue.injections;
  sxl_injections_sort(injections);
  if (injections->greatest_element <= job->code.count &&
      sxl_check_variant(job, injections->greatest_variant) == SXL_OK) {
    return SXL_OK;
  }
  for (int64_t i = injections->first; i < injections->end; ++i) {
    const struct sxl_primaries_pass *pass = &injections->items[i].primaries.pass;
    SXL_TRY(sxl_check_cohort(&(struct sxl_cohort){.at = pass->position}, job->code.count));
    if (sxl_check_variant(job, pass->variant) != SXL_OK) {
      sxl_error_prefix("the primaries from id %" PRId64 ": ", pass->first_id);
      return SXL_ERROR_ARGUMENT;
    }
  }
  return SXL_OK;
}

static int32_t check_turn(sxl_job *job, int64_t variant, int64_t turn) {
  return sxl_variant_prefix_error(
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

static int32_t plan_slots(sxl_job *job, struct sxl_beam *beam, const struct sxl_request *request) {
  struct sxl_slots *slots = beam->slots;
  SXL_TRY(sxl_mirror_reserve(&slots->vacancies, beam->particles->count, sizeof(int32_t)));
  int64_t start = 0;
  SXL_TRY(find_starting_turn(job, beam, &start));
  const int64_t goal = request->turns + (request->kind == FOR_TURNS ? start : 0);
  SXL_TRY(sxl_ranks_agree(job->ranks, (uint64_t)goal, "the turn that their slots have reached"));
  for (int64_t variant = 0; goal > 0 && variant < sxl_variant_count(job); ++variant) {
    SXL_TRY(check_turn(job, variant, goal - 1));
  }
  slots->reached = start;
  slots->turn = goal;
  slots->finishing = request->finish_tracks;
  return SXL_OK;
}

static int32_t check_speeds(sxl_job *job, const struct sxl_beam *beam) {
  const int32_t *order = beam->cohorts.order.host;
  for (int64_t i = 0; i < beam->cohorts.count; ++i) {
    const struct sxl_cohort *cohort = &beam->cohorts.items[i];
    const struct sxl_drives *drives = &sxl_variant_code(job, cohort->variant)->schedule.drives;
    if (drives->timed_count > 0 && cohort->count > 0) {
      SXL_TRY(sxl_particles_fetch(beam->particles, FIELD_BIT(FIELD_P0C), NULL));
      const double *p0c = sxl_reals(beam->particles, FIELD_P0C);
      for (int32_t entry = cohort->first; entry < cohort->first + cohort->count; ++entry) {
        SXL_TRY(
            sxl_check_timed_reference(&drives->timed, p0c[order[entry]], beam->particles->mass0));
      }
    }
  }
  return SXL_OK;
}

static int32_t apply_edits(sxl_job *job, struct sxl_beam *beam) {
  SXL_TRY(sxl_records_check_ids(&beam->records, beam->particles));
  SXL_TRY(sxl_ensemble_check_particles(job, beam->particles));
  SXL_TRY(sxl_job_gather(job, &beam->cohorts, beam->particles, SXL_STATE_ALIVE));
  SXL_TRY(check_speeds(job, beam));
  SXL_TRY(beam->slots != NULL ? sxl_slots_recount(beam) : SXL_OK);
  if (beam->cohorts.listed > beam->alive) {
    beam->seconds_per_turn = 0.0;
  }
  beam->alive = beam->cohorts.listed;
  beam->round_seconds = 0.0;
  return SXL_OK;
}

static int32_t plan_beam(sxl_job *job, struct sxl_beam *beam, const struct sxl_request *request) {
  sxl_particles *particles = beam->particles;
  SXL_TRY(sxl_particles_check_free(particles, job->device->space));
  SXL_TRY(sxl_particles_validate(particles));
  SXL_TRY(check_set(job, beam, request));
  const bool stale = beam->epoch != particles->epoch;
  /* Planning moves the cohorts, so they count as stale until the call has succeeded. */
  beam->epoch = SXL_NONE;
  beam->disturbed = false;
  SXL_TRY(stale ? apply_edits(job, beam) : SXL_OK);
  struct sxl_request own = *request;
  if (beam->slots != NULL) {
    SXL_TRY(plan_slots(job, beam, request));
    own = (struct sxl_request){.kind = UNTIL_TURN, .turns = beam->slots->turn};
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

/* Without this check, ranks that take different steps would be detected only in mid-run. */
static int32_t check_ranks_agree(const sxl_job *job, const struct sxl_request *request) {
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
    const struct sxl_sampler *sampler = &monitor->sampling.sampler;
    const int64_t when[] = {monitor->place, sampler->start, sampler->period, sampler->rows};
    for (int64_t j = 0; sxl_is_barrier(&monitor->sampling) && j < SXL_COUNT_OF(when); ++j) {
      digest = sxl_digest_integer(digest, when[j]);
    }
    if (is_by_variant(&monitor->sampling)) {
      digest = sxl_digest_integer(digest, sxl_variant_count(job));
    }
    if (monitor->binning != NULL) {
      digest = sxl_digest_integer(digest, (int64_t)monitor->binning->digest);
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

int32_t sxl_plan_call(sxl_job *job, const struct sxl_request *request) {
  SXL_CHECK(!job->is_undefined, SXL_ERROR_UNSUPPORTED,
            "a failure in mid-run has left the job undefined, so go on from its last checkpoint");
  SXL_TRY(sxl_job_compile(job));
  SXL_TRY(check_request(request, job->code.count));
  SXL_TRY(sxl_plan_tangents(job));
  SXL_TRY(check_users_code(&job->code));
  job->line_end = request->kind == OVER_RANGE ? request->end : job->code.count;
  job->tracing = request->trace;
  note_barriers(job);
  SXL_TRY(sxl_prepare_collectives(job));
  SXL_TRY(job->ranks != NULL ? check_ranks_agree(job, request) : SXL_OK);
  for (int64_t set = 0; set < job->beam_count; ++set) {
    SXL_TRY(plan_beam(job, &job->beams[set], request));
  }
  for (int64_t set = 0; request->trace && set < job->beam_count; ++set) {
    struct sxl_beam *beam = &job->beams[set];
    SXL_TRY(sxl_records_begin_trace(&beam->records, request->begin < 0 ? 0 : request->begin,
                                    request->end, beam->particles->count,
                                    sxl_memory_for_records(job, NULL)));
  }
  SXL_TRY(sxl_check_sets_fit(job));
  /* No rank moves a particle until all have planned. */
  return sxl_ranks_agree(job->ranks, 0, "the call that they make");
}
