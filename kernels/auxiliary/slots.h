/* Empties and refills a set's slots. Outside a set, a track is SXL_FIELDS words in a row.
 *
 * The slots are divided into chunks. One stage counts each chunk's finished tracks and vacancies.
 * The prefix sums of those counts then give each chunk its offsets in the two lists. They are
 * formed within each block of chunks, and then over the blocks. */
#ifndef SXL_KERNELS_AUXILIARY_SLOTS_H
#define SXL_KERNELS_AUXILIARY_SLOTS_H

#include "kernels/auxiliary/pass.h"

enum sxl_slots_stage {
  STAGE_COUNT,      /* For each chunk. */
  STAGE_SUM_CHUNKS, /* For each block. */
  STAGE_SUM_BLOCKS, /* Once. */
  STAGE_COLLECT,    /* For each chunk: moves the finished out, and lists the vacancies. */
  STAGE_ADMIT,      /* For each track that moves from the top of the queue to a vacancy. */
  STAGE_BIN         /* For each finished track. */
};

enum { SXL_HISTOGRAM_AXES = 3 };

struct sxl_axis {
  double low, high;
  int64_t field, bins;
};

struct sxl_binning {
  int64_t axis_count;
  struct sxl_axis axes[SXL_HISTOGRAM_AXES];
};

struct sxl_slots_pass {
  int64_t stage, items;
  int64_t capacity, chunks, queued;
  int64_t last_turn; /* A track that has reached this turn is finished. */
  struct sxl_binning binning;
};

struct sxl_chunk {
  int32_t finished, vacancies;
};

/* SLOTS_CHUNKS holds the total, then an entry for each block, and then one for each chunk. */
enum {
  MOST_BLOCKS_OF_CHUNKS = 256,
  CHUNKS_PER_BLOCK = 128,
  FIRST_CHUNK = 1 + MOST_BLOCKS_OF_CHUNKS
};

/* The arrays that follow the fields. */
enum { SLOTS_CHUNKS = SXL_FIELDS, SLOTS_VACANCIES, SLOTS_QUEUE, SLOTS_FINISHED, SLOTS_BINS };

/* SLOTS_BINS counts the tracks whose weight differs from the first track's, and then the tracks in
 * each bin. */
enum { FRESH_MIXED, FRESH_BINS };

INLINE GLOBAL union sxl_word *track_at(const struct worker *worker, int array, int64_t index) {
  return ((GLOBAL struct sxl_track *)worker->arrays[array])[index].fields;
}

INLINE void vacate(const struct worker *worker, int64_t slot, int64_t rank) {
  GLOBAL union sxl_word *track = track_at(worker, SLOTS_FINISHED, rank);
  UNROLLED for (int field = 0; field < SXL_FIELDS; ++field) {
    track[field].integer = integer_field(worker, field)[slot];
  }
  integer_field(worker, FIELD_STATE)[slot] = SXL_VACANT;
  integer_field(worker, FIELD_PARTICLE_ID)[slot] = SXL_NONE;
}

INLINE void sweep_chunk(const struct sxl_slots_pass *pass, const struct worker *worker,
                        int64_t index) {
  const int collect = pass->stage == STAGE_COLLECT;
  GLOBAL struct sxl_chunk *all = (GLOBAL struct sxl_chunk *)worker->arrays[SLOTS_CHUNKS];
  GLOBAL struct sxl_chunk *chunk = all + FIRST_CHUNK + index;
  GLOBAL const struct sxl_chunk *block = all + 1 + index / CHUNKS_PER_BLOCK;
  int32_t finished = collect ? block->finished + chunk->finished : 0;
  int32_t vacancies = collect ? block->vacancies + chunk->vacancies : 0;
  const struct share share = part_of(index, pass->items, pass->capacity);
  EACH_ITEM (slot, share) {
    const int64_t state = integer_field(worker, FIELD_STATE)[slot];
    if (state > 0 && integer_field(worker, FIELD_AT_TURN)[slot] < pass->last_turn) {
      continue;
    }
    if (collect && state != SXL_VACANT) {
      vacate(worker, slot, finished);
    }
    if (collect) {
      ((GLOBAL int32_t *)worker->arrays[SLOTS_VACANCIES])[vacancies] = (int32_t)slot;
    }
    finished += state != SXL_VACANT;
    ++vacancies;
  }
  chunk->finished = finished;
  chunk->vacancies = vacancies;
}

/* Replaces each entry by the sum of those before it, and returns the sum of all. */
INLINE struct sxl_chunk form_prefix_sums(GLOBAL struct sxl_chunk *entries, int64_t count) {
  struct sxl_chunk sum = {0, 0};
  for (int64_t i = 0; i < count; ++i) {
    const struct sxl_chunk own = entries[i];
    entries[i] = sum;
    sum.finished += own.finished;
    sum.vacancies += own.vacancies;
  }
  return sum;
}

INLINE void sum_chunks(const struct sxl_slots_pass *pass, const struct worker *worker,
                       int64_t block) {
  GLOBAL struct sxl_chunk *all = (GLOBAL struct sxl_chunk *)worker->arrays[SLOTS_CHUNKS];
  const int64_t first = block * CHUNKS_PER_BLOCK;
  const int64_t left = pass->chunks - first;
  if (pass->stage == STAGE_SUM_CHUNKS) {
    all[1 + block] = form_prefix_sums(all + FIRST_CHUNK + first,
                                      left < CHUNKS_PER_BLOCK ? left : (int64_t)CHUNKS_PER_BLOCK);
  } else {
    all[0] = form_prefix_sums(all + 1, (pass->chunks + CHUNKS_PER_BLOCK - 1) / CHUNKS_PER_BLOCK);
  }
}

INLINE void admit_track(const struct sxl_slots_pass *pass, const struct worker *worker,
                        int64_t rank) {
  const int32_t slot = ((GLOBAL const int32_t *)worker->arrays[SLOTS_VACANCIES])[rank];
  GLOBAL const union sxl_word *track = track_at(worker, SLOTS_QUEUE, pass->queued - 1 - rank);
  UNROLLED for (int field = 0; field < SXL_FIELDS; ++field) {
    integer_field(worker, field)[slot] = track[field].integer;
  }
}

/* Bin 0 is for the tracks outside the histogram. */
INLINE int64_t bin_of(const struct sxl_binning *binning, GLOBAL const union sxl_word *track) {
  int64_t bin = 0;
  for (int i = 0; i < binning->axis_count; ++i) {
    const struct sxl_axis axis = binning->axes[i];
    const double value =
        axis.field < SXL_REAL_FIELDS ? track[axis.field].number : (double)track[axis.field].integer;
    if (!(value >= axis.low && value < axis.high)) {
      return 0;
    }
    const int64_t step = (int64_t)((value - axis.low) * (double)axis.bins / (axis.high - axis.low));
    bin = bin * axis.bins + (step < axis.bins ? step : axis.bins - 1);
  }
  return 1 + bin;
}

INLINE void bin_track(const struct sxl_slots_pass *pass, const struct worker *worker,
                      int64_t rank) {
  GLOBAL int32_t *fresh = (GLOBAL int32_t *)worker->arrays[SLOTS_BINS];
  GLOBAL const union sxl_word *track = track_at(worker, SLOTS_FINISHED, rank);
  (void)fetch_and_increment(&fresh[FRESH_BINS + bin_of(&pass->binning, track)]);
  if (track[FIELD_WEIGHT].integer != track_at(worker, SLOTS_FINISHED, 0)[FIELD_WEIGHT].integer) {
    (void)fetch_and_increment(&fresh[FRESH_MIXED]);
  }
}

INLINE void pass_slots(const struct sxl_slots_pass *pass, const struct worker *worker) {
  const struct share share = share_of(worker, pass->items);
  EACH_ITEM (item, share) {
    if (pass->stage == STAGE_ADMIT) {
      admit_track(pass, worker, item);
    } else if (pass->stage == STAGE_BIN) {
      bin_track(pass, worker, item);
    } else if (pass->stage == STAGE_SUM_CHUNKS || pass->stage == STAGE_SUM_BLOCKS) {
      sum_chunks(pass, worker, item);
    } else {
      sweep_chunk(pass, worker, item);
    }
  }
}

#endif
