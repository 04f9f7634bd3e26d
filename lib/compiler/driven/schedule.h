/* All that changes in a line from turn to turn.
 *
 * The stream is the same on every turn. A run lists the operands that change, each as a multiple of
 * one turn value, and the kernel applies these patches as it stages the run. The host computes the
 * turn values of a launch beforehand. Those of one turn are the driven values, then the numbers of
 * the energy program, and then the operands of the places that are lowered on every turn. */
#ifndef SXL_COMPILER_DRIVEN_SCHEDULE_H
#define SXL_COMPILER_DRIVEN_SCHEDULE_H

#include "base/mirror.h"
#include "compiler/driven/driven.h"
#include "compiler/elements/lowering.h"

/* A zeroed schedule is empty. */
struct sxl_schedule {
  struct sxl_drives drives;
  bool ramps; /* The reference momentum follows the turn. */
  struct sxl_energy_program program;
  double circumference;
  sxl_elements settings; /* A shallow copy of the buffer as it was built, for its options. */
  struct sxl_driven *items;
  int64_t count, capacity;
  /* For each place, one more than its index in `items`, or 0. It may be NULL. If that item has a
   * wall's window, it is for the fused step, and the next one is for the place's own. */
  int32_t *item_at;
  int64_t lowered_each_turn; /* The number of items that are lowered on every turn. */
  struct sxl_tape scratch;
  struct sxl_interval *ranges; /* Of each channel. NULL until a wall needs them. */

  int64_t values_per_turn; /* 0 if nothing changes. */
  struct sxl_mirror turn_values;
  int64_t first_turn, end_turn; /* The turns that `turn_values` holds. */
};

/* Fills an empty schedule from a locked buffer. The schedule is to be freed even after a failure.
 * `out` must not have written anything yet. */
int32_t sxl_schedule_build(struct sxl_schedule *schedule, struct sxl_line_context line,
                           const struct sxl_emitter *out);

static inline bool sxl_is_scheduled(const struct sxl_schedule *schedule, int64_t place) {
  return schedule->item_at != NULL && schedule->item_at[place] > 0;
}

/* Lowers the element at out->place, together with all that changes there. */
int32_t sxl_schedule_lower(const struct sxl_schedule *schedule, const sxl_elements *elements,
                           bool is_fused, struct sxl_emitter *out);

/* The most turns that one launch may span. The result is at least 1. */
int64_t sxl_schedule_span(int64_t values_per_turn);

/* Fails if the energy program ends before the turn does. */
int32_t sxl_schedule_check_turn(const struct sxl_schedule *schedule, int64_t turn);

/* Makes `turn_values` hold the turns [first, end). It needs no lock. */
int32_t sxl_schedule_cover(struct sxl_schedule *schedule, int64_t first, int64_t end);

void sxl_schedule_free(struct sxl_schedule *schedule);

#endif
