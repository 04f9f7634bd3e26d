/* What can be done while a job is tracking. */
#include "support/support.h"

#include <pthread.h>
#include <semaphore.h>

enum { MOST_REPORTS = 64 };
#define FOR_EVER INT64_C(100000000000000)

struct reports {
  int count;
  int64_t done[MOST_REPORTS], turns[MOST_REPORTS], alive[MOST_REPORTS];
  int cancel_at; /* The number of the report, from 1; or 0. */
};

static int32_t note(void *user, int64_t done, int64_t turns, int64_t alive) {
  struct reports *reports = user;
  const int i = reports->count++;
  reports->done[i] = done;
  reports->turns[i] = turns;
  reports->alive[i] = alive;
  return reports->count == reports->cancel_at || reports->count == MOST_REPORTS;
}

static sxl_job *reporting_job(sxl_elements *line, sxl_particles *beam, struct reports *reports) {
  sxl_job *job = job_for(line, beam);
  OK(sxl_job_set_progress_callback(job, note, reports));
  return job;
}

static sxl_elements *small_ring(void) {
  sxl_elements *line = line_of("Multipole knl=0,0.3; Drift length=2; Multipole knl=0,-0.3;"
                               "Drift length=2");
  add_common_ops(line);
  return line;
}

/* A launch of no time is one turn. A tenth of the beam goes on each, so it is packed on each. */
DEVICE_TEST(progress_follows_the_turns_and_the_losses) {
  enum { COUNT = 1000 };
  set_backend_option("launch_seconds", 0);
  sxl_particles *beam = beam_of(PROTONS, COUNT, NULL);
  for (int i = 0; i < COUNT; ++i) {
    set_real(beam, "px", i, 0.01 / (i % 10 + 0.5));
  }
  struct reports reports = {0};
  OK(sxl_job_track(reporting_job(line_of("Drift length=1; LimitRect max_x=0.01"), beam, &reports),
                   8));
  EXPECT_EQUAL(reports.count, 8);
  for (int i = 0; i < 8; ++i) {
    EXPECT_EQUAL(reports.done[i], i + 1);
    EXPECT_EQUAL(reports.turns[i], 8);
    EXPECT_EQUAL(reports.alive[i], COUNT - (i + 1) * COUNT / 10);
  }
  for (int i = 0; i < COUNT; ++i) {
    const bool lives = i % 10 >= 8;
    EXPECT_FATE(beam, i, lives, lives ? 8 : i % 10, !lives);
    EXPECT_EQUAL(integer_of(beam, "particle_id", i), i);
  }
}

DEVICE_TEST(a_run_ends_when_its_last_particle_is_lost) {
  struct reports reports = {0};
  sxl_particles *beam = BEAM(PROTONS, {.px = 0.3}, {.px = 0.09});
  OK(sxl_job_track(reporting_job(line_of("Drift length=1"), beam, &reports), FOR_EVER));
  EXPECT_FATE(beam, 1, SXL_STATE_GLOBAL_LIMIT, 11, 0);
  EXPECT_EQUAL(reports.done[reports.count - 1], FOR_EVER);
  EXPECT_EQUAL(reports.alive[reports.count - 1], 0);
}

/* Taken for a whole turn, its time would make the next launch far too long to be cancelled. */
DEVICE_TEST(the_end_of_a_turn_does_not_set_the_pace) {
  sxl_elements *line = small_ring();
  sxl_particles *beam = beam_of(PROTONS, 1, NULL);
  struct reports reports = {.cancel_at = 2};
  sxl_job *job = reporting_job(line, beam, &reports);
  set_integer(beam, "at_element", 0, places_in(line));
  EXPECT_ERROR(sxl_job_track(job, FOR_EVER), SXL_CANCELLED, "after 2 of");
}

DEVICE_TEST(a_cancelled_run_goes_on_with_the_same_bits) {
  set_backend_option("launch_seconds", 0);
  sxl_particles *beam = busy_beam(100, NULL);
  struct reports reports = {.cancel_at = 3};
  sxl_job *job = reporting_job(small_ring(), beam, &reports);
  EXPECT_ERROR(sxl_job_track(job, 10), SXL_CANCELLED, "after 3 of 10 turns");
  EXPECT_SAME_BEAM(beam, track_for_reference(small_ring(), busy_beam(100, NULL), 3));
  OK(sxl_job_set_progress_callback(job, NULL, NULL));
  OK(sxl_job_cancel(job));
  OK(sxl_job_track_until(job, 10));
  EXPECT_EQUAL(reports.count, 3);
  EXPECT_SAME_BEAM(beam, track_for_reference(small_ring(), busy_beam(100, NULL), 10));
}

DEVICE_TEST(a_run_that_is_done_is_not_cancelled) {
  struct reports reports = {.cancel_at = 1};
  OK(sxl_job_track(reporting_job(small_ring(), beam_of(PROTONS, 1, NULL), &reports), 1));
  EXPECT_EQUAL(reports.count, 1);
}

/* Moments make the particle on the later turn wait, so the cancelled call never moves it. */
DEVICE_TEST(a_cancelled_range_leaves_each_particle_where_it_says) {
  sxl_particles *beam = BEAM(PROTONS, {.px = 0x1p-10}, {.px = 0x1p-10});
  struct reports reports = {.cancel_at = 1};
  sxl_job *job = reporting_job(
      line_of("Drift length=1 model=expanded; Drift length=2 model=expanded; Monitor moments=1"),
      beam, &reports);
  set_integer(beam, "at_turn", 1, 1000000);
  EXPECT_ERROR(sxl_job_track_range(job, 1, 3, 1), SXL_CANCELLED, "cancelled");
  EXPECT_FATE(beam, 1, SXL_STATE_ALIVE, 1000000, 0);
  OK(sxl_job_track(job, 1));
  EXPECT_NEAR(1024 * real_of(beam, "x", 1), 3, 0);
}

struct runner {
  sxl_job *job;
  int64_t turns;
  int32_t status;
  sem_t started;
  pthread_t thread;
};

static int32_t announce(void *user, int64_t done, int64_t turns, int64_t alive) {
  (void)done, (void)turns, (void)alive;
  sem_post(&((struct runner *)user)->started);
  return 0;
}

static void *run(void *user) {
  struct runner *runner = user;
  runner->status = sxl_job_track(runner->job, runner->turns);
  sem_post(&runner->started);
  return NULL;
}

/* Returns once the job is tracking, or has ended. */
static struct runner *start(sxl_job *job, int64_t turns) {
  struct runner *runner = scratch(1, sizeof *runner);
  runner->job = job;
  runner->turns = turns;
  sem_init(&runner->started, 0, 0);
  OK(sxl_job_set_progress_callback(job, announce, runner));
  ck_assert_int_eq(pthread_create(&runner->thread, NULL, run, runner), 0);
  sem_wait(&runner->started);
  return runner;
}

static int32_t finish(struct runner *runner) {
  pthread_join(runner->thread, NULL);
  sem_destroy(&runner->started);
  return runner->status;
}

DEVICE_TEST(another_thread_can_cancel_a_run) {
  set_backend_option("launch_seconds", 0.005);
  sxl_elements *line = line_of("Multipole knl=0,0.3; Drift length=2; Multipole knl=0,-0.3;"
                               "Drift length=2");
  sxl_particles *beam = beam_of(PROTONS, 1, &generic_point);
  struct runner *runner = start(job_for(line, beam), FOR_EVER);
  OK(sxl_job_cancel(runner->job));
  EXPECT_EQUAL(finish(runner), SXL_CANCELLED);
  const int64_t turns = integer_of(beam, "at_turn", 0);
  ck_assert_int_gt(turns, 0);
  EXPECT_SAME_BEAM(beam, track_for_reference(line, beam_of(PROTONS, 1, &generic_point), turns));
}

DEVICE_TEST(jobs_on_two_threads_share_a_controller_and_a_line) {
  set_backend_option("launch_seconds", 0);
  sxl_elements *line = small_ring();
  sxl_particles *beams[] = {busy_beam(100, NULL), busy_beam(100, NULL)};
  sxl_job *jobs[] = {job_for(line, beams[0]), job_for(line, beams[1])};
  struct runner *runner = start(jobs[0], 100);
  const int32_t status = sxl_job_track(jobs[1], 100);
  OK(finish(runner));
  OK(status);
  sxl_particles *expected = track_for_reference(line, busy_beam(100, NULL), 100);
  EXPECT_SAME_BEAM(beams[0], expected);
  EXPECT_SAME_BEAM(beams[1], expected);
}

struct intruder {
  sxl_job *job, *rival;
  sxl_elements *line;
  sxl_particles *beam;
  int32_t refused[10], allowed[4];
};

static int32_t intrude(void *user, int64_t done, int64_t turns, int64_t alive) {
  (void)turns, (void)alive;
  struct intruder *in = user;
  if (done != 1) {
    return 0;
  }
  double number = 0.0;
  double *view = NULL;
  int64_t count = 0;
  sxl_table *table = NULL;
  sxl_particles *copy = NULL;
  const int32_t refused[] = {sxl_job_track(in->job, 1),
                             sxl_job_track(in->rival, 1),
                             sxl_job_get_record(in->job, 0, 0, &table),
                             sxl_job_clear_records(in->job),
                             sxl_job_set_option(in->job, "freeze_longitudinal", 1),
                             sxl_job_set_progress_callback(in->job, NULL, NULL),
                             sxl_particles_view_reals(in->beam, "x", SXL_READ, &view),
                             sxl_particles_copy(in->beam, &copy),
                             sxl_particles_derive(in->beam, "chi", 1, &number),
                             sxl_particles_save(in->beam, path_for("beam.csv"))};
  const int32_t allowed[] = {sxl_particles_count(in->beam, &count),
                             sxl_particles_get_species(in->beam, &number, &number),
                             sxl_particles_end_view(in->beam, "x", SXL_WRITE),
                             sxl_elements_set_number(in->line, "d", "length", 100)};
  memcpy(in->refused, refused, sizeof in->refused);
  memcpy(in->allowed, allowed, sizeof in->allowed);
  sxl_job_release(in->job);
  return 0;
}

DEVICE_TEST(a_tracking_job_and_its_sets_are_busy) {
  set_backend_option("launch_seconds", 0);
  struct intruder in = {.line = line_of("Monitor; Drift d length=1 model=expanded"),
                        .beam = BEAM(PROTONS, {.px = 0x1p-10})};
  in.rival = job_for(in.line, in.beam);
  OK(sxl_job_create(backend->controller, in.line, in.beam, &in.job));
  show_common_ops(in.job, in.line);
  double *x = NULL;
  OK(sxl_particles_view_reals(in.beam, "x", SXL_WRITE, &x));
  OK(sxl_job_set_progress_callback(in.job, intrude, &in));
  OK(sxl_job_track(in.job, 3));
  for (int i = 0; i < COUNT_OF(in.refused); ++i) {
    context("call %d", i);
    EXPECT_EQUAL(in.refused[i], SXL_ERROR_BUSY);
    EXPECT_EQUAL(in.allowed[i % COUNT_OF(in.allowed)], SXL_OK);
  }
  /* The new length counts from the next call. */
  EXPECT_NEAR(1024 * real_of(in.beam, "x", 0), 3, 0);
  OK(sxl_job_track(in.rival, 1));
  EXPECT_NEAR(1024 * real_of(in.beam, "x", 0), 103, 0);
}
