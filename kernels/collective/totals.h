/* The sums and maxima that passes form at a barrier. All are integers, so they depend neither on
 * the order of the particles nor on how the particles are shared out. They stay on the device,
 * where later passes read them. */
#ifndef SXL_KERNELS_COLLECTIVE_TOTALS_H
#define SXL_KERNELS_COLLECTIVE_TOTALS_H

#include "kernels/collective/lane_totals.h"
#include "kernels/collective/packets.h"

/* A key is an integer that is ordered as its double is. This function takes the bits of a double to
 * its key, and back. */
INLINE int64_t reflect_negative(int64_t bits) {
  return bits < 0 ? bits ^ 0x7fffffffffffffffL : bits;
}

INLINE int64_t key_of(double number) {
  union sxl_word word;
  word.number = number;
  return reflect_negative(word.integer);
}

INLINE double number_of_key(int64_t key) {
  union sxl_word word;
  word.integer = reflect_negative(key);
  return word.number;
}

INLINE int64_t combine(int is_sum, int64_t a, int64_t b) {
  if (is_sum) {
    return a + b;
  }
  return a > b ? a : b;
}

/* Takes a maximum to its stored form, and back. That form is ordered as an unsigned integer, so
 * totals of both kinds start as zeros. */
INLINE int64_t flip_maximum(int64_t word) {
  return word ^ (-0x7fffffffffffffffL - 1);
}

/* The greatest number, from the stored maximum of its keys. */
INLINE double greatest_number(int64_t stored) {
  return number_of_key(flip_maximum(stored));
}

INLINE GLOBAL int64_t *totals_of(const struct sxl_entry_range *range, const struct worker *worker) {
  return (GLOBAL int64_t *)worker->arrays[BARRIER_TOTALS] + range->totals;
}

/* ---- Words that all workers share ----------------------------------------------------------- */

#if !defined(__OPENCL_VERSION__)
INLINE void add_to_word(const struct worker *worker, int64_t *word, int64_t amount) {
  if (worker->count == 1) {
    *word += amount;
  } else {
    __atomic_fetch_add(word, amount, __ATOMIC_RELAXED);
  }
}

INLINE void raise_word(const struct worker *worker, int64_t *word, int64_t stored) {
  (void)worker;
  int64_t seen = __atomic_load_n(word, __ATOMIC_RELAXED);
  while ((uint64_t)seen < (uint64_t)stored &&
         !__atomic_compare_exchange_n(word, &seen, stored, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
}

#elif defined(__CUDACC_RTC__) || \
    (defined(cl_khr_int64_base_atomics) && defined(cl_khr_int64_extended_atomics) && \
     !defined(SXL_NARROW_ATOMICS))
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

INLINE void add_to_word(const struct worker *worker, GLOBAL int64_t *word, int64_t amount) {
  atom_add(word, amount);
}

INLINE void raise_word(const struct worker *worker, GLOBAL int64_t *word, int64_t stored) {
  atom_max((GLOBAL ulong *)word, (ulong)stored);
}

#else
#define SXL_LOCKS_WORDS

INLINE GLOBAL uint *half_of(GLOBAL int64_t *word, int is_high) {
  return (GLOBAL uint *)word + (as_uint2(1L).x == 1 ? is_high : 1 - is_high);
}

/* The thread that overflows the low half adds the carry, so the sum is right once all threads have
 * finished. */
INLINE void add_to_word(const struct worker *worker, GLOBAL int64_t *word, int64_t amount) {
  const uint before = atomic_add(half_of(word, 0), (uint)amount);
  const uint high = (uint)(amount >> 32) + (before + (uint)amount < before);
  if (high != 0) {
    atomic_add(half_of(word, 1), high);
  }
}

/* Only one thread of a team may call this, since a GPU's threads cannot wait for each other. */
INLINE void raise_word(const struct worker *worker, GLOBAL int64_t *word, int64_t stored) {
  while (atomic_xchg(count_in(worker, COUNT_LOCK), 1) != 0) {
  }
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  if (upsample(atomic_or(half_of(word, 1), 0), atomic_or(half_of(word, 0), 0)) < (ulong)stored) {
    atomic_xchg(half_of(word, 0), (uint)stored);
    atomic_xchg(half_of(word, 1), (uint)(stored >> 32));
  }
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  atomic_xchg(count_in(worker, COUNT_LOCK), 0);
}
#endif

INLINE void add_to_deposit(const struct worker *worker, int64_t word, int64_t amount) {
#ifndef __OPENCL_VERSION__
  if (worker->own_deposit) {
    worker->own_deposit[word] += amount;
    return;
  }
#endif
  add_to_word(worker, (GLOBAL int64_t *)worker->arrays[BARRIER_DEPOSIT] + word, amount);
}

/* ---- Tallies -------------------------------------------------------------------------------- */

INLINE void add_to_tally(const struct sxl_entry_range *range, const struct worker *worker, int word,
                         int64_t value) {
  GLOBAL int64_t *total = totals_of(range, worker) + range->tally + word;
  if (word >= range->sums) {
    raise_word(worker, total, flip_maximum(value));
  } else if (value != 0) {
    add_to_word(worker, total, value);
  }
}

/* A team combines this many words at once, each in a row of its stage. A row has a word for each
 * thread, and one more so that rows start in different banks. */
enum { TALLY_ROWS = 8 };
#define TALLY_STAGE_WORDS(threads) (TALLY_ROWS * ((threads) + 1))

#if SXL_STAGED
INLINE int64_t combine_staged(STREAM const union sxl_word *first, int count, int stride,
                              int is_sum) {
  int64_t total = first->integer;
  UNROLLED for (int i = 1; i < count; ++i) {
    total = combine(is_sum, total, first[i * stride].integer);
  }
  return total;
}

/* Adds the words from `first`, which the team has staged in `rows` rows. */
INLINE void submit_rows(const struct sxl_entry_range *range, const struct worker *worker, int first,
                        int rows) {
  enum { PARTS = SXL_THREADS > TALLY_ROWS ? SXL_THREADS / TALLY_ROWS : 1, ROW = SXL_THREADS + 1 };
  for (int item = worker->thread; item < rows * PARTS; item += SXL_THREADS) {
    STREAM union sxl_word *part = worker->stage + item / PARTS * ROW + item % PARTS;
    part->integer =
        combine_staged(part, SXL_THREADS / PARTS, PARTS, first + item / PARTS < range->sums);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#ifdef SXL_LOCKS_WORDS
  const int adders = 1;
#else
  const int adders = SXL_THREADS;
#endif
  for (int row = worker->thread; adders > worker->thread && row < rows; row += adders) {
    add_to_tally(range, worker, first + row,
                 combine_staged(worker->stage + row * ROW, PARTS, 1, first + row < range->sums));
  }
}
#endif

/* Adds a worker's part to the tally: its sums, and then its maxima. Either all the workers of a
 * team call this, or none. `words` has room for `most`, which is a constant. */
INLINE void submit_tally(const struct sxl_entry_range *range, const struct worker *worker,
                         const int64_t *words, int most) {
  const int count = range->sums + range->maxima;
#if SXL_STAGED
  ROLLED for (int first = 0; first < count; first += TALLY_ROWS) {
    barrier(CLK_LOCAL_MEM_FENCE);
    /* With constant indices, the words stay in registers. */
    UNROLLED for (int word = 0; word < most; ++word) {
      if (word - word % TALLY_ROWS == first) {
        worker->stage[word % TALLY_ROWS * (SXL_THREADS + 1) + worker->thread].integer = words[word];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    submit_rows(range, worker, first, count - first < TALLY_ROWS ? count - first : TALLY_ROWS);
  }
#else
  for (int word = 0; word < count && word < most; ++word) {
    add_to_tally(range, worker, word, words[word]);
  }
#endif
}

struct sxl_clear_pass {
  int64_t words;
};

INLINE void pass_clear(const struct sxl_clear_pass *pass, const struct worker *worker) {
  const struct share share = share_of(worker, pass->words);
  EACH_ITEM (word, share) {
    ((GLOBAL int64_t *)worker->arrays[0])[word] = 0;
  }
}

#endif
