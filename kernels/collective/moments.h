/* The passes that measure a beam, in the stages that moment_totals.h describes. */
#ifndef SXL_KERNELS_COLLECTIVE_MOMENTS_H
#define SXL_KERNELS_COLLECTIVE_MOMENTS_H

#include "kernels/collective/moment_totals.h"

struct sxl_moments_pass {
  struct sxl_entry_range range;
  int64_t first_id, id_count; /* As in a sampler. */
  int32_t stage, padding;
};

#define sxl_population_pass sxl_moments_pass
#define sxl_sizes_pass sxl_moments_pass
#define sxl_variances_pass sxl_moments_pass

INLINE real moment_factor(const struct worker *worker, const struct packet *packet, int a) {
  return packet_field(worker, packet, a < SXL_PHASE_SPACE ? a : FIELD_WEIGHT);
}

INLINE unsigned fields_of(struct moment_set set) {
  return (set.factors & ~(1U << FACTOR_WEIGHT)) | FIELD_BIT(FIELD_WEIGHT) |
         (set.has_charge ? FIELD_BIT(FIELD_CHARGE_RATIO) : 0);
}

INLINE void widen_extents(integers *keys, real values) {
  const integers own = keys_of(values);
  keys[0] = greater_keys(keys[0], own);
  keys[1] = greater_keys(keys[1], ~own);
}

/* After a halt this counts no particle, so the barrier's later passes do nothing. */
INLINE void find_extents(const struct sxl_moments_pass *pass, const struct worker *worker,
                         struct moment_set set) {
  if (*count_in(worker, COUNT_HALTS) != 0) {
    return;
  }
  integers keys[MOST_EXTENT_WORDS];
  UNROLLED for (int word = 0; word < MOST_EXTENT_WORDS; ++word) {
    keys[word] = keys_of(SPLAT(-(double)INFINITY));
  }
  int64_t count = 0;
  const struct share share = share_of_packets(&pass->range, worker);
  EACH_ITEM (item, share) {
    prefetch_packet(&pass->range, worker, item, item + share.stride, fields_of(set));
    struct packet packet;
    if (!find_packet_in_subset(&pass->range, worker, item, pass->first_id, pass->id_count,
                               &packet)) {
      continue;
    }
    count += packet.count;
    if (set.has_charge) {
      keys[POPULATION_CHARGE] = greater_keys(keys[POPULATION_CHARGE],
                                             keys_of(magnitude(packet_charges(worker, &packet))));
      widen_extents(keys + POPULATION_P0C, packet_field(worker, &packet, FIELD_P0C));
    }
    UNROLLED for (int a = 0; a < SXL_MOMENT_FACTORS; ++a) {
      if (has_bit(set.factors, a)) {
        widen_extents(keys + extent_word(set, a), moment_factor(worker, &packet, a));
      }
    }
  }
  int64_t words[MOST_EXTENT_WORDS];
  UNROLLED for (int word = 0; word < MOST_EXTENT_WORDS; ++word) {
    words[word] = word == POPULATION_COUNT ? count : greatest_of_lanes(keys[word]);
  }
  submit_tally(&pass->range, worker, words, extent_word(set, SXL_MOMENT_FACTORS));
}

INLINE void add_products(const struct worker *worker, const struct packet *packet,
                         struct moment_set set, const struct moment_basis *basis, integers *sums) {
  real factors[SXL_MOMENT_FACTORS];
  UNROLLED for (int a = 0; a < SXL_MOMENT_FACTORS; ++a) {
    factors[a] = SPLAT(0.0);
    if (has_bit(set.factors, a)) {
      factors[a] = (moment_factor(worker, packet, a) - basis->centre[a]) * basis->scale[a];
    }
  }
  const real weight = without_repeats(packet, factors[FACTOR_WEIGHT] * SXL_LIMB);
  factors[FACTOR_ONE] = SPLAT(1.0);
  UNROLLED for (int a = 0; a < SXL_MOMENT_FACTORS; ++a) {
    UNROLLED for (int b = 0; b < SXL_MOMENT_FACTORS; ++b) {
      if (b >= a && has_bit(set.pairs, moment_pair(a, b))) {
        add_to_lane_limbs(sums + limb_word(set, moment_pair(a, b)),
                          weight * factors[a] * factors[b]);
      }
    }
  }
}

/* A GPU begins with the particles that it has met last, since its cache still holds them. */
INLINE int64_t backwards(struct share share, int64_t item) {
  return SXL_STAGED ? share.end - 1 - item : item;
}

INLINE void sum_products(const struct sxl_moments_pass *pass, const struct worker *worker,
                         struct moment_set set) {
  const struct share share = share_of_packets(&pass->range, worker);
  prefetch_packet(&pass->range, worker, backwards(share, share.begin),
                  backwards(share, share.begin + share.stride), fields_of(set));
  GLOBAL const int64_t *totals = totals_of(&pass->range, worker);
  const struct moment_basis basis =
      pass->stage == MEASURE_SUMS ? first_basis(totals, set) : final_basis(totals, set);
  const int64_t count = totals[POPULATION_COUNT];
  if (basis.stage != pass->stage || count == 0 || count > MOST_SUMMED_PARTICLES ||
      (set.has_charge && !is_one_beam(totals))) {
    return;
  }
  const double charge_scale = set.has_charge ? charge_scale_in(totals) : 0.0;
  integers sums[MOST_SUM_WORDS];
  UNROLLED for (int word = 0; word < MOST_SUM_WORDS; ++word) {
    sums[word] = signed_bits(SPLAT(0.0));
  }
  EACH_ITEM (item, share) {
    prefetch_packet(&pass->range, worker, backwards(share, item + share.stride),
                    backwards(share, item + 2 * share.stride), fields_of(set));
    struct packet packet;
    if (find_packet_in_subset(&pass->range, worker, backwards(share, item), pass->first_id,
                              pass->id_count, &packet)) {
      if (set.has_charge) {
        sums[MOMENT_CHARGE] += large_whole_part(
            without_repeats(&packet, charge_scale * packet_charges(worker, &packet)));
      }
      add_products(worker, &packet, set, &basis, sums);
    }
  }
  int64_t words[MOST_SUM_WORDS];
  UNROLLED for (int word = 0; word < MOST_SUM_WORDS; ++word) {
    words[word] = sum_of_lanes(sums[word]);
  }
  submit_tally(&pass->range, worker, words, limb_word(set, SXL_MOMENT_PAIRS));
}

INLINE void measure_beam(const struct sxl_moments_pass *pass, const struct worker *worker,
                         struct moment_set set) {
  if (pass->stage == MEASURE_EXTENTS) {
    find_extents(pass, worker, set);
  } else {
    sum_products(pass, worker, set);
  }
}

INLINE void pass_population(const struct sxl_moments_pass *pass, const struct worker *worker) {
  find_extents(pass, worker, population_set());
}

INLINE void pass_sizes(const struct sxl_moments_pass *pass, const struct worker *worker) {
  measure_beam(pass, worker, sizes_set());
}

INLINE void pass_variances(const struct sxl_moments_pass *pass, const struct worker *worker) {
  measure_beam(pass, worker, variances_set());
}

INLINE void pass_moments(const struct sxl_moments_pass *pass, const struct worker *worker) {
  measure_beam(pass, worker, moments_set());
}

#endif
