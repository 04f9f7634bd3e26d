/* One worker's share of a beam's moments. */
#ifndef SXL_KERNELS_COLLECTIVE_MOMENTS_H
#define SXL_KERNELS_COLLECTIVE_MOMENTS_H

#include "kernels/collective/totals.h"

/* The passes that find a beam's moments, and the words of their tallies. */
enum { PASS_EXTENTS, PASS_SUMS };
enum { MOMENT_COUNT, MOMENT_VALUES };
enum {
  SXL_MOMENT_FACTORS = SXL_PHASE_SPACE + 1, /* The coordinates, then the weight. */
  SXL_MOMENT_PAIRS = SXL_MOMENT_FACTORS * (SXL_MOMENT_FACTORS + 1) / 2,
  SXL_MOMENT_WORDS = MOMENT_VALUES + 2 * SXL_MOMENT_PAIRS
};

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
  int32_t kind;
  unsigned factors, pairs; /* Those that are wanted, as bits. A pair needs both its factors. */
  int32_t padding;
};

/* The number of the pair a <= b. */
INLINE int moment_pair(int a, int b) {
  return a * SXL_MOMENT_FACTORS - a * (a - 1) / 2 + b - a;
}

INLINE real moment_factor(const struct worker *worker, const struct packet *packet, int a) {
  return packet_field(worker, packet, a < SXL_PHASE_SPACE ? a : FIELD_WEIGHT);
}

/* Gives the keys of the greatest of each factor and of its negative. */
INLINE void find_extents(const struct sxl_moments_pass *pass, const struct worker *worker,
                         int64_t *words) {
  integers keys[2 * SXL_MOMENT_FACTORS];
  UNROLLED for (int i = 0; i < 2 * SXL_MOMENT_FACTORS; ++i) {
    keys[i] = keys_of(SPLAT(-(double)INFINITY));
  }
  const struct share share = share_of_packets(&pass->range, worker);
  EACH_ITEM (item, share) {
    struct packet packet;
    if (!find_packet_in_subset(&pass->range, worker, item, pass->first_id, pass->id_count,
                               &packet)) {
      continue;
    }
    words[MOMENT_COUNT] += packet.count;
    integers *pair = keys;
    UNROLLED for (int a = 0; a < SXL_MOMENT_FACTORS; ++a, pair += 2) {
      if (pass->factors >> a & 1) {
        const integers own = keys_of(moment_factor(worker, &packet, a));
        pair[0] = greater_keys(pair[0], own);
        pair[1] = greater_keys(pair[1], ~own);
      }
    }
  }
  UNROLLED for (int i = 0; i < 2 * SXL_MOMENT_FACTORS; ++i) {
    words[MOMENT_VALUES + i] = greatest_of_lanes(keys[i]);
  }
}

INLINE void add_products(const struct sxl_moments_pass *pass, const struct worker *worker,
                         const struct packet *packet, integers (*limbs)[2]) {
  real factors[SXL_MOMENT_FACTORS];
  UNROLLED for (int a = 0; a < SXL_MOMENT_FACTORS; ++a) {
    factors[a] = SPLAT(0.0);
    if (pass->factors >> a & 1) {
      factors[a] = (moment_factor(worker, packet, a) - pass->centre[a]) * pass->scale[a];
    }
  }
  const real weight = without_repeats(packet, factors[SXL_PHASE_SPACE] * SXL_LIMB);
  factors[SXL_PHASE_SPACE] = SPLAT(1.0);
  UNROLLED for (int a = 0; a < SXL_MOMENT_FACTORS; ++a) {
    if (pass->factors >> a & 1) {
      UNROLLED for (int b = 0; b < SXL_MOMENT_FACTORS; ++b) {
        if (b >= a && (pass->pairs >> moment_pair(a, b) & 1)) {
          add_to_lane_limbs(limbs[moment_pair(a, b)], weight * factors[a] * factors[b]);
        }
      }
    }
  }
}

/* Centres and scales the factors into [-1, 1], and sums weight * a * b over the pairs a <= b of the
 * coordinates and 1. */
INLINE void sum_products(const struct sxl_moments_pass *pass, const struct worker *worker,
                         int64_t *words) {
  integers limbs[SXL_MOMENT_PAIRS][2];
  UNROLLED for (int pair = 0; pair < SXL_MOMENT_PAIRS; ++pair) {
    limbs[pair][0] = limbs[pair][1] = signed_bits(SPLAT(0.0));
  }
  const struct share share = share_of_packets(&pass->range, worker);
  EACH_ITEM (item, share) {
    struct packet packet;
    if (find_packet_in_subset(&pass->range, worker, item, pass->first_id, pass->id_count,
                              &packet)) {
      words[MOMENT_COUNT] += packet.count;
      add_products(pass, worker, &packet, limbs);
    }
  }
  UNROLLED for (int pair = 0; pair < SXL_MOMENT_PAIRS; ++pair) {
    UNROLLED for (int limb = 0; limb < 2; ++limb) {
      words[MOMENT_VALUES + 2 * pair + limb] =
          pass->pairs >> pair & 1 ? sum_of_lanes(limbs[pair][limb]) : 0;
    }
  }
}

INLINE void pass_moments(const struct sxl_moments_pass *pass, const struct worker *worker) {
  int64_t words[SXL_MOMENT_WORDS] = {0};
  if (pass->kind == PASS_EXTENTS) {
    find_extents(pass, worker, words);
  } else {
    sum_products(pass, worker, words);
  }
  submit_tally(&pass->range, worker, words);
}

#endif
