/* The library from many threads at once, and in a child that is forked among them. */
#include "support/grids.h"

#include <glob.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { WORKERS = 4, PARTICLES = 40, TURNS = 3 };

/* Only the test's own thread may use the fixtures or fail, so a worker leaves its results here. */
struct worker {
  pthread_t thread;
  struct shared_state *state;
  const char *path;
  sxl_particles *beam;
  sxl_table *twiss;
  char error[256]; /* Empty while all goes well. */
};

/* What the workers share. */
struct shared_state {
  sxl_controller *controller;
  sxl_elements *line;
  sxl_particles *start;
  sxl_job *job;
  atomic_bool is_stopping;
  atomic_int successes, refusals;
  struct worker workers[WORKERS];
};

static struct shared_state *state_on(sxl_controller *controller) {
  struct shared_state *state = scratch(1, sizeof *state);
  state->controller = controller;
  state->line =
      line_of("Monitor samples=2 id_count=5; LimitEllipse a=0.03 b=0.03; Marker spare;"
              "Multipole knl=0,0.3; Drift length=2; Multipole knl=0,-0.3; Drift length=2");
  OK(sxl_elements_set_reference(state->line, PROTONS->p0c, PROTONS->mass0, PROTONS->q0));
  state->start = busy_beam(PARTICLES, NULL);
  for (int i = 0; i < WORKERS; ++i) {
    state->workers[i] = (struct worker){
        .state = state, .path = path_for(text_of("%d", i)), .beam = copy_of_beam(state->start)};
  }
  return state;
}

static void note_error(struct worker *worker) {
  (void)snprintf(worker->error, sizeof worker->error, "%s", sxl_error_message());
}

static void start_workers(struct shared_state *state, void *(*work)(void *)) {
  for (int i = 0; i < WORKERS; ++i) {
    EXPECT_EQUAL(pthread_create(&state->workers[i].thread, NULL, work, &state->workers[i]), 0);
  }
}

static void join_workers(struct shared_state *state) {
  for (int i = 0; i < WORKERS; ++i) {
    pthread_join(state->workers[i].thread, NULL);
  }
  for (int i = 0; i < WORKERS; ++i) {
    KEEP(state->workers[i].twiss);
    ck_assert_str_eq(state->workers[i].error, "");
  }
}

/* Edits the shared line to no effect, passes it through a file, tracks it, and finds its optics. */
static void *use_the_library(void *argument) {
  struct worker *worker = argument;
  const struct shared_state *state = worker->state;
  sxl_elements *loaded = NULL;
  sxl_job *job = NULL;
  sxl_job *saved = NULL; /* A job whose line is edited meanwhile may refuse to be saved. */
  sxl_optics *optics = NULL;
  sxl_table_release(worker->twiss);
  worker->twiss = NULL;
  if (sxl_elements_set_option(state->line, "global_limit", 1) ||
      sxl_elements_save(state->line, worker->path) ||
      sxl_elements_load(worker->path, NULL, &loaded) ||
      sxl_job_create(state->controller, state->line, worker->beam, &job) ||
      sxl_job_track(job, TURNS) ||
      sxl_job_create(state->controller, loaded, worker->beam, &saved) ||
      sxl_job_save(saved, worker->path, NULL) || sxl_optics_create(loaded, &optics) ||
      sxl_optics_compute(optics, &worker->twiss)) {
    note_error(worker);
  }
  sxl_optics_release(optics);
  sxl_job_release(saved);
  sxl_job_release(job);
  sxl_elements_release(loaded);
  return NULL;
}

DEVICE_TEST(separate_jobs_run_from_separate_threads) {
  struct shared_state *state = state_on(backend->controller);
  start_workers(state, use_the_library);
  join_workers(state);
  sxl_particles *expected = track_for_reference(state->line, state->start, TURNS);
  for (int i = 0; i < WORKERS; ++i) {
    EXPECT_SAME_BEAM(state->workers[i].beam, expected);
    EXPECT_SAME_TABLE(state->workers[i].twiss, optics_with(state->line, "turn", 0));
  }
}

/* Keeps the first track call from ending before another has been refused. */
static int32_t await_refusal(void *state, int64_t done, int64_t turns, int64_t alive) {
  (void)done, (void)turns, (void)alive;
  const struct shared_state *shared = state;
  while (shared->refusals == 0 && shared->successes == 0 && !shared->is_stopping) {
    sched_yield();
  }
  return 0;
}

static void *compete_for_the_job(void *argument) {
  enum { ROUNDS = 50 };
  struct worker *worker = argument;
  struct shared_state *state = worker->state;
  while (state->successes < ROUNDS && !state->is_stopping) {
    const int32_t status = sxl_job_track(state->job, 1);
    if (status == SXL_OK) {
      ++state->successes;
    } else if (status == SXL_ERROR_BUSY) {
      ++state->refusals;
      sched_yield();
    } else {
      note_error(worker);
      state->is_stopping = true;
    }
  }
  return NULL;
}

CPU_TEST(of_threads_that_share_a_job_each_tracks_or_is_refused) {
  struct shared_state *state = state_on(backend->controller);
  state->job = job_for(state->line, state->workers[0].beam);
  OK(sxl_job_set_progress_callback(state->job, await_refusal, state));
  start_workers(state, compete_for_the_job);
  join_workers(state);
  ck_assert_int_gt(state->refusals, 0);
  EXPECT_SAME_BEAM(state->workers[0].beam,
                   track_for_reference(state->line, state->start, state->successes));
}

static void *work_until_stopped(void *argument) {
  struct worker *worker = argument;
  while (worker->error[0] == '\0' && !worker->state->is_stopping) {
    use_the_library(worker);
  }
  return NULL;
}

static void work_in_child(void *shared) {
  struct shared_state *state = shared;
  struct worker child = {
      .state = state, .path = path_for("child"), .beam = copy_of_beam(state->start)};
  use_the_library(&child);
  if (child.error[0] != '\0') {
    FAIL("%s", child.error);
  }
  EXPECT_SAME_BEAM(child.beam, track_for_reference(state->line, state->start, TURNS));
}

HOST_TEST(a_child_forked_while_threads_work_can_use_their_line_and_controller) {
  enum { FORKS = 20 };
  /* A sanitizer's allocator may be locked by another thread at the fork, and stay so. */
  if (skips_under_sanitizer("forking among threads")) {
    return;
  }
  sxl_controller *controller = NULL;
  OK(sxl_controller_create("cpu", &controller));
  struct shared_state *state = state_on(KEEP(controller));
  start_workers(state, work_until_stopped);
  int failures = 0;
  for (int i = 0; failures == 0 && i < FORKS; ++i) {
    failures += wait_status_of_child(work_in_child, state) != 0;
  }
  state->is_stopping = true;
  join_workers(state);
  EXPECT_EQUAL(failures, 0);
}

/* ---- The library's own threads -------------------------------------------------------------- */

static int threads_in_process(void) {
  glob_t found;
  EXPECT_EQUAL(glob("/proc/self/task/*", 0, NULL, &found), 0); /* NOLINT(concurrency-mt-unsafe) */
  const int count = (int)found.gl_pathc;
  globfree(&found);
  return count;
}

/* Linux lists a thread for a moment after it has been joined. */
static void expect_threads_at_most(int most) {
  for (int attempt = 0; attempt < 5000 && threads_in_process() > most; ++attempt) {
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
  }
  ck_assert_int_le(threads_in_process(), most);
}

enum { KICKED_TURNS = 60, VISITED_TURN = 40 };

struct visit {
  bool forks, stops;
  int threads;
  pid_t child;
};

static int32_t visit(void *user, sxl_particles *beam, int64_t turn) {
  (void)beam;
  struct visit *visit = user;
  if (turn != VISITED_TURN) {
    return 0;
  }
  visit->threads = threads_in_process();
  if (visit->forks && (visit->child = fork()) == 0) {
    is_child = true;
    (void)signal(SIGALRM, SIG_DFL);
    alarm(120);
  }
  return visit->stops;
}

/* No launch or pass of this job is worth starting a thread for by itself. */
static sxl_job *job_of_small_kicks(int threads, struct visit *state, sxl_particles **beam) {
  sxl_elements *line =
      line_of("LineSegmentMap length=10 qx=0.28 qy=0.19; Callback c;"
              "SpaceChargeBiGaussian length=1 update_on_track=1 sigma_z=1;"
              "Monitor m moments=1 samples=60; LimitEllipse a=2e-3 b=2e-3;"
              "BeamStatsMonitor stats=betx zeta_range=-5e-3,5e-3 num_slices=9 stop_at_turn=60");
  OK(sxl_elements_set_callback(line, "c", visit, state));
  sxl_controller *controller = NULL;
  sxl_job *job = NULL;
  OK(sxl_controller_create("cpu", &controller));
  OK(sxl_controller_set_option(KEEP(controller), "threads", threads));
  *beam = cloud_of(1500, NULL);
  OK(sxl_job_create(controller, line, *beam, &job));
  return KEEP(job);
}

HOST_TEST(threads_last_through_a_call_and_no_longer) {
  struct visit alone = {0};
  struct visit helped = {.stops = true};
  sxl_particles *expected = NULL;
  sxl_particles *beam = NULL;
  sxl_job *reference = job_of_small_kicks(1, &alone, &expected);
  sxl_job *job = job_of_small_kicks(WORKERS, &helped, &beam);
  OK(sxl_job_track(reference, KICKED_TURNS));
  const int before = threads_in_process();
  EXPECT_ERROR(sxl_job_track(job, KICKED_TURNS), SXL_CANCELLED, "'c'");
  ck_assert_int_gt(helped.threads, before);
  /* ThreadSanitizer starts a thread of its own along with the first. */
  expect_threads_at_most(helped.threads - (WORKERS - 1));
  OK(sxl_job_track_until(job, KICKED_TURNS));
  expect_threads_at_most(helped.threads - (WORKERS - 1));
  EXPECT_SAME_BEAM(beam, expected);
  EXPECT_SAME_TABLE(record_of(job, 0, 3), record_of(reference, 0, 3));
  EXPECT_SAME_TABLE(record_of(job, 0, 5), record_of(reference, 0, 5));
}

HOST_TEST(a_child_forked_in_a_callback_finishes_the_call) {
  if (skips_under_sanitizer("forking among threads")) {
    return;
  }
  struct visit alone = {0};
  struct visit forking = {.forks = true};
  sxl_particles *expected = NULL;
  sxl_particles *beam = NULL;
  OK(sxl_job_track(job_of_small_kicks(1, &alone, &expected), KICKED_TURNS));
  OK(sxl_job_track(job_of_small_kicks(WORKERS, &forking, &beam), KICKED_TURNS));
  EXPECT_SAME_BEAM(beam, expected);
  if (forking.child == 0) {
    _exit(EXIT_SUCCESS);
  }
  int status = -1;
  EXPECT_EQUAL(waitpid(forking.child, &status, 0), forking.child);
  EXPECT_EQUAL(status, 0);
  ck_assert_int_gt(forking.threads, alone.threads);
}
