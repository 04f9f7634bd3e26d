#include "config.h"

#include "base/locks.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

/* A thread that forks holds this mutex. Threads that are about to take their first lock wait for
 * it, so that they cannot starve the fork. */
static pthread_mutex_t fork_mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_forking;
static atomic_int threads_inside;
static _Thread_local int depth;
static int64_t forks; /* Only a child writes it, while it has one thread. */

void sxl_delay_forks(void) {
  if (depth++ > 0) {
    return;
  }
  for (++threads_inside; is_forking; ++threads_inside) {
    --threads_inside;
    pthread_mutex_lock(&fork_mutex);
    pthread_mutex_unlock(&fork_mutex);
  }
}

void sxl_allow_forks(void) {
  if (--depth == 0) {
    --threads_inside;
  }
}

void sxl_lock(const pthread_mutex_t *mutex) {
  sxl_delay_forks();
  pthread_mutex_lock((pthread_mutex_t *)mutex);
}

void sxl_unlock(const pthread_mutex_t *mutex) {
  pthread_mutex_unlock((pthread_mutex_t *)mutex);
  sxl_allow_forks();
}

int64_t sxl_count_forks(void) {
  return forks;
}

static void before_fork(void) {
  pthread_mutex_lock(&fork_mutex);
  is_forking = true;
  while (threads_inside > (depth > 0)) {
    nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
  }
}

static void after_fork(void) {
  is_forking = false;
  pthread_mutex_unlock(&fork_mutex);
}

static void after_fork_in_child(void) {
  threads_inside = depth > 0; /* Another thread may have counted itself briefly. */
  ++forks;
  after_fork();
}

__attribute__((constructor)) static void watch_forks(void) {
  pthread_atfork(before_fork, after_fork, after_fork_in_child);
}
