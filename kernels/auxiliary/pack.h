/* Copies the live particles of an index list to another list, in their order.
 *
 * The entries are divided into chunks, and the chunks into blocks. Prefix sums on those two levels
 * give each entry its rank, the number of live particles before it, and no loop is long. */
#ifndef SXL_KERNELS_AUXILIARY_PACK_H
#define SXL_KERNELS_AUXILIARY_PACK_H

#include "kernels/auxiliary/pass.h"

enum sxl_pack_stage {
  PACK_COUNT,      /* For each chunk: counts its live particles. */
  PACK_SUM_BLOCKS, /* For each block: makes those counts prefix sums, and stores their total. */
  PACK_MOVE        /* For each chunk: copies them. Then for each cohort: finds its new end. */
};

enum { PACK_CHUNKS_PER_BLOCK = 128 };

struct sxl_pack_pass {
  int64_t stage, items;
  int64_t entries, entries_per_chunk;
  int64_t chunks; /* The last one holds the list's end, and so may be empty. */
};

/* The arrays that follow the fields. PACK_SUMS has a number for each chunk, and then for each
 * block. PACK_ENDS has the end of each cohort's entries. */
enum { PACK_FROM = SXL_FIELDS, PACK_TO, PACK_SUMS, PACK_ENDS };

INLINE GLOBAL int32_t *pack_array(const struct worker *worker, int array) {
  return (GLOBAL int32_t *)worker->arrays[array];
}

/* Counts the live particles of a chunk before the entry `end`. Unless `to` is SXL_NONE, it also
 * copies them to the entries from there. */
INLINE int32_t sweep_entries(const struct sxl_pack_pass *pass, const struct worker *worker,
                             int64_t chunk, int64_t end, int32_t to) {
  const int64_t first = chunk * pass->entries_per_chunk;
  int32_t live = 0;
  for (int64_t entry = first; entry < end && entry < first + pass->entries_per_chunk; ++entry) {
    const int32_t index = pack_array(worker, PACK_FROM)[entry];
    const int is_live = integer_field(worker, FIELD_STATE)[index] > 0;
    if (is_live && to != SXL_NONE) {
      pack_array(worker, PACK_TO)[to + live] = index;
    }
    live += is_live;
  }
  return live;
}

INLINE void sum_block(const struct sxl_pack_pass *pass, const struct worker *worker,
                      int64_t block) {
  GLOBAL int32_t *sums = pack_array(worker, PACK_SUMS);
  const int64_t end = (block + 1) * PACK_CHUNKS_PER_BLOCK;
  int32_t total = 0;
  for (int64_t chunk = end - PACK_CHUNKS_PER_BLOCK; chunk < end && chunk < pass->chunks; ++chunk) {
    const int32_t own = sums[chunk];
    sums[chunk] = total;
    total += own;
  }
  sums[pass->chunks + block] = total;
}

INLINE int32_t rank_of_chunk(const struct sxl_pack_pass *pass, const struct worker *worker,
                             int64_t chunk) {
  GLOBAL const int32_t *sums = pack_array(worker, PACK_SUMS);
  int32_t rank = sums[chunk];
  for (int64_t block = 0; block < chunk / PACK_CHUNKS_PER_BLOCK; ++block) {
    rank += sums[pass->chunks + block];
  }
  return rank;
}

INLINE void pass_pack(const struct sxl_pack_pass *pass, const struct worker *worker) {
  const struct share share = share_of(worker, pass->items);
  EACH_ITEM (item, share) {
    if (pass->stage == PACK_COUNT) {
      pack_array(worker, PACK_SUMS)[item] =
          sweep_entries(pass, worker, item, pass->entries, SXL_NONE);
    } else if (pass->stage == PACK_SUM_BLOCKS) {
      sum_block(pass, worker, item);
    } else if (item < pass->chunks) {
      (void)sweep_entries(pass, worker, item, pass->entries, rank_of_chunk(pass, worker, item));
    } else {
      GLOBAL int32_t *end = pack_array(worker, PACK_ENDS) + (item - pass->chunks);
      const int64_t chunk = *end / pass->entries_per_chunk;
      *end =
          rank_of_chunk(pass, worker, chunk) + sweep_entries(pass, worker, chunk, *end, SXL_NONE);
    }
  }
}

#endif
