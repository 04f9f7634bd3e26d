#include "tracking/slots/injections.h"

#include "base/memory.h"
#include "tracking/job/cohorts.h"

#include <string.h>

void sxl_injections_free(struct sxl_injections *injections) {
  for (int64_t i = injections->first; i < injections->end; ++i) {
    free(injections->items[i].rows);
  }
  free(injections->items);
  free(injections->ranges);
}

static struct sxl_position start_of(const struct sxl_injection *injection) {
  return injection->primaries.pass.position;
}

int32_t sxl_injections_restore(struct sxl_injections *injections,
                               const struct sxl_primaries *primaries, const double *rows) {
  SXL_RESERVE(injections->items, injections->capacity, injections->end + 1);
  const struct sxl_primaries_pass *pass = &primaries->pass;
  double *copy = NULL;
  if (rows != NULL) {
    SXL_NEW(copy, pass->count * SXL_REAL_FIELDS);
    memcpy(copy, rows, (size_t)pass->count * SXL_REAL_FIELDS * sizeof *rows);
  }
  struct sxl_injection *added = &injections->items[injections->end++];
  *added = (struct sxl_injection){.primaries = *primaries, .rows = copy, .total = pass->count};
  if (injections->end - injections->first > 1) {
    added->total += added[-1].total;
    injections->is_unsorted |= sxl_is_before(pass->position, start_of(added - 1));
  }
  if (pass->position.element > injections->greatest_element) {
    injections->greatest_element = pass->position.element;
  }
  if (pass->variant > injections->greatest_variant) {
    injections->greatest_variant = pass->variant;
  }
  return SXL_OK;
}

/* The first range that ends after `id`. */
static int64_t range_after(const struct sxl_injections *injections, int64_t id) {
  int64_t low = 0;
  for (int64_t high = injections->range_count; low < high;) {
    const int64_t middle = low + (high - low) / 2;
    if (injections->ranges[middle].end > id) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

int32_t sxl_injections_add(struct sxl_injections *injections, const struct sxl_primaries *primaries,
                           const double *rows) {
  const struct sxl_id_range ids = {primaries->pass.first_id,
                                   primaries->pass.first_id + primaries->pass.count};
  SXL_RESERVE(injections->ranges, injections->range_capacity, injections->range_count + 1);
  const int64_t index = range_after(injections, ids.begin);
  const int64_t later = injections->range_count - index;
  struct sxl_id_range *next = &injections->ranges[index];
  SXL_CHECK(later == 0 || ids.end <= next->begin, SXL_ERROR_ARGUMENT,
            "the ids [%" PRId64 ", %" PRId64
            ") are already injected, and would share their random numbers",
            next->begin, next->end);
  SXL_TRY(sxl_injections_restore(injections, primaries, rows));
  if (index > 0 && next[-1].end == ids.begin) {
    next[-1].end = ids.end;
  } else if (later > 0 && next->begin == ids.end) {
    next->begin = ids.begin;
  } else {
    memmove(next + 1, next, (size_t)later * sizeof *next);
    *next = ids;
    ++injections->range_count;
  }
  return SXL_OK;
}

static int compare_integers(int64_t a, int64_t b) {
  return (a > b) - (a < b);
}

static int compare_ranges(const void *a, const void *b) {
  return compare_integers(((const struct sxl_id_range *)a)->begin,
                          ((const struct sxl_id_range *)b)->begin);
}

void sxl_injections_sort_ranges(struct sxl_injections *injections) {
  qsort(injections->ranges, (size_t)injections->range_count, sizeof *injections->ranges,
        compare_ranges);
}

/* Injections with the same start keep the order in which they were added. */
static int compare_injections(const void *first, const void *second) {
  const struct sxl_injection *a = first;
  const struct sxl_injection *b = second;
  if (sxl_is_same(start_of(a), start_of(b))) {
    return compare_integers(a->total, b->total);
  }
  return sxl_is_before(start_of(a), start_of(b)) ? -1 : 1;
}

void sxl_injections_sort(struct sxl_injections *injections) {
  if (!injections->is_unsorted) {
    return;
  }
  qsort(injections->items + injections->first, (size_t)(injections->end - injections->first),
        sizeof *injections->items, compare_injections);
  int64_t total = 0;
  for (int64_t i = injections->first; i < injections->end; ++i) {
    injections->items[i].total = total += injections->items[i].primaries.pass.count;
  }
  injections->is_unsorted = false;
}

int64_t sxl_injections_count(const struct sxl_injections *injections, struct sxl_position limit) {
  int64_t low = injections->first;
  for (int64_t high = injections->end; low < high;) {
    const int64_t middle = low + (high - low) / 2;
    if (sxl_is_before(start_of(&injections->items[middle]), limit)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  if (low == injections->first) {
    return 0;
  }
  const struct sxl_injection *first = &injections->items[injections->first];
  return injections->items[low - 1].total - first->total + first->primaries.pass.count;
}

struct sxl_primaries *sxl_injections_next(const struct sxl_injections *injections) {
  return injections->first < injections->end ? &injections->items[injections->first].primaries
                                             : NULL;
}

void sxl_injections_drop_used(struct sxl_injections *injections) {
  if (sxl_injections_next(injections)->pass.count == 0) {
    free(injections->items[injections->first++].rows);
  }
  const int64_t left = injections->end - injections->first;
  if (left <= injections->first) {
    memmove(injections->items, injections->items + injections->first,
            (size_t)left * sizeof *injections->items);
    injections->first = 0;
    injections->end = left;
  }
}
