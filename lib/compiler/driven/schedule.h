/* All that changes in a line from turn to turn.
 *
 * The stream is the same on every turn. A run lists the operands that are not, each as a multiple
 * of one slot of the turn's frame, and the kernel puts them in as it stages the run. The host
 * computes the frames of a launch beforehand. A frame holds the driven values, then the numbers of
 * the energy program, and then the operands of the places that are lowered for each turn. */
#ifndef SXL_COMPILER_DRIVEN_SCHEDULE_H
#define SXL_COMPILER_DRIVEN_SCHEDULE_H

#include "base/mirror.h"
#include "compiler/driven/driven.h"
#include "compiler/elements/lowering.h"

/* Zeroed, it is empty. */
struct sxl_schedule {
  struct sxl_drives drives;
  bool ramps; /* The reference momentum follows the turn. */
  struct sxl_energy_program program;
  double circumference;
  sxl_elements settings; /* The buffer as it was built, for its options. Its arrays are not ours. */
  struct sxl_driven *items;
  int64_t count, capacity;
  int32_t *item_at; /* For each place, one more than its index in `items`, or 0. It may be NULL. */
  int64_t lowered_each_turn; /* How many of the items are. */
  struct sxl_tape scratch;

  int64_t values_per_turn; /* Of a frame; 0 if nothing changes. */
  struct sxl_mirror turn_values;
  int64_t first_turn, end_turn; /* Those that `frames` holds. */
};

/* Makes an empty schedule that of a locked buffer. It is to be freed even after a failure. `out`
 * has written nothing yet. */
int32_t sxl_schedule_build(struct sxl_schedule *schedule, struct sxl_line_context line,
                           const struct sxl_emitter *out);

/* Lowers the element at out->place, together with all that changes there. */
int32_t sxl_schedule_lower(const struct sxl_schedule *schedule, const sxl_elements *elements,
                           struct sxl_emitter *out);

/* The most turns that one launch may span, if each needs `slots` numbers, and at least one. */
int64_t sxl_schedule_span(int64_t values_per_turn);

/* Fails if the energy program ends before the turn does. */
int32_t sxl_schedule_check_turn(const struct sxl_schedule *schedule, int64_t turn);

/* Makes `frames` hold the turns [first, end). It needs no lock. */
int32_t sxl_schedule_cover(struct sxl_schedule *schedule, int64_t first, int64_t end);

void sxl_schedule_free(struct sxl_schedule *schedule);

#endif
