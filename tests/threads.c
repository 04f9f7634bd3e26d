/* The library from many threads at once, and in a child that is forked among them. */
#include "support/support.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

enum { WORKERS = 4, PARTICLES = 40, TURNS = 3 };

/* Only the test's own thread may use the fixtures or fail, so a worker leaves its results here. */
struct worker {
  pthread_t thread;
  struct shop *shop;
  const char *path;
  sxl_particles *beam;
  sxl_table *twiss;
  char error[256]; /* Empty while all goes well. */
};

/* What the workers share. */
struct shop {
  sxl_controller *controller;
  sxl_elements *line;
  sxl_particles *start;
  sxl_job *job;
  atomic_bool is_closing;
  atomic_int successes, refusals;
  struct worker workers[WORKERS];
};

static struct shop *shop_on(sxl_controller *controller) {
  struct shop *shop = scratch(1, sizeof *shop);
  shop->controller = controller;
  shop->line = line_of("Monitor samples=2 id_count=5; LimitEllipse a=0.03 b=0.03; Marker spare;"
                       "Multipole knl=0,0.3; Drift length=2; Multipole knl=0,-0.3; Drift length=2");
  OK(sxl_elements_set_reference(shop->line, PROTONS->p0c, PROTONS->mass0, PROTONS->q0));
  shop->start = busy_beam(PARTICLES, NULL);
  for (int i = 0; i < WORKERS; ++i) {
    shop->workers[i] = (struct worker){
        .shop = shop, .path = path_for(text_of("%d", i)), .beam = copy_of_beam(shop->start)};
  }
  return shop;
}

static void note_error(struct worker *worker) {
  (void)snprintf(worker->error, sizeof worker->error, "%s", sxl_error_message());
}

static void start_workers(struct shop *shop, void *(*work)(void *)) {
  for (int i = 0; i < WORKERS; ++i) {
    EXPECT_EQUAL(pthread_create(&shop->workers[i].thread, NULL, work, &shop->workers[i]), 0);
  }
}

static void join_workers(struct shop *shop) {
  for (int i = 0; i < WORKERS; ++i) {
    pthread_join(shop->workers[i].thread, NULL);
  }
  for (int i = 0; i < WORKERS; ++i) {
    KEEP(shop->workers[i].twiss);
    ck_assert_str_eq(shop->workers[i].error, "");
  }
}

/* Edits the shared line to no effect, passes it through a file, tracks it, and finds its optics. */
static void *do_a_days_work(void *argument) {
  struct worker *worker = argument;
  const struct shop *shop = worker->shop;
  sxl_elements *loaded = NULL;
  sxl_job *job = NULL;
  sxl_job *saved = NULL; /* A job whose line is edited meanwhile may refuse to be saved. */
  sxl_optics *optics = NULL;
  sxl_table_release(worker->twiss);
  worker->twiss = NULL;
  if (sxl_elements_set_option(shop->line, "global_limit", 1) ||
      sxl_elements_save(shop->line, worker->path) ||
      sxl_elements_load(worker->path, NULL, &loaded) ||
      sxl_job_create(shop->controller, shop->line, worker->beam, &job) ||
      sxl_job_track(job, TURNS) || sxl_job_create(shop->controller, loaded, worker->beam, &saved) ||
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
  struct shop *shop = shop_on(backend->controller);
  start_workers(shop, do_a_days_work);
  join_workers(shop);
  sxl_particles *expected = track_for_reference(shop->line, shop->start, TURNS);
  for (int i = 0; i < WORKERS; ++i) {
    EXPECT_SAME_BEAM(shop->workers[i].beam, expected);
    EXPECT_SAME_TABLE(shop->workers[i].twiss, optics_with(shop->line, "turn", 0));
  }
}

/* Keeps the first track call from ending before another has been refused. */
static int32_t await_refusal(void *shop, int64_t done, int64_t turns, int64_t alive) {
  (void)done, (void)turns, (void)alive;
  const struct shop *shared = shop;
  while (shared->refusals == 0 && shared->successes == 0 && !shared->is_closing) {
    sched_yield();
  }
  return 0;
}

static void *compete_for_the_job(void *argument) {
  enum { ROUNDS = 50 };
  struct worker *worker = argument;
  struct shop *shop = worker->shop;
  while (shop->successes < ROUNDS && !shop->is_closing) {
    const int32_t status = sxl_job_track(shop->job, 1);
    if (status == SXL_OK) {
      ++shop->successes;
    } else if (status == SXL_ERROR_BUSY) {
      ++shop->refusals;
      sched_yield();
    } else {
      note_error(worker);
      shop->is_closing = true;
    }
  }
  return NULL;
}

CPU_TEST(of_threads_that_share_a_job_each_tracks_or_is_refused) {
  struct shop *shop = shop_on(backend->controller);
  shop->job = job_for(shop->line, shop->workers[0].beam);
  OK(sxl_job_set_progress_callback(shop->job, await_refusal, shop));
  start_workers(shop, compete_for_the_job);
  join_workers(shop);
  ck_assert_int_gt(shop->refusals, 0);
  EXPECT_SAME_BEAM(shop->workers[0].beam,
                   track_for_reference(shop->line, shop->start, shop->successes));
}

static void *work_until_closing(void *argument) {
  struct worker *worker = argument;
  while (worker->error[0] == '\0' && !worker->shop->is_closing) {
    do_a_days_work(worker);
  }
  return NULL;
}

static void work_in_child(void *shared) {
  struct shop *shop = shared;
  struct worker child = {
      .shop = shop, .path = path_for("child"), .beam = copy_of_beam(shop->start)};
  do_a_days_work(&child);
  if (child.error[0] != '\0') {
    FAIL("%s", child.error);
  }
  EXPECT_SAME_BEAM(child.beam, track_for_reference(shop->line, shop->start, TURNS));
}

HOST_TEST(a_child_forked_while_threads_work_can_use_their_line_and_controller) {
  enum { FORKS = 20 };
  /* A sanitizer's allocator may be locked by another thread at the fork, and stay so. */
  if (skips_under_sanitizer("forking among threads")) {
    return;
  }
  sxl_controller *controller = NULL;
  OK(sxl_controller_create("cpu", &controller));
  struct shop *shop = shop_on(KEEP(controller));
  start_workers(shop, work_until_closing);
  int failures = 0;
  for (int i = 0; failures == 0 && i < FORKS; ++i) {
    failures += wait_status_of_child(work_in_child, shop) != 0;
  }
  shop->is_closing = true;
  join_workers(shop);
  EXPECT_EQUAL(failures, 0);
}
