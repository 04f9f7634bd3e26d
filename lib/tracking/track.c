/* The track calls: each runs rounds until all cohorts have reached their goals. */
#include "tracking/track.h"

#include "base/arithmetic.h"
#include "tracking/job/recovery.h"
#include "tracking/scheduler/hooks.h"
#include "tracking/slots/exchange.h"
#include "tracking/slots/queue.h"

struct progress {
  int64_t turns_left, alive;
  bool active;
};

/* Where tracks stream through slots, the turns left are estimated from the fraction that is still
 * queued. */
static int64_t turns_in_queue(const struct sxl_slots *slots) {
  const double queued =
      (double)sxl_queue_count(&slots->queue, (struct sxl_position){slots->turn, 0});
  const double part = slots->finishing && queued > 0.0 ? queued / (double)slots->born : 0.0;
  return (int64_t)ceil(part * (double)slots->turn);
}

static struct progress own_progress(const sxl_job *job) {
  struct progress progress = {0};
  for (int64_t set = 0; set < job->beam_count; ++set) {
    const struct sxl_beam *beam = &job->beams[set];
    progress.alive += beam->alive;
    const int64_t queued = beam->slots != NULL ? turns_in_queue(beam->slots) : 0;
    if (sxl_awaits_exchange(beam)) {
      progress.turns_left = queued > progress.turns_left ? queued : progress.turns_left;
      progress.active = true;
    }
    for (int64_t i = 0; i < beam->cohorts.count; ++i) {
      const struct sxl_cohort *cohort = &beam->cohorts.items[i];
      if (cohort->active) {
        const int64_t left = queued > 0 ? queued : cohort->goal.turn - cohort->at.turn;
        progress.turns_left = left > progress.turns_left ? left : progress.turns_left;
        progress.active = true;
      }
    }
  }
  return progress;
}

static int32_t progress_of_all_ranks(const sxl_job *job, struct progress *progress) {
  *progress = own_progress(job);
  int64_t most[] = {progress->turns_left, progress->active};
  SXL_TRY(sxl_ranks_maximize(job->ranks, most, 2));
  progress->turns_left = most[0];
  progress->active = most[1] != 0;
  return sxl_ranks_sum(job->ranks, &progress->alive, 1);
}

/* The slots come before the ranks, which compare what the slots have planned, and before the
 * barriers, which need every new track. */
static const struct sxl_hook *const hooks[] = {&sxl_slots_hook,    &sxl_ranks_hook,
                                               &sxl_barriers_hook, &sxl_drives_hook,
                                               &sxl_recovery_hook, NULL};

static int32_t run_round(sxl_job *job, struct sxl_beam *beam) {
  return sxl_run_round(job, beam, hooks);
}

static int32_t force_exchange(sxl_job *job, struct sxl_beam *beam) {
  return beam->slots != NULL ? sxl_exchange_tracks(job, beam, true) : SXL_OK;
}

static int32_t for_each_set(sxl_job *job, int32_t (*action)(sxl_job *job, struct sxl_beam *beam)) {
  sxl_keep_threads(job->device, job->engine, true);
  job->callers_modes = sxl_arithmetic_enter();
  int32_t status = SXL_OK;
  for (int64_t set = 0; status == SXL_OK && set < job->beam_count; ++set) {
    status = action(job, &job->beams[set]);
  }
  sxl_arithmetic_leave(&job->callers_modes);
  return status;
}

static int32_t run(sxl_job *job) {
  int64_t turns = own_progress(job).turns_left;
  SXL_TRY(for_each_set(job, force_exchange));
  for (int64_t set = 0; set < job->beam_count; ++set) {
    const struct sxl_slots *slots = job->beams[set].slots;
    turns = slots != NULL && slots->turn - slots->reached > turns ? slots->turn - slots->reached
                                                                  : turns;
  }
  SXL_TRY(sxl_ranks_maximize(job->ranks, &turns, 1));
  int64_t done = 0;
  for (;;) {
    SXL_TRY(for_each_set(job, run_round));
    struct progress progress;
    SXL_TRY(progress_of_all_ranks(job, &progress));
    done = turns - progress.turns_left > done ? turns - progress.turns_left : done;
    /* This job stops counting copies during the callback, which may switch to a coroutine whose
     * own track call outlasts this one. */
    struct sxl_traffic *traffic = sxl_count_copies_in(NULL);
    const bool refused = job->progress != NULL &&
                         job->progress(job->progress_user, done, turns, progress.alive) != 0;
    sxl_count_copies_in(traffic);
    if (!progress.active) {
      return SXL_OK;
    }
    int64_t cancellations = refused || atomic_load(&job->activity) == JOB_CANCELLING;
    SXL_TRY(sxl_ranks_sum(job->ranks, &cancellations, 1));
    if (cancellations > 0) {
      SXL_TRY(for_each_set(job, force_exchange));
      return SXL_FAIL(SXL_CANCELLED,
                      "tracking was cancelled after %" PRId64 " of %" PRId64 " turns", done, turns);
    }
  }
}

static int32_t plan_and_run(sxl_job *job, const struct sxl_request *request) {
  SXL_TRY(sxl_plan_call(job, request));
  job->has_launched = false;
  const int32_t status = sxl_assess_run(job, sxl_ranks_share_failure(job->ranks, run(job)));
  sxl_keep_threads(job->device, job->engine, false);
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

int32_t sxl_track_entered_job(sxl_job *job, const struct sxl_request *request) {
  job->fault = (struct sxl_fault){0};
  int32_t status = job->alone ? SXL_OK : sxl_ranks_open(&job->controller->ranks, &job->ranks);
  int64_t claimed = 0;
  while (status == SXL_OK && claimed < job->beam_count) {
    status = sxl_particles_claim(job->beams[claimed].particles);
    claimed += status == SXL_OK;
  }
  if (status == SXL_OK) {
    status = plan_and_run(job, request);
  }
  while (claimed > 0) {
    status = sxl_particles_unclaim(job->beams[--claimed].particles, status);
  }
  status = sxl_ranks_close(job->ranks, status);
  job->ranks = NULL;
  return status;
}

static int32_t track(sxl_job *job, struct sxl_request request) {
  SXL_TRY(sxl_job_enter(job));
  return sxl_job_leave(job, sxl_track_entered_job(job, &request));
}

SXL_EXPORT int32_t sxl_job_track(sxl_job *job, int64_t turns) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  return track(job, (struct sxl_request){.kind = FOR_TURNS, .turns = turns});
}

SXL_EXPORT int32_t sxl_job_track_until(sxl_job *job, int64_t turn) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  return track(job, (struct sxl_request){.kind = UNTIL_TURN, .turns = turn});
}

SXL_EXPORT int32_t sxl_job_finish(sxl_job *job, int64_t turn) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  return track(job, (struct sxl_request){.kind = UNTIL_TURN, .turns = turn, .finish_tracks = true});
}

SXL_EXPORT int32_t sxl_job_track_range(sxl_job *job, int64_t begin, int64_t end,
                                       int32_t finish_turn) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  return track(job,
               (struct sxl_request){OVER_RANGE, 0, begin, end, finish_turn != 0, false, false});
}

SXL_EXPORT int32_t sxl_job_trace(sxl_job *job, int64_t begin, int64_t end, int32_t finish_turn) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  return track(job, (struct sxl_request){OVER_RANGE, 0, begin, end, finish_turn != 0, true, false});
}
