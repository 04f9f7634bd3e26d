/* The pool of threads. No test depends on how fast a thread runs. */
#include "support/support.h"

#include "backends/cpu/pool.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

enum { THREADS = 4, MOST_TASKS = 200 };

static void rest(long microseconds) {
  nanosleep(&(struct timespec){.tv_nsec = 1000 * microseconds}, NULL);
}

/* The counts are not atomic, so that ThreadSanitizer checks the order of the runs. */
static void count_task(const void *counts, int64_t index) {
  ++((int *)counts)[index];
}

static void count_task_slowly(const void *counts, int64_t index) {
  rest(index % 16 == 1 ? 300 : 0);
  count_task(counts, index);
}

HOST_TEST(each_task_runs_once_whether_threads_spin_sleep_or_are_new) {
  struct sxl_pool pool = {0};
  int counts[MOST_TASKS] = {0};
  for (int run = 0; run < 20000; ++run) {
    if (run % 500 == 0 || run % 500 == 3) {
      sxl_pool_keep_threads(&pool, run % 500 == 3);
    }
    const int tasks = run * 7 % MOST_TASKS;
    sxl_pool_run(&pool, run % 301 == 0 ? count_task_slowly : count_task, counts, tasks,
                 run == 9999 ? 100 : 1 + run % 6);
    for (int i = 0; i < MOST_TASKS; ++i) {
      if (counts[i] != (i < tasks)) {
        FAIL("run %d has run task %d of %d %d times", run, i, tasks, counts[i]);
      }
      counts[i] = 0;
    }
    if (run % 211 == 0) {
      rest(400);
    }
  }
  sxl_pool_keep_threads(&pool, false);
}

/* What each of THREADS tasks finds. None ends before all have begun, so none can be stolen. */
struct meeting {
  atomic_int arrived;
  struct {
    pthread_t thread;
    int meetings, rounding, cpus;
    bool takes_signals;
  } seen[THREADS];
};

static void attend(const void *context, int64_t index) {
  static _Thread_local int meetings;
  struct meeting *meeting = (struct meeting *)context;
  sigset_t blocked;
  cpu_set_t cpus;
  pthread_sigmask(SIG_BLOCK, NULL, &blocked);
  sched_getaffinity(0, sizeof cpus, &cpus);
  meeting->seen[index] = (__typeof__(meeting->seen[0])){
      pthread_self(), ++meetings, fegetround(), CPU_COUNT(&cpus), !sigismember(&blocked, SIGINT)};
  for (++meeting->arrived; meeting->arrived < THREADS;) {
    rest(50);
  }
}

static struct meeting *meet(struct sxl_pool *pool) {
  struct meeting *meeting = scratch(1, sizeof *meeting);
  sxl_pool_run(pool, attend, meeting, THREADS, THREADS);
  return meeting;
}

HOST_TEST(a_thread_lasts_and_gets_the_same_tasks_in_each_run) {
  struct sxl_pool pool = {0};
  sxl_pool_keep_threads(&pool, true);
  const struct meeting *first = meet(&pool);
  rest(1000);
  sxl_pool_keep_threads(&pool, true);
  const struct meeting *second = meet(&pool);
  for (int i = 1; i < THREADS; ++i) {
    ck_assert(pthread_equal(first->seen[i].thread, second->seen[i].thread));
    EXPECT_EQUAL(second->seen[i].meetings, 2);
  }
  sxl_pool_keep_threads(&pool, false);
  EXPECT_EQUAL(meet(&pool)->seen[1].meetings, 1);
  EXPECT_EQUAL(meet(&pool)->seen[1].meetings, 1);
}

HOST_TEST(threads_have_the_callers_modes_and_cpus_but_no_signals) {
  struct sxl_pool pool = {0};
  cpu_set_t all;
  cpu_set_t one;
  EXPECT_EQUAL(sched_getaffinity(0, sizeof all, &all), 0);
  CPU_ZERO(&one);
  CPU_SET((size_t)sched_getcpu(), &one);
  fesetround(FE_UPWARD);
  sxl_pool_keep_threads(&pool, true);
  const struct meeting *unbound = meet(&pool);
  sched_setaffinity(0, sizeof one, &one);
  sxl_pool_keep_threads(&pool, true);
  const struct meeting *bound = meet(&pool);
  sxl_pool_keep_threads(&pool, false);
  sched_setaffinity(0, sizeof all, &all);
  fesetround(FE_TONEAREST);
  for (int i = 0; i < THREADS; ++i) {
    EXPECT_EQUAL(unbound->seen[i].rounding, FE_UPWARD);
    EXPECT_EQUAL(unbound->seen[i].takes_signals, i == 0);
    EXPECT_EQUAL(unbound->seen[i].cpus, CPU_COUNT(&all));
    EXPECT_EQUAL(bound->seen[i].cpus, 1);
  }
}

static int64_t nanoseconds_of_helpers(const struct meeting *meeting) {
  int64_t sum = 0;
  for (int i = 1; i < THREADS; ++i) {
    clockid_t clock = 0;
    struct timespec time;
    EXPECT_EQUAL(pthread_getcpuclockid(meeting->seen[i].thread, &clock), 0);
    EXPECT_EQUAL(clock_gettime(clock, &time), 0);
    sum += time.tv_sec * 1000000000 + time.tv_nsec;
  }
  return sum;
}

HOST_TEST(idle_threads_stop_using_the_cpu) {
  struct sxl_pool pool = {0};
  sxl_pool_keep_threads(&pool, true);
  const struct meeting *meeting = meet(&pool);
  bool have_stopped = false;
  for (int attempt = 0; !have_stopped && attempt < 100; ++attempt) {
    const int64_t before = nanoseconds_of_helpers(meeting);
    rest(50000);
    have_stopped = nanoseconds_of_helpers(meeting) == before;
  }
  sxl_pool_keep_threads(&pool, false);
  ck_assert(have_stopped);
}

HOST_TEST(small_runs_get_threads_only_when_many_of_them_have_come) {
  const double small = 5e5;
  struct sxl_pool pool = {0};
  for (int run = 0; run < 100; ++run) {
    EXPECT_EQUAL(sxl_pool_plan_run(&pool, small, THREADS), 1);
  }
  sxl_pool_keep_threads(&pool, true);
  EXPECT_EQUAL(sxl_pool_plan_run(&pool, 1e9, THREADS), THREADS);
  int runs = 1;
  while (runs < 100 && sxl_pool_plan_run(&pool, small, THREADS) == 1) {
    ++runs;
  }
  ck_assert(runs > 2 && runs < 100);
  meet(&pool);
  EXPECT_EQUAL(sxl_pool_plan_run(&pool, small, THREADS), THREADS);
  EXPECT_EQUAL(sxl_pool_plan_run(&pool, small, 2), 2);
  EXPECT_EQUAL(sxl_pool_plan_run(&pool, 100, THREADS), 1);
  sxl_pool_keep_threads(&pool, false);
}
