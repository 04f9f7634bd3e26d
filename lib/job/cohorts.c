#include "job/cohorts.h"

#include "base/memory.h"

void sxl_cohorts_free(struct sxl_cohorts *cohorts) {
  sxl_mirror_free(&cohorts->order);
  free(cohorts->items);
  *cohorts = (struct sxl_cohorts){0};
}

static int compare_keys(const void *left, const void *right) {
  const struct sxl_loss *a = left;
  const struct sxl_loss *b = right;
  if (a->turn != b->turn) {
    return a->turn < b->turn ? -1 : 1;
  }
  return a->replay_from != b->replay_from ? a->replay_from - b->replay_from : a->index - b->index;
}

static bool is_sorted(const struct sxl_loss *keys, int64_t count) {
  int64_t i = 1;
  while (i < count && compare_keys(&keys[i - 1], &keys[i]) < 0) {
    ++i;
  }
  return i >= count;
}

int32_t sxl_cohorts_form(struct sxl_cohorts *cohorts, struct sxl_loss *keys, int64_t count) {
  if (!is_sorted(keys, count)) {
    qsort(keys, (size_t)count, sizeof *keys, compare_keys);
  }
  cohorts->count = cohorts->listed = 0;
  SXL_TRY(sxl_mirror_reserve(&cohorts->order, count, sizeof(int32_t)));
  int32_t *order = cohorts->order.host;
  for (int32_t entry = 0; entry < count; ++entry) {
    const struct sxl_position at = {keys[entry].turn, keys[entry].replay_from};
    if (cohorts->count == 0 || !sxl_is_same(at, cohorts->items[cohorts->count - 1].at)) {
      SXL_RESERVE(cohorts->items, cohorts->capacity, cohorts->count + 1);
      cohorts->items[cohorts->count++] = (struct sxl_cohort){.at = at, .first = entry};
    }
    ++cohorts->items[cohorts->count - 1].count;
    order[entry] = keys[entry].index;
  }
  cohorts->listed = count;
  sxl_mirror_wrote(&cohorts->order, NULL);
  return SXL_OK;
}

static int32_t collect_keys(const sxl_particles *particles, struct sxl_loss *keys, int64_t *count) {
  const int64_t *state = sxl_integers(particles, FIELD_STATE);
  const int64_t *turn = sxl_integers(particles, FIELD_AT_TURN);
  const int64_t *element = sxl_integers(particles, FIELD_AT_ELEMENT);
  for (int32_t i = 0; i < particles->count; ++i) {
    if (state[i] > 0) {
      SXL_CHECK(element[i] >= 0 && element[i] <= INT32_MAX, SXL_ERROR_ARGUMENT,
                "particle %d: at_element is %" PRId64 ", which is outside the line", i, element[i]);
      keys[(*count)++] = (struct sxl_loss){turn[i], (int32_t)element[i], i};
    }
  }
  return SXL_OK;
}

int32_t sxl_cohorts_gather(struct sxl_cohorts *cohorts, sxl_particles *particles) {
  SXL_TRY(sxl_particles_fetch(particles, POSITION_FIELDS, NULL));
  struct sxl_loss *keys = NULL;
  SXL_NEW(keys, particles->count);
  int64_t count = 0;
  int32_t status = collect_keys(particles, keys, &count);
  if (status == SXL_OK) {
    status = sxl_cohorts_form(cohorts, keys, count);
  }
  free(keys);
  return status;
}

int32_t sxl_cohorts_pack(struct sxl_cohorts *cohorts, sxl_particles *particles) {
  SXL_TRY(sxl_particles_fetch(particles, FIELD_BIT(FIELD_STATE), NULL));
  const int64_t *state = sxl_integers(particles, FIELD_STATE);
  int32_t *order = cohorts->order.host;
  int32_t kept = 0;
  int64_t kept_cohorts = 0;
  for (int64_t i = 0; i < cohorts->count; ++i) {
    struct sxl_cohort cohort = cohorts->items[i];
    const int32_t first = kept;
    for (int32_t entry = cohort.first; entry < cohort.first + cohort.count; ++entry) {
      if (state[order[entry]] > 0) {
        order[kept++] = order[entry];
      }
    }
    cohort.first = first;
    cohort.count = kept - first;
    if (cohort.count > 0) {
      cohorts->items[kept_cohorts++] = cohort;
    }
  }
  cohorts->count = kept_cohorts;
  cohorts->listed = kept;
  sxl_mirror_wrote(&cohorts->order, NULL);
  return SXL_OK;
}

void sxl_cohorts_merge(struct sxl_cohorts *cohorts) {
  int64_t kept = 0;
  for (int64_t i = 0; i < cohorts->count; ++i) {
    const struct sxl_cohort *next = &cohorts->items[i];
    struct sxl_cohort *last = kept > 0 ? &cohorts->items[kept - 1] : NULL;
    if (last != NULL && sxl_is_same(last->at, next->at) && sxl_is_same(last->goal, next->goal) &&
        last->active == next->active) {
      last->count += next->count;
    } else {
      cohorts->items[kept++] = *next;
    }
  }
  cohorts->count = kept;
}
