/* One worker's share of a beam's moments. Extremes and integer sums do not depend on the order of
 * their terms, so neither does the result. */
#ifndef SXL_KERNELS_MOMENTS_H
#define SXL_KERNELS_MOMENTS_H

#include "pass.h"
#include "sampling.h"

/* The passes that find a beam's moments, and the words of each worker's partial result. */
enum { PASS_EXTENTS, PASS_SUMS };
enum {
  SXL_MOMENT_FACTORS = SXL_PHASE_SPACE + 1, /* The coordinates, then the weight. */
  SXL_MOMENT_SUMS = SXL_MOMENT_FACTORS * (SXL_MOMENT_FACTORS + 1) / 2,
  SXL_PARTIAL_COUNT = 2 * SXL_MOMENT_SUMS,
  SXL_PARTIAL_WORDS
};

/* A sum is held in two limbs of this many bits, which leaves room for 2^31 terms. */
#define SXL_LIMB 0x1p31

struct sxl_moments_pass {
  double centre[SXL_MOMENT_FACTORS], scale[SXL_MOMENT_FACTORS];
  int64_t first_id, id_count; /* As in a probe. */
  int32_t first, count;       /* Entries of the index list. */
  int32_t kind, padding;
};

/* The arrays that follow the fields. */
enum { MOMENTS_ORDER = SXL_FIELDS, MOMENTS_PARTIALS };

/* PASS_EXTENTS gives the least and greatest of each factor. PASS_SUMS centres and scales the
 * factors into [-1, 1], and sums weight * a * b over the pairs a <= b of the coordinates and 1. */
INLINE void pass_moments(const struct sxl_moments_pass *pass, const struct worker *worker) {
  GLOBAL const int32_t *order = (GLOBAL const int32_t *)worker->arrays[MOMENTS_ORDER] + pass->first;
  GLOBAL union sxl_word *partial =
      (GLOBAL union sxl_word *)worker->arrays[MOMENTS_PARTIALS] + worker->index * SXL_PARTIAL_WORDS;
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

  const struct share share = share_of(worker, pass->count);
  EACH_ITEM (entry, share) {
    const int32_t index = order[entry];
    if (integer_field(worker, FIELD_STATE)[index] <= 0 ||
        (pass->first_id != SXL_NONE &&
         !is_in_subset(integer_field(worker, FIELD_PARTICLE_ID)[index], pass->first_id,
                       pass->id_count))) {
      continue;
    }
    ++result[SXL_PARTIAL_COUNT].integer;
    double factors[SXL_MOMENT_FACTORS];
    for (int a = 0; a < SXL_MOMENT_FACTORS; ++a) {
      const double value = real_field(worker, a < SXL_PHASE_SPACE ? a : FIELD_WEIGHT)[index];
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
