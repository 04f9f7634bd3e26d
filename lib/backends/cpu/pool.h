/* A pool of threads that last from one parallel run to the next. */
#ifndef SXL_BACKENDS_CPU_POOL_H
#define SXL_BACKENDS_CPU_POOL_H

#include <stdbool.h>
#include <stdint.h>

typedef void (*sxl_task)(const void *context, int64_t index);

/* A zeroed pool has no threads, and keeps none after a run. One thread at a time may use it. */
struct sxl_pool {
  struct sxl_helpers *helpers; /* Or NULL. */
  bool keeps_threads;
  double forgone; /* The instructions by which more threads would have shortened the runs so far. */
};

/* Makes the threads last between runs, or ends them. They have the floating-point modes of the run
 * that started them. Call it again after the user's code has run, which may have moved the caller
 * to other CPUs. A child of fork() may go on using the pool. */
void sxl_pool_keep_threads(struct sxl_pool *pool, bool keeps);

/* How many threads, up to `most`, the next run should have for this much work. */
int64_t sxl_pool_plan_run(struct sxl_pool *pool, double instructions, int64_t most);

/* How many threads, up to `most`, are worth starting for this much work alone. */
int64_t sxl_threads_worth_starting(double instructions, int64_t most);

/* Runs task(context, 0) to task(context, tasks - 1), fewer than 2^32, on up to `threads` threads,
 * the caller among them. If the others cannot be started, the caller does the work. */
void sxl_pool_run(struct sxl_pool *pool, sxl_task task, const void *context, int64_t tasks,
                  int64_t threads);

#endif
