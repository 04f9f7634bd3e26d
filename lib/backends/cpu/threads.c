#include "config.h"

#include "backends/cpu/threads.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

struct queue {
  void (*task)(const void *context, int64_t index);
  const void *context;
  int64_t tasks;
  atomic_int_fast64_t next;
};

struct thread_group {
  struct queue *queue;
  int64_t threads;
};

/* Each thread delegates half of its group, so that all threads are running after log2(threads)
 * steps. They inherit the caller's floating-point modes. */
static void *work(void *argument) {
  const struct thread_group *group = argument;
  struct queue *queue = group->queue;
  struct thread_group halves[16];
  pthread_t helpers[16];
  int started = 0;
  if (group->threads > 1) {
    /* Signals belong to the caller's threads. */
    sigset_t all;
    sigset_t callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    for (int64_t left = group->threads; left > 1 && started < 16; left -= left / 2) {
      halves[started] = (struct thread_group){queue, left / 2};
      started += pthread_create(&helpers[started], NULL, work, &halves[started]) == 0;
    }
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
  }
  for (int64_t index = atomic_fetch_add(&queue->next, 1); index < queue->tasks;
       index = atomic_fetch_add(&queue->next, 1)) {
    queue->task(queue->context, index);
  }
  while (started > 0) {
    pthread_join(helpers[--started], NULL);
  }
  return NULL;
}

void sxl_run_in_parallel(void (*task)(const void *context, int64_t index), const void *context,
                         int64_t tasks, int64_t threads) {
  struct queue queue = {task, context, tasks, 0};
  struct thread_group group = {&queue, threads < tasks ? threads : tasks};
  work(&group);
}

int64_t sxl_count_cpus(void) {
#ifdef CPU_COUNT
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    return CPU_COUNT(&allowed);
  }
#endif
  const long online = sysconf(_SC_NPROCESSORS_ONLN);
  return online > 0 ? online : 1;
}
