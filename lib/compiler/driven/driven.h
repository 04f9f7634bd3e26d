/* How the operands of one driven place follow the turn.
 *
 * The place has the same ops on every turn, chosen with each driven value counted as non-zero. Most
 * often every operand is then either constant or a multiple of one driven value, and the kernel
 * does the multiplication. Any other place is lowered again for each turn. */
#ifndef SXL_COMPILER_DRIVEN_DRIVEN_H
#define SXL_COMPILER_DRIVEN_DRIVEN_H

#include "compiler/elements/wall.h"
#include "compiler/ops/emitter.h"
#include "lattice/drives.h"

/* Lowering drops what is zero. So a zero that varies is lowered as SXL_TINY, and an operand that
 * this leaves below SXL_NEGLIGIBLE is zero again. */
#define SXL_TINY 0x1p-300
#define SXL_NEGLIGIBLE 0x1p-230

enum { SXL_MOST_CHANNELS = 1024 }; /* Of one place. */

struct sxl_driven {
  const struct sxl_element *element; /* A copy, in the snapshot of the drives. */
  struct sxl_emitter surroundings;   /* It owns no memory. */
  struct sxl_wall wall;              /* Zeroed if there is none. Its elements are copies too. */
  int64_t *channels;
  int64_t channel_count, channel_capacity;
  struct sxl_tape typical;            /* The lowering that decided the ops. */
  struct sxl_dependence *dependences; /* One for each of its operands. */
  bool lowered_each_turn;
};

static inline const struct sxl_wall *sxl_driven_wall(const struct sxl_driven *driven) {
  return driven->wall.tests > 0 ? &driven->wall : NULL;
}

/* Sets each channel, in the snapshot, to a value near that of turn 0, at which no term vanishes by
 * chance. The other functions need those values, and leave them there. */
int32_t sxl_set_typical_values(const struct sxl_drives *drives);

/* Finds the dependences of a place whose element, surroundings, wall and channels are set. A
 * channel's index is also its index among the turn values. Each operand that must be lowered on
 * every turn gets a new turn value, which is counted in `values_per_turn`. */
int32_t sxl_find_dependences(struct sxl_driven *driven, const struct sxl_drives *drives,
                             struct sxl_tape *scratch, int64_t *values_per_turn);

/* For a place that is lowered on every turn, computes its operands from the channels' values in
 * `turn_values`, and stores the operands there. */
int32_t sxl_driven_fill(const struct sxl_driven *driven, const struct sxl_drives *drives,
                        struct sxl_tape *scratch, double *turn_values);

void sxl_driven_free(struct sxl_driven *driven);
void sxl_tape_free(struct sxl_tape *tape);

#endif
