/* One worker's share of a beam's moments. Extremes and integer sums do not depend on the order of
 * their terms, so neither does the result. */
#ifndef SXL_KERNELS_MOMENTS_H
#define SXL_KERNELS_MOMENTS_H

#include "storage.h"

/* Takes the entries begin, begin + stride, ... before `end` of the index list.
 *
 * PASS_EXTENTS gives the least and greatest of each factor. PASS_SUMS centres and scales the
 * factors into [-1, 1], and sums weight * a * b over the pairs a <= b of the coordinates and 1. */
INLINE void reduce_moments(const struct sxl_moment_pass *pass, const struct memory *memory,
                           int64_t begin, int64_t stride, int64_t end,
                           GLOBAL union sxl_word *partial) {
  union sxl_word result[SXL_PARTIAL_WORDS];
  for (int word = 0; word < SXL_PARTIAL_WORDS; ++word) {
    result[word].integer = 0;
  }
  if (pass->kind == PASS_EXTENTS) {
    for (int a = 0; a < SXL_MOMENT_FACTORS; ++a) {
      result[a].number = (double)INFINITY;
      result[SXL_MOMENT_FACTORS + a].number = -(double)INFINITY;
    }
  }

  for (int64_t entry = begin; entry < end; entry += stride) {
    const int32_t index = memory->order[entry];
    if (memory->state[index] <= 0 ||
        (pass->first_id != SXL_NONE &&
         !is_in_subset(memory->particle_id[index], pass->first_id, pass->id_count))) {
      continue;
    }
    ++result[SXL_PARTIAL_COUNT].integer;
    double factors[SXL_MOMENT_FACTORS];
    for (int a = 0; a < SXL_MOMENT_FACTORS; ++a) {
      const double value = memory->reals[a < SXL_PHASE_SPACE ? a : FIELD_WEIGHT][index];
      factors[a] = (value - pass->centre[a]) * pass->scale[a];
    }

    if (pass->kind == PASS_EXTENTS) {
      for (int a = 0; a < SXL_MOMENT_FACTORS; ++a) {
        double *least = &result[a].number;
        double *greatest = &result[SXL_MOMENT_FACTORS + a].number;
        *least = factors[a] < *least ? factors[a] : *least;
        *greatest = factors[a] > *greatest ? factors[a] : *greatest;
      }
      continue;
    }
    const double weight = factors[SXL_PHASE_SPACE] * SXL_LIMB;
    factors[SXL_PHASE_SPACE] = 1.0;
    union sxl_word *sum = result;
    for (int a = 0; a < SXL_MOMENT_FACTORS; ++a) {
      for (int b = a; b < SXL_MOMENT_FACTORS; ++b, sum += 2) {
        const double term = weight * factors[a] * factors[b];
        const int64_t high = (int64_t)term;
        sum[0].integer += high;
        sum[1].integer += (int64_t)((term - (double)high) * SXL_LIMB);
      }
    }
  }

  for (int word = 0; word < SXL_PARTIAL_WORDS; ++word) {
    partial[word].integer = result[word].integer;
  }
}

#endif
