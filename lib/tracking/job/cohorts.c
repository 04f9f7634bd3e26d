#include "tracking/job/cohorts.h"

#include "base/memory.h"

void sxl_cohorts_free(struct sxl_cohorts *cohorts) {
  sxl_mirror_free(&cohorts->order);
  sxl_mirror_free(&cohorts->packed);
  sxl_mirror_free(&cohorts->sums);
  sxl_mirror_free(&cohorts->ends);
  free(cohorts->items);
  *cohorts = (struct sxl_cohorts){0};
}

/* A variant's cohorts lie side by side, so that they can merge. */
int sxl_compare_cohorts(const void *left, const void *right) {
  const struct sxl_cohort *a = left;
  const struct sxl_cohort *b = right;
  if (a->variant != b->variant) {
    return a->variant < b->variant ? -1 : 1;
  }
  return (int)sxl_is_before(b->at, a->at) - (int)sxl_is_before(a->at, b->at);
}

static bool share_position(const struct sxl_cohort *a, const struct sxl_cohort *b) {
  return a->variant == b->variant && sxl_is_same(a->at, b->at);
}

static uint64_t hash_of(const struct sxl_cohort *cohort) {
  const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
  const uint64_t place = (uint64_t)cohort->variant << 32 | (uint64_t)cohort->at.element;
  return ((uint64_t)cohort->at.turn * golden + place) * golden;
}

/* Counts the keys into cohorts, and replaces each key's turn by the number of its cohort. `table`
 * is a zeroed hash table of 2^bits entries, each of which receives 1 + a cohort's number. */
static int32_t count_keys(struct sxl_cohorts *cohorts, struct sxl_loss *keys, int64_t count,
                          const int64_t *variants, int32_t *table, int bits) {
  for (int64_t i = 0; i < count; ++i) {
    const struct sxl_cohort own = {.at = {keys[i].turn, keys[i].replay_from},
                                   .variant =
                                       variants != NULL ? (int32_t)variants[keys[i].index] : 0,
                                   .first = (int32_t)cohorts->count};
    uint64_t entry = hash_of(&own) >> (64 - bits);
    while (table[entry] != 0 && !share_position(&cohorts->items[table[entry] - 1], &own)) {
      entry = (entry + 1) & ((UINT64_C(1) << bits) - 1);
    }
    if (table[entry] == 0) {
      SXL_RESERVE(cohorts->items, cohorts->capacity, cohorts->count + 1);
      cohorts->items[cohorts->count] = own;
      table[entry] = (int32_t)++cohorts->count;
    }
    keys[i].turn = table[entry] - 1;
    ++cohorts->items[table[entry] - 1].count;
  }
  return SXL_OK;
}

/* `next` is scratch memory, with an entry for each cohort. */
static void list_keys(struct sxl_cohorts *cohorts, const struct sxl_loss *keys, int64_t count,
                      int32_t *next) {
  qsort(cohorts->items, (size_t)cohorts->count, sizeof *cohorts->items, sxl_compare_cohorts);
  for (int64_t i = 0; i < cohorts->count; ++i) {
    struct sxl_cohort *cohort = &cohorts->items[i];
    const int32_t number = cohort->first;
    next[number] = cohort->first = (int32_t)cohorts->listed;
    cohorts->listed += cohort->count;
  }
  int32_t *order = cohorts->order.host;
  for (int64_t i = 0; i < count; ++i) {
    order[next[keys[i].turn]++] = keys[i].index;
  }
}

int32_t sxl_cohorts_form(struct sxl_cohorts *cohorts, struct sxl_loss *keys, int64_t count,
                         const int64_t *variants) {
  cohorts->count = cohorts->listed = 0;
  SXL_TRY(sxl_mirror_reserve(&cohorts->order, count, sizeof(int32_t)));
  int bits = 1;
  while (INT64_C(1) << bits < 2 * count) {
    ++bits;
  }
  int32_t *table = NULL;
  SXL_NEW(table, INT64_C(1) << bits);
  const int32_t status = count_keys(cohorts, keys, count, variants, table, bits);
  if (status == SXL_OK && count > 0) {
    list_keys(cohorts, keys, count, table);
  }
  free(table);
  sxl_mirror_wrote(&cohorts->order, NULL);
  return status;
}

struct sxl_position sxl_cohorts_rear(const struct sxl_cohorts *cohorts) {
  struct sxl_position rear = sxl_never;
  for (int64_t i = 0; i < cohorts->count; ++i) {
    rear = cohorts->items[i].active ? sxl_earlier(rear, cohorts->items[i].at) : rear;
  }
  return rear;
}

static int32_t collect_keys(const sxl_particles *particles, int64_t wanted, struct sxl_loss *keys,
                            int64_t *count) {
  const int64_t *state = sxl_integers(particles, FIELD_STATE);
  const int64_t *turn = sxl_integers(particles, FIELD_AT_TURN);
  const int64_t *element = sxl_integers(particles, FIELD_AT_ELEMENT);
  for (int32_t i = 0; i < particles->count; ++i) {
    if (wanted > 0 ? state[i] > 0 : state[i] == wanted) {
      SXL_CHECK(element[i] >= 0 && element[i] <= INT32_MAX, SXL_ERROR_ARGUMENT,
                "particle %d: at_element is %" PRId64 ", which is outside the line", i, element[i]);
      keys[(*count)++] = (struct sxl_loss){turn[i], (int32_t)element[i], i};
    }
  }
  return SXL_OK;
}

int32_t sxl_cohorts_gather(struct sxl_cohorts *cohorts, sxl_particles *particles, int64_t state,
                           const int64_t *variants) {
  SXL_TRY(sxl_particles_fetch(particles, POSITION_FIELDS, NULL));
  struct sxl_loss *keys = NULL;
  SXL_NEW(keys, particles->count);
  int64_t count = 0;
  int32_t status = collect_keys(particles, state, keys, &count);
  if (status == SXL_OK) {
    status = sxl_cohorts_form(cohorts, keys, count, variants);
  }
  free(keys);
  return status;
}

void sxl_cohorts_merge(struct sxl_cohorts *cohorts) {
  int64_t kept = 0;
  for (int64_t i = 0; i < cohorts->count; ++i) {
    const struct sxl_cohort *next = &cohorts->items[i];
    struct sxl_cohort *last = kept > 0 ? &cohorts->items[kept - 1] : NULL;
    if (last != NULL && share_position(last, next) && sxl_is_same(last->goal, next->goal) &&
        last->active == next->active) {
      last->count += next->count;
    } else {
      cohorts->items[kept++] = *next;
    }
  }
  cohorts->count = kept;
}

int32_t sxl_check_cohort(const struct sxl_cohort *cohort, int64_t count) {
  SXL_CHECK(cohort->at.element <= count, SXL_ERROR_ARGUMENT,
            "a particle's at_element is %" PRId64 ", but the line has %" PRId64 " elements",
            cohort->at.element, count);
  return SXL_OK;
}

int32_t sxl_aim_cohort(struct sxl_cohort *cohort, int64_t turn, int64_t count) {
  cohort->goal = (struct sxl_position){turn, 0};
  cohort->active = sxl_is_before(cohort->at, cohort->goal);
  return sxl_check_cohort(cohort, count);
}
