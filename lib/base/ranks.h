/* Work that spans processes, through the user's function that sums integers over them.
 *
 * Between opening and closing, all ranks take the same steps in the same order. Each step begins
 * with a status exchange of a fixed size, and nothing can fail between that and the step's own sum.
 * So a rank may fail anywhere else: as it closes, it takes part in the other ranks' next status
 * exchange, and their step then fails with its status and message.
 *
 * NULL means a process that works alone, whose steps leave their values as they are. */
#ifndef SXL_BASE_RANKS_H
#define SXL_BASE_RANKS_H

#include "base/error.h"

#include <stdatomic.h>
#include <stdbool.h>

/* A zeroed struct describes a single process. */
struct sxl_ranks {
  int32_t rank, size;
  sxl_sum_callback sum;
  void *user;
  atomic_bool open;
  bool ended;                /* No further step may be taken in this call. */
  int64_t *statuses, *table; /* A word from each rank, and a row of maxima from each. */
};

enum { SXL_MOST_MAXIMA = 20 };

void sxl_ranks_free(struct sxl_ranks *ranks);

/* Does the work of sxl_controller_set_ranks(). */
int32_t sxl_ranks_set(struct sxl_ranks *ranks, int32_t rank, int32_t size, sxl_sum_callback sum,
                      void *user);

/* Begins a call that spans a controller's `own` ranks. `ranks` receives NULL if there is one rank.
 */
int32_t sxl_ranks_open(struct sxl_ranks *own, struct sxl_ranks **ranks);

/* Ends the call. Returns `status`, or the failure of another rank. */
int32_t sxl_ranks_close(struct sxl_ranks *ranks, int32_t status);

/* Tells the other ranks of a failure without waiting for the call to end, and passes `status`
 * on. */
int32_t sxl_ranks_share_failure(struct sxl_ranks *ranks, int32_t status);

/* Adds one value to a digest of what the ranks must have in common. A digest starts as 0. */
uint64_t sxl_digest_integer(uint64_t digest, int64_t value);
uint64_t sxl_digest_real(uint64_t digest, double value);

/* Fails on all ranks, saying that they differ in `what`, unless they give the same digest. */
int32_t sxl_ranks_agree(struct sxl_ranks *ranks, uint64_t digest, const char *what);

int32_t sxl_ranks_sum(struct sxl_ranks *ranks, int64_t *values, int64_t count);

/* These leave the greatest, or the least, of each of up to SXL_MOST_MAXIMA values. */
int32_t sxl_ranks_maximize(struct sxl_ranks *ranks, int64_t *values, int count);
int32_t sxl_ranks_minimize(struct sxl_ranks *ranks, int64_t *values, int count);

/* Joins each rank's `count` words, in the order of the ranks, into an array of `total` that the
 * caller frees, even after a failure. `ranks` is not NULL. */
int32_t sxl_ranks_gather(struct sxl_ranks *ranks, const void *words, int64_t count, int64_t **all,
                         int64_t *total);

#endif
