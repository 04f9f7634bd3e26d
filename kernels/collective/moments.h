/* One worker's share of a beam's moments. */
#ifndef SXL_KERNELS_COLLECTIVE_MOMENTS_H
#define SXL_KERNELS_COLLECTIVE_MOMENTS_H

#include "kernels/collective/totals.h"
#include "kernels/state/sampling.h"

/* The passes that find a beam's moments, and the words of their tallies. */
enum { PASS_EXTENTS, PASS_SUMS };
enum { MOMENT_COUNT, MOMENT_VALUES };
enum {
  SXL_MOMENT_FACTORS = SXL_PHASE_SPACE + 1, /* The coordinates, then the weight. */
  SXL_MOMENT_WORDS = MOMENT_VALUES + SXL_MOMENT_FACTORS * (SXL_MOMENT_FACTORS + 1)
};

/* A sum is held in two limbs of this many bits, which allows for 2^31 terms. */
#define SXL_LIMB 0x1p31

/* The term is in units of the upper limb. */
INLINE void add_to_limbs(int64_t *limbs, double term) {
  const int64_t high = (int64_t)term;
  limbs[0] += high;
  limbs[1] += (int64_t)((term - (double)high) * SXL_LIMB);
}

struct sxl_moments_pass {
  struct sxl_entry_range range;
  double centre[SXL_MOMENT_FACTORS], scale[SXL_MOMENT_FACTORS];
  int64_t first_id, id_count; /* As in a sampler. */
  int32_t kind, padding;
};

/* PASS_EXTENTS gives the greatest of each factor and of its negative. PASS_SUMS centres and scales
 * the factors into [-1, 1], and sums weight * a * b over the pairs a <= b of the coordinates and 1.
 */
INLINE void pass_moments(const struct sxl_moments_pass *pass, const struct worker *worker) {
  int64_t words[SXL_MOMENT_WORDS];
  for (int word = 0; word < SXL_MOMENT_WORDS; ++word) {
    words[word] = word < pass->range.sums ? 0 : key_of(-(double)INFINITY);
  }

  const struct share share = share_of(worker, pass->range.count);
  EACH_ITEM (entry, share) {
    const int32_t index = live_particle(&pass->range, worker, entry);
    if (index == SXL_NONE || (pass->first_id != SXL_NONE &&
                              !is_in_subset(integer_field(worker, FIELD_PARTICLE_ID)[index],
                                            pass->first_id, pass->id_count))) {
      continue;
    }
    ++words[MOMENT_COUNT];
    double factors[SXL_MOMENT_FACTORS];
    for (int a = 0; a < SXL_MOMENT_FACTORS; ++a) {
      const double value = real_field(worker, a < SXL_PHASE_SPACE ? a : FIELD_WEIGHT)[index];
      factors[a] = (value - pass->centre[a]) * pass->scale[a];
    }

    int64_t *pair = words + MOMENT_VALUES;
    if (pass->kind == PASS_EXTENTS) {
      for (int a = 0; a < SXL_MOMENT_FACTORS; ++a, pair += 2) {
        pair[0] = combine(0, pair[0], key_of(factors[a]));
        pair[1] = combine(0, pair[1], key_of(-factors[a]));
      }
      continue;
    }
    const double weight = factors[SXL_PHASE_SPACE] * SXL_LIMB;
    factors[SXL_PHASE_SPACE] = 1.0;
    for (int a = 0; a < SXL_MOMENT_FACTORS; ++a) {
      for (int b = a; b < SXL_MOMENT_FACTORS; ++b, pair += 2) {
        add_to_limbs(pair, weight * factors[a] * factors[b]);
      }
    }
  }
  submit_tally(&pass->range, worker, words);
}

#endif
