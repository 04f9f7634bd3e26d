/* Live particles, sorted into cohorts that stand at the same position of the same variant. Sorting
 * and packing permute only an index list, never the arrays that users see. */
#ifndef SXL_TRACKING_JOB_COHORTS_H
#define SXL_TRACKING_JOB_COHORTS_H

#include "particles/particles.h"

struct sxl_cohort {
  struct sxl_position at;
  struct sxl_position goal;   /* Where the track call ends. */
  struct sxl_position target; /* Where the round ends, after which the call can be cancelled. */
  struct sxl_position stop;   /* Where the launch ends. */
  int32_t variant;
  int32_t first, count; /* Entries of the index list. */
  bool active;          /* The cohort has not yet been stored at its goal. */
  bool moving;          /* The cohort is in the launch. */
};

/* A zeroed list is empty. The cohorts lie in the order of their entries, with no gaps. */
struct sxl_cohorts {
  struct sxl_mirror order;              /* The index list, which a device may have packed. */
  struct sxl_mirror packed, sums, ends; /* Scratch memory for that. */
  struct sxl_cohort *items;
  int64_t count, capacity;
  int64_t listed; /* Entries of the index list, which may include particles lost since. */
};

static const struct sxl_position sxl_never = {INT64_MAX, 0};

static inline bool sxl_is_before(struct sxl_position a, struct sxl_position b) {
  return a.turn < b.turn || (a.turn == b.turn && a.element < b.element);
}

static inline bool sxl_is_same(struct sxl_position a, struct sxl_position b) {
  return a.turn == b.turn && a.element == b.element;
}

static inline struct sxl_position sxl_earlier(struct sxl_position a, struct sxl_position b) {
  return sxl_is_before(a, b) ? a : b;
}

/* Forms cohorts from `count` keys, whose `replay_from` is the element. It overwrites the keys'
 * turns. `variants` holds each particle's variant, or is NULL if all are 0. */
int32_t sxl_cohorts_form(struct sxl_cohorts *cohorts, struct sxl_loss *keys, int64_t count,
                         const int64_t *variants);

/* Forms cohorts from a set's particles of one state; SXL_STATE_ALIVE takes all live particles. */
int32_t sxl_cohorts_gather(struct sxl_cohorts *cohorts, sxl_particles *particles, int64_t state,
                           const int64_t *variants);

/* The order of cohorts in a list, for qsort(). */
int sxl_compare_cohorts(const void *left, const void *right);

/* The position of the rearmost active cohort, or sxl_never. */
struct sxl_position sxl_cohorts_rear(const struct sxl_cohorts *cohorts);

/* Checks that a cohort stands in a line of `count` elements. */
int32_t sxl_check_cohort(const struct sxl_cohort *cohort, int64_t count);

/* Makes the start of a turn a cohort's goal, and checks its place. */
int32_t sxl_aim_cohort(struct sxl_cohort *cohort, int64_t turn, int64_t count);

/* Joins neighbours that have the same variant, position and goal. */
void sxl_cohorts_merge(struct sxl_cohorts *cohorts);

void sxl_cohorts_free(struct sxl_cohorts *cohorts);

#endif
