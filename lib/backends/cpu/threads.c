#include "config.h"

#include "backends/cpu/threads.h"

#include "backends/cpu/pool.h"

#include <sched.h>
#include <unistd.h>

void sxl_run_in_parallel(void (*task)(const void *context, int64_t index), const void *context,
                         int64_t tasks, int64_t threads) {
  sxl_pool_run(&(struct sxl_pool){0}, task, context, tasks, threads);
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
