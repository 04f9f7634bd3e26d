/* How the operands of one driven place follow the turn.
 *
 * The place has the same ops on every turn, chosen with each driven value counted as non-zero. Most
 * often every operand is then either constant or a multiple of one driven value, and the kernel
 * does the multiplication. Any other place is lowered again for each turn. */
#ifndef SXL_COMPILER_DRIVEN_DRIVEN_H
#define SXL_COMPILER_DRIVEN_DRIVEN_H

#include "compiler/ops/emitter.h"
#include "lattice/drives.h"

enum { SXL_MOST_CHANNELS = 1024 }; /* Of one place. */

struct sxl_driven {
  const struct sxl_element *element; /* A shadow. */
  struct sxl_emitter surroundings;   /* It owns nothing. */
  int64_t *channels;
  int64_t channel_count, channel_capacity;
  struct sxl_tape typical;            /* The lowering that decided the ops. */
  struct sxl_dependence *dependences; /* One for each of its operands. */
  bool lowered_each_turn;
};

/* Gives each channel's shadow a value near that of turn 0, at which no term vanishes by chance.
 * The other functions need those values, and leave them there. */
int32_t sxl_set_typical_values(const struct sxl_drives *drives);

/* Finds the sources of a place whose element, surroundings and channels are set. A channel's slot
 * is its index. Operands that must be lowered each turn get new slots, counted in `slots`. */
int32_t sxl_driven_study(struct sxl_driven *driven, const struct sxl_drives *drives,
                         struct sxl_tape *scratch, int64_t *values_per_turn);

/* Completes a frame that holds the channels' values, for a place that is lowered each turn. */
int32_t sxl_driven_fill(const struct sxl_driven *driven, const struct sxl_drives *drives,
                        struct sxl_tape *scratch, double *turn_values);

void sxl_driven_free(struct sxl_driven *driven);
void sxl_tape_free(struct sxl_tape *tape);

#endif
