#ifndef SXL_BACKENDS_CPU_THREADS_H
#define SXL_BACKENDS_CPU_THREADS_H

#include <stdint.h>

/* Runs task(context, 0) to task(context, tasks - 1) on up to `threads` threads, the caller among
 * them. The other threads live only for the call, so a child of fork() has no dead pool to wait
 * for. If they cannot be started, the caller does the work. */
void sxl_run_in_parallel(void (*task)(const void *context, int64_t index), const void *context,
                         int64_t tasks, int64_t threads);

/* The CPUs that this thread may run on. */
int64_t sxl_count_cpus(void);

#endif
