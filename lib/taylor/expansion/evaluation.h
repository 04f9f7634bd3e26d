/* Evaluates the tape of a step on series. */
#ifndef SXL_TAYLOR_EXPANSION_EVALUATION_H
#define SXL_TAYLOR_EXPANSION_EVALUATION_H

#include "derivatives/tape.h"
#include "taylor/series/series.h"

/* The series that hold the nodes of tapes. Each is used again once its node is no longer read, so
 * their number follows the widest map, and not the length of a tape. It starts zeroed, but for its
 * algebra. */
struct sxl_registers {
  const struct sxl_algebra *algebra;
  struct sxl_series **all, **unused, **of_node;
  int64_t count, capacity, unused_count, unused_capacity, node_capacity;
};

void sxl_registers_free(struct sxl_registers *registers);

/* Gives a series with any contents, which lives as long as the registers. */
int32_t sxl_registers_take(struct sxl_registers *registers, struct sxl_series **series);

/* `series` holds one that was taken for each input of the tape, and receives those of its outputs
 * in its first six. The inputs are used up. */
int32_t sxl_evaluate_tape(struct sxl_registers *registers, const struct sxl_step_tape *tape,
                          struct sxl_series **series);

#endif
