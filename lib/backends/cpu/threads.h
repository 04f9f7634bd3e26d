#ifndef SXL_BACKENDS_CPU_THREADS_H
#define SXL_BACKENDS_CPU_THREADS_H

#include <stdint.h>

/* As sxl_pool_run(), with threads that live only for the call. */
void sxl_run_in_parallel(void (*task)(const void *context, int64_t index), const void *context,
                         int64_t tasks, int64_t threads);

/* The CPUs that this thread may run on. */
int64_t sxl_count_cpus(void);

#endif
