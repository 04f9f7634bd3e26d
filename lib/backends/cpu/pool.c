/* A run gives each thread the same part of its tasks as the last run did, so that a thread finds
 * its particles in its cache. A thread that has finished steals from the others. The caller waits
 * only for tasks that have begun, and so never for a thread that is asleep, has no core to start
 * on, or could not be created.
 *
 * OpenMP would not do: its threads outlive a call, its loops wait for every thread, and libgomp
 * hangs in a forked child and ends the process if it cannot create a thread. */
#include "config.h"

#include "backends/cpu/pool.h"

#include "base/locks.h"
#include "base/profile.h"

#include <math.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
  /* The least work for a thread that must be started, and for one that is running. */
  INSTRUCTIONS_PER_START = 1000000,
  INSTRUCTIONS_PER_SHARE = 40000,

  /* About the time that the caller loses by starting and ending all threads. */
  INSTRUCTIONS_PER_POOL = 4000000,

  /* Processors fetch cache lines in pairs. */
  LINE_BYTES = 128,
  LEAST_CAPACITY = 64
};

/* A thread that waits spins for about as long as it takes to sleep and wake. After a while a helper
 * also offers its core to others. The caller does not, since it would lose a whole time slice. */
static const double spin_seconds = 100e-6, seconds_before_yielding = 5e-6;

/* Member 0 is the caller. */
struct member {
  /* Its tasks that have not begun: the first in the low half, and their end in the high half. */
  _Alignas(LINE_BYTES) _Atomic uint64_t range;

  _Alignas(LINE_BYTES) atomic_bool is_asleep;
  pthread_mutex_t mutex;
  pthread_cond_t woken;
  struct sxl_helpers *helpers;
  int64_t last_to_start; /* It starts the members after itself, up to this one. */
  pthread_t thread;
  bool is_started;
};

struct sxl_helpers {
  /* The run under way. Only a thread that has claimed a task may read `task` and `context`. */
  _Alignas(LINE_BYTES) _Atomic int64_t run;
  _Atomic int64_t threads;
  atomic_bool is_last_run;
  sxl_task task;
  const void *context;

  _Alignas(LINE_BYTES) _Atomic int64_t unfinished;

  /* Only the caller uses these. */
  _Alignas(LINE_BYTES) int64_t count;
  int64_t capacity, forks;
#ifdef CPU_COUNT
  cpu_set_t cpus;
#endif

  struct member members[];
};

/* ---- Waiting -------------------------------------------------------------------------------- */

static void pause_briefly(void) {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

/* Returns whether the word has changed. The wait counts from the time `start`. */
static bool spin_while(const _Atomic int64_t *word, int64_t value, double start, bool yields) {
  for (double waited = 0.0; (waited = sxl_now() - start) < spin_seconds;) {
    if (*word != value) {
      return true;
    }
    if (yields && waited > seconds_before_yielding) {
      sched_yield();
    } else {
      pause_briefly();
    }
  }
  return *word != value;
}

/* Whoever changes the word calls wake() afterwards, so one of the two sees the other's store. */
static void sleep_while(struct member *member, const _Atomic int64_t *word, int64_t value) {
  pthread_mutex_lock(&member->mutex);
  member->is_asleep = true;
  while (member->is_asleep && *word == value) {
    pthread_cond_wait(&member->woken, &member->mutex);
  }
  member->is_asleep = false;
  pthread_mutex_unlock(&member->mutex);
}

static void wake(struct member *member) {
  if (member->is_asleep) {
    pthread_mutex_lock(&member->mutex);
    member->is_asleep = false;
    pthread_mutex_unlock(&member->mutex);
    pthread_cond_signal(&member->woken);
  }
}

/* ---- Working -------------------------------------------------------------------------------- */

/* The owner takes the first task of a range and a thief the last. Returns -1 if none is left. */
static int64_t claim(struct member *member, bool is_owner) {
  uint64_t range = member->range;
  while ((uint32_t)range < range >> 32) {
    const uint64_t rest = is_owner ? range + 1 : range - (UINT64_C(1) << 32);
    if (atomic_compare_exchange_weak(&member->range, &range, rest)) {
      return (int64_t)(is_owner ? (uint32_t)range : rest >> 32);
    }
  }
  return -1;
}

/* A helper that is late may claim tasks of the next run here, which does no harm. */
static void work(struct sxl_helpers *helpers, int64_t own, int64_t threads) {
  for (int64_t offset = 0; offset < threads; ++offset) {
    struct member *member = &helpers->members[(own + offset) % threads];
    int64_t done = 0;
    for (int64_t index = 0; (index = claim(member, offset == 0)) >= 0; ++done) {
      helpers->task(helpers->context, index);
    }
    if (done > 0 && atomic_fetch_sub(&helpers->unfinished, done) == done) {
      wake(helpers->members);
    }
  }
}

static void start_members(struct sxl_helpers *helpers, int64_t first, int64_t last);

static void *help(void *argument) {
  struct member *member = argument;
  struct sxl_helpers *helpers = member->helpers;
  const int64_t own = member - helpers->members;
  start_members(helpers, own + 1, member->last_to_start);
  for (double idle_since = sxl_now();;) {
    const int64_t run = helpers->run;
    const int64_t threads = helpers->threads;
    if (own < threads) {
      work(helpers, own, threads);
      idle_since = sxl_now();
    }
    if (helpers->is_last_run) {
      return NULL;
    }
    if (!spin_while(&helpers->run, run, idle_since, true)) {
      sleep_while(member, &helpers->run, run);
    }
  }
}

/* ---- Starting and ending -------------------------------------------------------------------- */

/* Each new thread starts half of the rest, so that all are running after log2(threads) steps. */
static void start_members(struct sxl_helpers *helpers, int64_t first, int64_t last) {
  while (first <= last) {
    const int64_t middle = first + (last - first + 1) / 2;
    struct member *member = &helpers->members[middle];
    member->last_to_start = last;
    member->is_started = pthread_create(&member->thread, NULL, help, member) == 0;
    last = middle - 1;
  }
}

/* Signals belong to the caller's threads, and a new thread inherits its creator's mask. */
static void start_without_signals(struct sxl_helpers *helpers, int64_t first, int64_t last) {
  sigset_t all;
  sigset_t callers;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &callers);
  start_members(helpers, first, last);
  pthread_sigmask(SIG_SETMASK, &callers, NULL);
}

static struct sxl_helpers *create_helpers(int64_t capacity) {
  struct sxl_helpers *helpers =
      aligned_alloc(LINE_BYTES, sizeof *helpers + (size_t)capacity * sizeof(struct member));
  if (helpers != NULL) {
    memset(helpers, 0, sizeof *helpers);
    helpers->capacity = capacity;
    helpers->forks = sxl_count_forks();
#ifdef CPU_COUNT
    (void)sched_getaffinity(0, sizeof helpers->cpus, &helpers->cpus);
#endif
  }
  return helpers;
}

static bool has_callers_cpus(const struct sxl_helpers *helpers) {
#ifdef CPU_COUNT
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) != 0 || CPU_EQUAL(&cpus, &helpers->cpus);
#else
  (void)helpers;
  return true;
#endif
}

/* A child of fork() has none of the threads, and may find their mutexes held. */
static void forget_parents_threads(struct sxl_pool *pool) {
  if (pool->helpers != NULL && pool->helpers->forks != sxl_count_forks()) {
    free(pool->helpers);
    pool->helpers = NULL;
  }
}

static void announce_run(struct sxl_helpers *helpers, int64_t threads) {
  ++helpers->run;
  for (int64_t i = 1; i < threads; ++i) {
    wake(&helpers->members[i]);
  }
}

static void end_threads(struct sxl_pool *pool) {
  struct sxl_helpers *helpers = pool->helpers;
  if (helpers == NULL) {
    return;
  }
  helpers->is_last_run = true;
  announce_run(helpers, helpers->count);
  /* A member comes after the one that starts it, which has thus been joined. */
  for (int64_t i = 1; i < helpers->count; ++i) {
    if (helpers->members[i].is_started) {
      pthread_join(helpers->members[i].thread, NULL);
    }
  }
  for (int64_t i = 0; i < helpers->count; ++i) {
    pthread_cond_destroy(&helpers->members[i].woken);
    pthread_mutex_destroy(&helpers->members[i].mutex);
  }
  free(helpers);
  pool->helpers = NULL;
}

void sxl_pool_keep_threads(struct sxl_pool *pool, bool keeps) {
  forget_parents_threads(pool);
  if (!keeps || (pool->helpers != NULL && !has_callers_cpus(pool->helpers))) {
    end_threads(pool);
  }
  pool->keeps_threads = keeps;
  pool->forgone = keeps ? pool->forgone : 0.0;
}

/* ---- Runs ----------------------------------------------------------------------------------- */

static int64_t threads_for(double instructions, double each, int64_t most) {
  return (int64_t)fmin(1.0 + instructions / each, (double)most);
}

int64_t sxl_threads_worth_starting(double instructions, int64_t most) {
  return threads_for(instructions, INSTRUCTIONS_PER_START, most);
}

/* Nothing says how many runs will follow. So threads are started once their lack has cost as much
 * as starting them does, which is at worst twice the cost of the best choice. */
int64_t sxl_pool_plan_run(struct sxl_pool *pool, double instructions, int64_t most) {
  const int64_t starting = sxl_threads_worth_starting(instructions, most);
  if (!pool->keeps_threads) {
    return starting;
  }
  const int64_t running = pool->helpers != NULL ? pool->helpers->count : 1;
  const int64_t wanted = threads_for(instructions, INSTRUCTIONS_PER_SHARE, most);
  if (wanted <= running) {
    /* With fewer threads, the particles would move to other caches. */
    return 4.0 * instructions >= (double)running * INSTRUCTIONS_PER_SHARE && running <= most
               ? running
               : wanted;
  }
  const int64_t at_hand = starting > running ? starting : running;
  pool->forgone += instructions / (double)at_hand - instructions / (double)wanted;
  if (pool->forgone < INSTRUCTIONS_PER_POOL) {
    return at_hand;
  }
  pool->forgone = 0.0;
  return wanted;
}

/* Returns the helpers, with room for this many threads, or NULL. */
static struct sxl_helpers *reserve(struct sxl_pool *pool, int64_t threads) {
  forget_parents_threads(pool);
  if (pool->helpers == NULL || pool->helpers->capacity < threads) {
    end_threads(pool);
    pool->helpers = create_helpers(LEAST_CAPACITY + 2 * threads);
  }
  return pool->helpers;
}

static void begin_run(struct sxl_helpers *helpers, int64_t tasks, int64_t threads) {
  const int64_t known = helpers->count;
  for (; helpers->count < threads; ++helpers->count) {
    helpers->members[helpers->count] = (struct member){
        .mutex = PTHREAD_MUTEX_INITIALIZER, .woken = PTHREAD_COND_INITIALIZER, .helpers = helpers};
  }
  atomic_store_explicit(&helpers->unfinished, tasks, memory_order_release);
  for (int64_t i = 0; i < threads; ++i) {
    const uint64_t first = (uint64_t)(tasks * i / threads);
    const uint64_t end = (uint64_t)(tasks * (i + 1) / threads);
    atomic_store_explicit(&helpers->members[i].range, end << 32 | first, memory_order_release);
  }
  atomic_store_explicit(&helpers->threads, threads, memory_order_release);
  announce_run(helpers, threads);
  if (known < threads) {
    start_without_signals(helpers, known > 1 ? known : 1, threads - 1);
  }
}

void sxl_pool_run(struct sxl_pool *pool, sxl_task task, const void *context, int64_t tasks,
                  int64_t threads) {
  threads = threads < tasks ? threads : tasks;
  struct sxl_helpers *helpers = threads > 1 ? reserve(pool, threads) : NULL;
  if (helpers == NULL) {
    for (int64_t index = 0; index < tasks; ++index) {
      task(context, index);
    }
    return;
  }
  helpers->task = task;
  helpers->context = context;
  atomic_store_explicit(&helpers->is_last_run, !pool->keeps_threads, memory_order_relaxed);
  begin_run(helpers, tasks, threads);
  work(helpers, 0, threads);
  for (int64_t left = 0; (left = helpers->unfinished) > 0;) {
    if (!spin_while(&helpers->unfinished, left, sxl_now(), false)) {
      sleep_while(helpers->members, &helpers->unfinished, left);
    }
  }
  if (!pool->keeps_threads) {
    end_threads(pool);
  }
}
