/* Sorts the particles of one state into cohorts, by counting them in a hash table of their
 * positions. The host sees only a summary of each cohort, and says where its entries of the index
 * list begin. The order within a cohort is arbitrary. */
#ifndef SXL_KERNELS_AUXILIARY_COHORTS_H
#define SXL_KERNELS_AUXILIARY_COHORTS_H

#include "kernels/auxiliary/pass.h"

enum sxl_sorting_stage {
  SORTING_CLEAR,     /* For each bucket. */
  SORTING_COUNT,     /* For each particle. */
  SORTING_SUMMARIZE, /* For each bucket. */
  SORTING_LIST       /* For each particle. */
};

struct sxl_cohorts_pass {
  int64_t stage, items;
  int64_t state; /* A positive one takes all live particles. */
  int64_t bits;  /* There are 2^bits buckets. */
  int64_t has_variants;
};

/* `member` is 0, or 1 + the index of a particle of the bucket's cohort. `number` counts the
 * cohort's particles, and from SORTING_SUMMARIZE on is the index of its summary. */
struct sxl_hash_bucket {
  int32_t member, number;
};

/* Summary 0 is no cohort's: its `count` is the number of those that follow, and its `next` that of
 * the particles that found no bucket. */
struct sxl_cohort_summary {
  struct sxl_position at;
  int64_t variant;
  int32_t count;
  int32_t next; /* The cohort's next free entry of the index list. */
};

/* The arrays that follow the fields. */
enum { COHORTS_BUCKETS = SXL_FIELDS, COHORTS_SUMMARIES, COHORTS_ORDER };

enum { MOST_PROBES = 64 };

INLINE struct sxl_cohort_summary summary_of(const struct sxl_cohorts_pass *pass,
                                            const struct worker *worker, int64_t index) {
  const struct sxl_cohort_summary summary = {
      {integer_field(worker, FIELD_AT_TURN)[index], integer_field(worker, FIELD_AT_ELEMENT)[index]},
      pass->has_variants ? integer_field(worker, FIELD_VARIANT)[index] : 0,
      0,
      0};
  return summary;
}

/* The bucket of a particle's cohort, which it takes if it is the first to come; or SXL_NONE. */
INLINE int64_t find_bucket(const struct sxl_cohorts_pass *pass, const struct worker *worker,
                           int64_t index) {
  GLOBAL struct sxl_hash_bucket *buckets =
      (GLOBAL struct sxl_hash_bucket *)worker->arrays[COHORTS_BUCKETS];
  const struct sxl_cohort_summary own = summary_of(pass, worker, index);
  const uint64_t golden = 0x9e3779b97f4a7c15UL;
  const uint64_t place = (uint64_t)own.variant << 32 | (uint64_t)own.at.element;
  const uint64_t hash = ((uint64_t)own.at.turn * golden + place) * golden >> (64 - pass->bits);
  for (int probe = 0; probe < MOST_PROBES; ++probe) {
    const int64_t bucket = ((int64_t)hash + probe) & (((int64_t)1 << pass->bits) - 1);
    const int32_t member = pass->stage == SORTING_COUNT
                               ? replace_zero(&buckets[bucket].member, (int32_t)index + 1)
                               : buckets[bucket].member;
    const struct sxl_cohort_summary other =
        member == 0 ? own : summary_of(pass, worker, member - 1);
    if (other.at.turn == own.at.turn && other.at.element == own.at.element &&
        other.variant == own.variant) {
      return bucket;
    }
  }
  return SXL_NONE;
}

INLINE void sort_particle(const struct sxl_cohorts_pass *pass, const struct worker *worker,
                          int64_t index) {
  GLOBAL struct sxl_hash_bucket *buckets =
      (GLOBAL struct sxl_hash_bucket *)worker->arrays[COHORTS_BUCKETS];
  GLOBAL struct sxl_cohort_summary *summaries =
      (GLOBAL struct sxl_cohort_summary *)worker->arrays[COHORTS_SUMMARIES];
  const int64_t state = integer_field(worker, FIELD_STATE)[index];
  if (pass->state > 0 ? state <= 0 : state != pass->state) {
    return;
  }
  const int64_t bucket = find_bucket(pass, worker, index);
  if (bucket == SXL_NONE) {
    (void)fetch_and_increment(&summaries->next);
  } else if (pass->stage == SORTING_COUNT) {
    (void)fetch_and_increment(&buckets[bucket].number);
  } else {
    const int32_t entry = fetch_and_increment(&summaries[buckets[bucket].number].next);
    ((GLOBAL int32_t *)worker->arrays[COHORTS_ORDER])[entry] = (int32_t)index;
  }
}

INLINE void visit_bucket(const struct sxl_cohorts_pass *pass, const struct worker *worker,
                         int64_t index) {
  GLOBAL struct sxl_hash_bucket *bucket =
      (GLOBAL struct sxl_hash_bucket *)worker->arrays[COHORTS_BUCKETS] + index;
  GLOBAL struct sxl_cohort_summary *summaries =
      (GLOBAL struct sxl_cohort_summary *)worker->arrays[COHORTS_SUMMARIES];
  if (pass->stage == SORTING_CLEAR) {
    bucket->member = bucket->number = 0;
    if (index == 0) {
      summaries->count = summaries->next = 0;
    }
  } else if (bucket->member != 0) {
    struct sxl_cohort_summary summary = summary_of(pass, worker, bucket->member - 1);
    summary.count = bucket->number;
    bucket->number = 1 + fetch_and_increment(&summaries->count);
    summaries[bucket->number] = summary;
  }
}

INLINE void pass_cohorts(const struct sxl_cohorts_pass *pass, const struct worker *worker) {
  const struct share share = share_of(worker, pass->items);
  EACH_ITEM (item, share) {
    if (pass->stage == SORTING_COUNT || pass->stage == SORTING_LIST) {
      sort_particle(pass, worker, item);
    } else {
      visit_bucket(pass, worker, item);
    }
  }
}

#endif
