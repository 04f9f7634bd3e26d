#include "tracking/job/launch.h"

#include "tracking/job/drives.h"
#include "tracking/job/recovery.h"
#include "tracking/job/tangents.h"

#include <string.h>

enum purpose { TO_TRACK, TO_QUEUE, TO_REPLAY, TO_EMIT };

static int32_t teams_for(const struct sxl_cohort *cohort, int32_t team_size) {
  return (int32_t)(((int64_t)cohort->count + team_size - 1) / team_size);
}

/* Lists the moving cohorts for the kernel, each rounded up to whole teams. */
static int32_t form_groups(sxl_job *job, const struct sxl_cohorts *cohorts, int32_t team_size) {
  SXL_TRY(sxl_mirror_reserve(&job->groups, cohorts->count, sizeof(struct sxl_group)));
  struct sxl_group *group = job->groups.host;
  int32_t teams = 0;
  for (int64_t i = 0; i < cohorts->count; ++i) {
    const struct sxl_cohort *cohort = &cohorts->items[i];
    if (cohort->moving) {
      *group++ = (struct sxl_group){cohort->at,
                                    cohort->stop,
                                    cohort->first,
                                    cohort->count,
                                    teams,
                                    0,
                                    sxl_ensemble_locate(job, cohort->variant, cohort->at.turn)};
      teams += teams_for(cohort, team_size);
    }
  }
  sxl_mirror_wrote(&job->groups, NULL);
  job->backlog.team_size = team_size;
  return SXL_OK;
}

static void count_work(sxl_job *job, const struct sxl_cohorts *cohorts, int32_t team_size,
                       struct sxl_launch *launch) {
  for (int64_t i = 0; i < cohorts->count; ++i) {
    const struct sxl_cohort *cohort = &cohorts->items[i];
    if (cohort->moving) {
      ++launch->settings.group_count;
      launch->teams += teams_for(cohort, team_size);
      const double *before = sxl_variant_code(job, cohort->variant)->instructions;
      const double each = (double)(cohort->stop.turn - cohort->at.turn) * before[job->line_end] +
                          before[cohort->stop.element] - before[cohort->at.element];
      launch->instructions += each * cohort->count;
    }
  }
}

/* Where even one turn may outlast the time allowed, the device gets the teams in slices. */
static int64_t teams_per_slice(const sxl_job *job, const struct sxl_beam *beam, int64_t teams) {

  const double allowed = job->device->options[OPTION_LAUNCH_SECONDS];
  if (beam->seconds_per_turn > 0.0 && beam->seconds_per_turn <= allowed) {
    return teams;
  }
  const int64_t timely = beam->seconds_per_turn > 0.0
                             ? (int64_t)((double)teams * allowed / beam->seconds_per_turn)
                             : 0;
  return sxl_slice_for(job->device, timely);
}

static int64_t variants_among(const struct sxl_cohorts *cohorts) {
  int64_t variants = 1;
  for (int64_t i = 1; i < cohorts->count; ++i) {
    variants += cohorts->items[i].variant != cohorts->items[i - 1].variant;
  }
  return variants;
}

static void note_turns(struct sxl_records *records, const struct sxl_cohorts *cohorts) {
  int64_t first = INT64_MAX;
  int64_t last = 0;
  for (int64_t i = 0; i < cohorts->count; ++i) {
    const struct sxl_cohort *cohort = &cohorts->items[i];
    first = cohort->moving && cohort->at.turn < first ? cohort->at.turn : first;
    last = cohort->moving && cohort->stop.turn > last ? cohort->stop.turn : last;
  }
  sxl_records_note_turns(records, first, last);
}

static int32_t launch_moving(sxl_job *job, struct sxl_beam *beam, struct sxl_cohorts *cohorts,
                             enum purpose purpose, const struct sxl_emission *emission) {
  const bool replay = purpose == TO_REPLAY || purpose == TO_EMIT;
  const struct sxl_backend *backend = job->device->backend;
  struct sxl_records *records = &beam->records;
  const struct sxl_users *users = &job->code.users;
  const struct sxl_needs *needs = &job->ensemble.needs;
  const bool tracing = job->tracing && !replay;
  struct sxl_launch launch = {.buffers = {[BUFFER_ORDER] = &cohorts->order,
                                          [BUFFER_GROUPS] = &job->groups,
                                          [BUFFER_SAMPLERS] = &records->samplers,
                                          [BUFFER_RECORDS] = &records->samples,
                                          [BUFFER_TRACE] = &records->trace,
                                          [BUFFER_LOSSES] = &beam->losses,
                                          [BUFFER_COUNTS] = &job->backlog.counts},
                              .is_followed = purpose == TO_QUEUE,
                              .sampler_count = records->count,
                              .settings = {.mass0 = beam->particles->mass0,
                                           .q0 = beam->particles->q0,
                                           .seed = sxl_seed_of(job, beam),
                                           .trace_begin = tracing ? records->trace_begin : SXL_NONE,
                                           .trace = records->trace_sampler,
                                           .line_end = (int32_t)job->line_end,
                                           .frozen = sxl_job_frozen(job),
                                           .unfused = tracing || replay,
                                           .replay = replay,
                                           .emitting = purpose == TO_EMIT,
                                           .coasting = job->options[JOB_COASTING] != 0.0,
                                           .speed_of_light = job->code.speed_of_light,
                                           .follows = job->backlog.launches > 0,
                                           .start = cohorts->items[0].at,
                                           .stop = cohorts->items[0].stop}};
  if (purpose == TO_EMIT) {
    launch.buffers[BUFFER_QUEUE] = emission->queue;
    launch.buffers[BUFFER_FINISHED] = emission->finished;
  }
  int32_t team_size = 0;
  const struct sxl_workload workload = {
      .used_ops = &needs->used_ops,
      .particles = cohorts->listed,
      .particles_per_group = cohorts->listed / cohorts->count,
      .particles_per_variant = cohorts->listed / variants_among(cohorts),
      .brief = replay,
      .turn_instructions = job->code.instructions[job->code.count],
      .barriers_per_turn = job->barriers_per_turn,
      .joining = sxl_may_queue(job) ? job->first_measure : SXL_PASS_KINDS,
      .source = sxl_text_string(&users->source),
      .superinstructions = sxl_text_string(&job->ensemble.superinstructions.source),
      .lacks_source = needs->lacks_source,
      .lacks_function = needs->lacks_function,
      .untrusted = needs->untrusted,
      .revision = job->code.revision};
  const double preparing = sxl_now();
  const int32_t prepared = backend->prepare(job->engine, workload, &team_size);
  /* Not every driver's log says which element's source code is at fault. */
  if (prepared == SXL_ERROR_DEVICE && users->source_elements.length > 0) {
    sxl_error_prefix("building the kernel with the source of %s: ", users->source_elements.data);
  }
  SXL_TRY(prepared);
  job->profile.compile_seconds += sxl_now() - preparing;
  SXL_TRY(sxl_ensemble_bind(job, &launch));
  if (!launch.settings.follows || team_size != job->backlog.team_size) {
    SXL_TRY(form_groups(job, cohorts, team_size));
  }
  count_work(job, cohorts, team_size, &launch);
  note_turns(records, cohorts);
  launch.teams_per_slice = teams_per_slice(job, beam, launch.teams);

  struct sxl_space *space = job->device->space;
  const unsigned fields = beam->particles->present;
  for (int field = 0; field < SXL_FIELDS; ++field) {
    launch.buffers[field] = fields & FIELD_BIT(field) ? &beam->particles->fields[field] : NULL;
  }
  /* With explicit copies, the user may overwrite the host's arrays, which recovery would need. */
  launch.keeps_fields = backend->keeps_fields && !beam->particles->explicit_copies;
  SXL_TRY(sxl_particles_check_free(beam->particles, space));
  SXL_TRY(sxl_launch_fetch(&launch, space));
  job->has_launched = true;
  const double running = sxl_now();
  SXL_TRY(sxl_guard_update(job, backend->track(job->engine, &launch)));
  job->profile.run_seconds += sxl_now() - running;
  ++job->profile.launches;
  job->profile.instructions += replay ? 0.0 : launch.instructions;
  sxl_launch_note_writes(&launch, space);
  return SXL_OK;
}

/* Takes provisional losses through their segments again, element by element. */
static int32_t replay_losses(sxl_job *job, struct sxl_beam *beam, struct sxl_loss *losses,
                             int64_t count) {
  const int64_t *variants = NULL;
  SXL_TRY(sxl_ensemble_fetch_variants(job, beam->particles, &variants));
  SXL_TRY(sxl_cohorts_form(&job->replays, losses, count, variants));
  for (int64_t i = 0; i < job->replays.count; ++i) {
    struct sxl_cohort *cohort = &job->replays.items[i];
    const struct sxl_step *steps = sxl_variant_code(job, cohort->variant)->steps.host;
    cohort->stop = (struct sxl_position){cohort->at.turn, steps[cohort->at.element].fused_end};
    cohort->moving = true;
  }
  return launch_moving(job, beam, &job->replays, TO_REPLAY, NULL);
}

int32_t sxl_locate_losses(sxl_job *job, struct sxl_beam *beam, int64_t count) {
  SXL_TRY(sxl_guard_update(
      job, sxl_mirror_peek(&beam->losses, (size_t)count * sizeof(struct sxl_loss))));
  struct sxl_loss *losses = beam->losses.host;
  int64_t provisional = 0;
  for (int64_t i = 0; i < count; ++i) {
    if (losses[i].replay_from != SXL_NONE) {
      losses[provisional++] = losses[i];
    }
  }
  return provisional > 0 ? sxl_undo_losses(job, beam, losses, provisional,
                                           replay_losses(job, beam, losses, provisional))
                         : SXL_OK;
}

int32_t sxl_check_excess(sxl_job *job, const int32_t *counts) {
  job->is_undefined |= counts[COUNT_EXCESS] != 0;
  SXL_CHECK(
      counts[COUNT_EXCESS] == 0, SXL_ERROR_ARGUMENT,
      "the UserElement at index %d has emitted more for one particle than its max_secondaries",
      counts[COUNT_EXCESS] - 1);
  return SXL_OK;
}

static int32_t launch_and_emit(sxl_job *job, struct sxl_beam *beam, struct sxl_cohorts *cohorts,
                               const struct sxl_emission *emission, int32_t *counts) {
  struct sxl_mirror *own = &job->backlog.counts;
  SXL_TRY(sxl_mirror_reserve(own, SXL_COUNTS, sizeof *counts));
  memcpy(own->host, counts, SXL_COUNTS * sizeof *counts);
  sxl_mirror_wrote(own, NULL);
  SXL_TRY(sxl_make_turn_values(job, cohorts, false));
  SXL_TRY(sxl_launch_tangents(job, beam));
  SXL_TRY(launch_moving(job, beam, cohorts, TO_EMIT, emission));
  SXL_TRY(sxl_guard_update(job, sxl_mirror_fetch(own, NULL)));
  memcpy(counts, own->host, SXL_COUNTS * sizeof *counts);
  return sxl_check_excess(job, counts);
}

int32_t sxl_launch_emission(sxl_job *job, struct sxl_beam *beam, struct sxl_cohorts *suspended,
                            const struct sxl_emission *emission, int32_t *counts) {
  const int64_t span = sxl_most_turns_per_launch(job);
  for (int64_t i = 0; i < suspended->count; ++i) {
    suspended->items[i].active = true;
  }
  for (int64_t left = suspended->count; left > 0;) {
    const int64_t turn = sxl_cohorts_rear(suspended).turn;
    for (int64_t i = 0; i < suspended->count; ++i) {
      struct sxl_cohort *cohort = &suspended->items[i];
      cohort->stop = (struct sxl_position){cohort->at.turn, cohort->at.element + 1};
      cohort->moving = cohort->active && cohort->at.turn - turn < span;
      cohort->active &= !cohort->moving;
      left -= cohort->moving;
    }
    SXL_TRY(launch_and_emit(job, beam, suspended, emission, counts));
  }
  return SXL_OK;
}

int32_t sxl_move_cohorts(sxl_job *job, struct sxl_beam *beam, bool is_followed) {
  SXL_TRY(sxl_backlog_open(&job->backlog));
  SXL_TRY(sxl_make_turn_values(job, &beam->cohorts, is_followed));
  SXL_TRY(sxl_launch_tangents(job, beam));
  SXL_TRY(launch_moving(job, beam, &beam->cohorts, is_followed ? TO_QUEUE : TO_TRACK, NULL));
  for (int64_t i = 0; i < beam->cohorts.count; ++i) {
    struct sxl_cohort *cohort = &beam->cohorts.items[i];
    if (cohort->moving) {
      cohort->at = cohort->stop;
      cohort->active = !sxl_is_same(cohort->at, cohort->goal);
    }
  }
  return SXL_OK;
}
