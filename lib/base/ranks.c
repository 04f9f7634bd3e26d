#include "base/ranks.h"

#include "base/memory.h"
#include "base/mirror.h"
#include "base/options.h"

#include <stdio.h>
#include <string.h>

enum { MOST_RANKS = 1 << 20, MESSAGE_WORDS = 256 };

/* MPI counts in an int. */
enum { MOST_WORDS_PER_SUM = 1 << 24 };

enum step { STEP_AGREE, STEP_SUM, STEP_MAXIMIZE, STEP_CLOSE };

static const char call_made[] = "the call that they make";

/* ---- Setting up ----------------------------------------------------------------------------- */

void sxl_ranks_free(struct sxl_ranks *ranks) {
  free(ranks->statuses);
}

static int32_t occupy(struct sxl_ranks *ranks) {
  SXL_CHECK(!atomic_exchange(&ranks->open, true), SXL_ERROR_BUSY,
            "the controller is in a call that spans its ranks, and serves one at a time");
  return SXL_OK;
}

int32_t sxl_ranks_set(struct sxl_ranks *ranks, int32_t rank, int32_t size, sxl_sum_callback sum,
                      void *user) {
  SXL_TRY(sxl_check_range("the number of ranks", size, 1, MOST_RANKS, true));
  SXL_TRY(sxl_check_range("the rank", rank, 0, size - 1, true));
  SXL_CHECK(sum != NULL || size == 1, SXL_ERROR_ARGUMENT,
            "%d ranks need a function that sums over them", size);
  SXL_TRY(occupy(ranks));
  int64_t *words = sxl_allocate((int64_t)size * (1 + SXL_MOST_MAXIMA), sizeof *words);
  if (words != NULL) {
    sxl_ranks_free(ranks);
    ranks->rank = rank;
    ranks->size = size;
    ranks->sum = sum;
    ranks->user = user;
    ranks->statuses = words;
    ranks->table = words + size;
  }
  atomic_store(&ranks->open, false);
  return words != NULL ? SXL_OK : SXL_ERROR_MEMORY;
}

int32_t sxl_ranks_open(struct sxl_ranks *own, struct sxl_ranks **ranks) {
  *ranks = NULL;
  if (own->size > 1) {
    SXL_TRY(occupy(own));
    own->ended = false;
    *ranks = own;
  }
  return SXL_OK;
}

/* ---- Status exchanges ----------------------------------------------------------------------- */

static int32_t add_up(struct sxl_ranks *ranks, int64_t *values, int64_t count) {
  for (int64_t first = 0; first < count; first += MOST_WORDS_PER_SUM) {
    const int64_t part = count - first < MOST_WORDS_PER_SUM ? count - first : MOST_WORDS_PER_SUM;
    /* The user's function may switch to a coroutine that acts as another rank. */
    struct sxl_traffic *traffic = sxl_count_copies_in(NULL);
    const int32_t answer = ranks->sum(ranks->user, part, values + first);
    sxl_count_copies_in(traffic);
    ranks->ended |= answer != 0;
    SXL_CHECK(answer == 0, SXL_ERROR_DEVICE,
              "the function that sums over ranks failed on rank %d, with the result %d",
              ranks->rank, answer);
  }
  return SXL_OK;
}

/* Gathers one word from each rank into `statuses`. */
static int32_t gather_statuses(struct sxl_ranks *ranks, int64_t word) {
  memset(ranks->statuses, 0, (size_t)ranks->size * sizeof *ranks->statuses);
  ranks->statuses[ranks->rank] = word;
  return add_up(ranks, ranks->statuses, ranks->size);
}

/* The first rank that has failed, or else the first that was cancelled, or else -1. */
static int32_t find_failed_rank(const struct sxl_ranks *ranks) {
  int32_t failed_rank = -1;
  for (int32_t rank = ranks->size - 1; rank >= 0; --rank) {
    const bool is_outweighed = ranks->statuses[rank] == -SXL_CANCELLED && failed_rank >= 0 &&
                               ranks->statuses[failed_rank] != -SXL_CANCELLED;
    failed_rank = ranks->statuses[rank] < 0 && !is_outweighed ? rank : failed_rank;
  }
  return failed_rank;
}

static int32_t adopt_failure(struct sxl_ranks *ranks, int32_t failed_rank) {
  const int32_t status = (int32_t)-ranks->statuses[failed_rank];
  int64_t message[MESSAGE_WORDS] = {0};
  if (ranks->rank == failed_rank) {
    (void)snprintf((char *)message, sizeof message, "%s", sxl_error_message());
  }
  ranks->ended = true;
  SXL_TRY(add_up(ranks, message, MESSAGE_WORDS));
  if (ranks->statuses[ranks->rank] != -status) {
    sxl_error_set("rank %d: %s", failed_rank, (const char *)message);
  }
  return status;
}

/* A rank's `answer` is -status if it has failed, and otherwise a digest of its next step. */
static int32_t exchange_statuses(struct sxl_ranks *ranks, int64_t answer, const char *what) {
  SXL_TRY(gather_statuses(ranks, answer));
  const int32_t failed_rank = find_failed_rank(ranks);
  if (failed_rank >= 0) {
    return adopt_failure(ranks, failed_rank);
  }
  for (int32_t rank = 1; rank < ranks->size; ++rank) {
    ranks->ended |= ranks->statuses[rank] != ranks->statuses[0];
    SXL_CHECK(!ranks->ended, SXL_ERROR_ARGUMENT, "ranks 0 and %d differ in %s", rank, what);
  }
  SXL_CHECK(ranks->statuses[0] == answer, SXL_ERROR_ARGUMENT,
            "the function that sums over ranks does not give the sum");
  return SXL_OK;
}

uint64_t sxl_digest_integer(uint64_t digest, int64_t value) {
  const uint64_t mixed = (digest + (uint64_t)value + 1) * UINT64_C(0x9e3779b97f4a7c15);
  return mixed ^ mixed >> 29;
}

uint64_t sxl_digest_real(uint64_t digest, double value) {
  int64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return sxl_digest_integer(digest, bits);
}

static int32_t begin_step(struct sxl_ranks *ranks, enum step step, uint64_t detail,
                          const char *what) {
  return exchange_statuses(ranks, (int64_t)(sxl_digest_integer(detail * 4, step) >> 1), what);
}

int32_t sxl_ranks_share_failure(struct sxl_ranks *ranks, int32_t status) {
  return ranks != NULL && !ranks->ended && status != SXL_OK
             ? exchange_statuses(ranks, -status, call_made)
             : status;
}

int32_t sxl_ranks_close(struct sxl_ranks *ranks, int32_t status) {
  if (ranks != NULL) {
    status = status == SXL_OK ? begin_step(ranks, STEP_CLOSE, 0, call_made)
                              : sxl_ranks_share_failure(ranks, status);
    atomic_store(&ranks->open, false);
  }
  return status;
}

/* ---- Steps ---------------------------------------------------------------------------------- */

int32_t sxl_ranks_agree(struct sxl_ranks *ranks, uint64_t digest, const char *what) {
  return ranks != NULL ? begin_step(ranks, STEP_AGREE, digest, what) : SXL_OK;
}

int32_t sxl_ranks_sum(struct sxl_ranks *ranks, int64_t *values, int64_t count) {
  if (ranks == NULL || count == 0) {
    return SXL_OK;
  }
  SXL_TRY(begin_step(ranks, STEP_SUM, (uint64_t)count, "the size of what they sum"));
  return add_up(ranks, values, count);
}

/* Leaves each rank's values in its row of the table. */
static int32_t tabulate(struct sxl_ranks *ranks, const int64_t *values, int count) {
  const int64_t words = (int64_t)ranks->size * count;
  SXL_TRY(begin_step(ranks, STEP_MAXIMIZE, (uint64_t)count, call_made));
  memset(ranks->table, 0, (size_t)words * sizeof *values);
  memcpy(ranks->table + (int64_t)ranks->rank * count, values, (size_t)count * sizeof *values);
  return add_up(ranks, ranks->table, words);
}

int32_t sxl_ranks_maximize(struct sxl_ranks *ranks, int64_t *values, int count) {
  if (ranks == NULL || count == 0) {
    return SXL_OK;
  }
  SXL_TRY(tabulate(ranks, values, count));
  for (int64_t word = 0; word < (int64_t)ranks->size * count; ++word) {
    int64_t *most = &values[word % count];
    *most = ranks->table[word] > *most ? ranks->table[word] : *most;
  }
  return SXL_OK;
}

static void complement(int64_t *values, int count) {
  for (int i = 0; i < count; ++i) {
    values[i] = ~values[i];
  }
}

int32_t sxl_ranks_minimize(struct sxl_ranks *ranks, int64_t *values, int count) {
  complement(values, count);
  const int32_t status = sxl_ranks_maximize(ranks, values, count);
  complement(values, count);
  return status;
}

int32_t sxl_ranks_gather(struct sxl_ranks *ranks, const void *words, int64_t count, int64_t **all,
                         int64_t *total) {
  SXL_TRY(tabulate(ranks, &count, 1));
  int64_t first = 0;
  *total = 0;
  for (int32_t rank = 0; rank < ranks->size; ++rank) {
    first = rank == ranks->rank ? *total : first;
    *total += ranks->table[rank];
  }
  SXL_NEW(*all, *total);
  if (count > 0) {
    memcpy(*all + first, words, (size_t)count * sizeof **all);
  }
  return sxl_ranks_sum(ranks, *all, *total);
}
