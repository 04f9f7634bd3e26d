/* Moves a whole vector at once, where its lanes hold live particles that are adjacent in memory.
 * That is the usual case, and it matters when a line stops at many barriers. */
#ifndef SXL_KERNELS_STATE_ADJACENT_H
#define SXL_KERNELS_STATE_ADJACENT_H

#include "kernels/dialect/real.h"

/* A GPU's threads move their own lanes, and a `real` with derivatives is more than its values. */
#if SXL_LANES > 1 && !defined(__OPENCL_VERSION__) && !defined(SXL_DERIVATIVES)
#define SXL_MOVES_VECTORS 1

/* Whether each of SXL_LANES indices is one more than the last. */
INLINE int are_consecutive(const int32_t *indices) {
  uint32_t gaps = 0;
  for (int lane = 0; lane < SXL_LANES; ++lane) {
    gaps |= (uint32_t)(indices[lane] - lane) ^ (uint32_t)indices[0];
  }
  return gaps == 0;
}

/* Whether SXL_LANES entries of an index list are consecutive, and name live particles. */
INLINE int are_adjacent(const int32_t *entries, const int64_t *states) {
  if (!are_consecutive(entries)) {
    return 0;
  }
  real_bits state;
  __builtin_memcpy(&state, states + entries[0], sizeof state);
  /* The sign bit of state | (state - 1) is set unless state > 0. It is given to the number 1. */
  const real_bits signs = (state | (state - 1)) & 0x8000000000000000;
  return !ANY_LANE(LESS(from_bits(signs | to_bits(SPLAT(1.0))), 0.0));
}

/* These two take the address of the first lane's word, which may be a double or an integer. */
INLINE real load_vector(const void *words) {
  real value;
  __builtin_memcpy(&value, words, sizeof value);
  return value;
}

INLINE void store_vector(void *words, real value) {
  __builtin_memcpy(words, &value, sizeof value);
}

#else
#define SXL_MOVES_VECTORS 0
#endif

#endif
