/* Gives each worker of a pass a copy of the deposit that all add to. Atomic additions to a shared
 * one would make two threads slower than one. The sums are integers, so the result is the same. */
#ifndef SXL_BACKENDS_CPU_DEPOSITS_H
#define SXL_BACKENDS_CPU_DEPOSITS_H

#include "backends/cpu/pool.h"

/* A zeroed one is empty. Worker 0 adds to `total` itself. */
struct sxl_deposits {
  int64_t *total, *copies;
  int64_t words, workers;
  int64_t capacity; /* The words of `copies`. */
};

/* Returns false if there is no memory for the copies, which is no error. */
bool sxl_deposits_prepare(struct sxl_deposits *deposits, int64_t *total, int64_t words,
                          int64_t workers);

/* A worker calls this once, and adds to what it returns. */
int64_t *sxl_deposits_begin(const struct sxl_deposits *deposits, int64_t worker);

/* Adds all copies to the total, on up to `most` threads. */
void sxl_deposits_add_up(const struct sxl_deposits *deposits, struct sxl_pool *pool, int64_t most);

void sxl_deposits_free(struct sxl_deposits *deposits);

#endif
