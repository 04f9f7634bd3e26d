/* PoCL's compiler takes over SIGINT, SIGSEGV and more, and answers them by deleting the files of
 * any build under way. Runtimes such as Julia's raise SIGSEGV in their ordinary work. */
#include "backends/opencl/signals.h"

#include <pthread.h>
#include <signal.h>
#include <sixlane.h>
#include <stdatomic.h>
#include <stdbool.h>

/* The standard signals; drivers leave the real-time ones alone. */
enum { SIGNALS = 32 };

static int32_t keep_handlers(int32_t (*work)(void *), void *context) {
  struct sigaction before[SIGNALS] = {0};
  for (int number = 1; number < SIGNALS; ++number) {
    (void)sigaction(number, NULL, &before[number]);
  }
  const int32_t status = work(context);
  for (int number = 1; number < SIGNALS; ++number) {
    struct sigaction after;
    /* Without PoCL's handler of SIGFPE, a kernel that divides by 0 would end the process. */
    if (number != SIGFPE && sigaction(number, NULL, &after) == 0 &&
        after.sa_handler != before[number].sa_handler) {
      (void)sigaction(number, &before[number], NULL);
    }
  }
  return status;
}

int32_t sxl_start_drivers(int32_t (*work)(void *), void *context) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  static atomic_bool started;
  if (started) {
    return work(context);
  }
  pthread_mutex_lock(&mutex);
  const int32_t status = keep_handlers(work, context);
  started = started || status == SXL_OK;
  pthread_mutex_unlock(&mutex);
  return status;
}
