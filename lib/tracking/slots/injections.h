/* The primaries that wait for a slot, as their descriptions, and the ids that have been used. */
#ifndef SXL_TRACKING_SLOTS_INJECTIONS_H
#define SXL_TRACKING_SLOTS_INJECTIONS_H

#include "tracking/slots/generation.h"

struct sxl_injection {
  struct sxl_primaries primaries; /* The primaries not yet made. */
  double *rows; /* The real fields of listed primaries, of which `made` are used up; or NULL. */
  int64_t made;
  int64_t total; /* The running sum of the counts, up to and including this injection. */
};

struct sxl_id_range {
  int64_t begin, end;
};

/* A zeroed struct is empty. */
struct sxl_injections {
  struct sxl_injection *items;
  int64_t first, end, capacity; /* The items before `first` are used up. */
  bool is_unsorted;
  int64_t greatest_element, greatest_variant; /* Bounds, which save a check of each item. */
  struct sxl_id_range *ranges;                /* Disjoint and ascending. */
  int64_t range_count, range_capacity;
};

void sxl_injections_free(struct sxl_injections *injections);

/* Fails if any of the ids has been injected before. It copies the `rows` of listed primaries. */
int32_t sxl_injections_add(struct sxl_injections *injections, const struct sxl_primaries *primaries,
                           const double *rows);

/* These restore a checkpoint, which holds the ranges of ids separately and in any order. */
int32_t sxl_injections_restore(struct sxl_injections *injections,
                               const struct sxl_primaries *primaries, const double *rows);
void sxl_injections_sort_ranges(struct sxl_injections *injections);

/* Puts the earliest injection first. The functions below need that order, except to count with the
 * limit sxl_never. */
void sxl_injections_sort(struct sxl_injections *injections);

/* The number of primaries that start before `limit`. */
int64_t sxl_injections_count(const struct sxl_injections *injections, struct sxl_position limit);

/* The earliest injection, or NULL. The caller may make some of its primaries, and then drops it if
 * it is used up. */
struct sxl_primaries *sxl_injections_next(const struct sxl_injections *injections);
void sxl_injections_drop_used(struct sxl_injections *injections);

/* The rows of an injection's listed primaries that are not yet made. */
static inline double *sxl_waiting_rows(const struct sxl_injection *injection) {
  return injection->rows + injection->made * SXL_REAL_FIELDS;
}

#endif
