#include "backends/cpu/deposits.h"

#include <stdlib.h>
#include <string.h>

/* No two copies share a pair of cache lines. */
enum { WORDS_PER_LINE = 16, WORDS_PER_TASK = 256, INSTRUCTIONS_PER_WORD = 20 };

static int64_t stride_of(const struct sxl_deposits *deposits) {
  return (deposits->words + WORDS_PER_LINE - 1) / WORDS_PER_LINE * WORDS_PER_LINE;
}

static int64_t *copy_of(const struct sxl_deposits *deposits, int64_t worker) {
  return deposits->copies + (worker - 1) * stride_of(deposits);
}

bool sxl_deposits_prepare(struct sxl_deposits *deposits, int64_t *total, int64_t words,
                          int64_t workers) {
  deposits->total = total;
  deposits->words = words;
  deposits->workers = workers;
  const int64_t wanted = (workers - 1) * stride_of(deposits);
  if (wanted > deposits->capacity) {
    free(deposits->copies);
    deposits->copies =
        aligned_alloc(WORDS_PER_LINE * sizeof(int64_t), (size_t)wanted * sizeof(int64_t));
    deposits->capacity = deposits->copies != NULL ? wanted : 0;
  }
  return wanted <= deposits->capacity;
}

int64_t *sxl_deposits_begin(const struct sxl_deposits *deposits, int64_t worker) {
  return worker == 0
             ? deposits->total
             : memset(copy_of(deposits, worker), 0, (size_t)deposits->words * sizeof(int64_t));
}

static void add_task(const void *context, int64_t index) {
  const struct sxl_deposits *deposits = context;
  const int64_t first = index * WORDS_PER_TASK;
  const int64_t left = deposits->words - first;
  const int64_t count = left < WORDS_PER_TASK ? left : WORDS_PER_TASK;
  /* Sums may wrap round, as atomic ones do. */
  uint64_t *total = (uint64_t *)deposits->total + first;
  for (int64_t worker = 1; worker < deposits->workers; ++worker) {
    const int64_t *copy = copy_of(deposits, worker) + first;
    for (int64_t word = 0; word < count; ++word) {
      total[word] += (uint64_t)copy[word];
    }
  }
}

void sxl_deposits_add_up(const struct sxl_deposits *deposits, struct sxl_pool *pool, int64_t most) {
  const double instructions = INSTRUCTIONS_PER_WORD * (double)(deposits->words * deposits->workers);
  sxl_pool_run(pool, add_task, deposits, (deposits->words + WORDS_PER_TASK - 1) / WORDS_PER_TASK,
               sxl_pool_plan_run(pool, instructions, most));
}

void sxl_deposits_free(struct sxl_deposits *deposits) {
  free(deposits->copies);
  *deposits = (struct sxl_deposits){0};
}
