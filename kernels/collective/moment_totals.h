/* What the totals of a beam's moments hold, and what follows from them. Passes and the host read
 * them through the same functions, so both get the same bits.
 *
 * The first stage finds the extents. They give each factor a centre, and a scale, a power of two,
 * that brings it into [-1, 1]. The second sums the products, to 2^-62 of the largest possible. A
 * variance then has a relative rounding error of 2^-53 (1 + d^2), where d is the mean's distance
 * from the centre in deviations. A set may have a third stage, which sums again about the means if
 * a d exceeds 1/2. Each moment has the same bits whichever others are wanted. */
#ifndef SXL_KERNELS_COLLECTIVE_MOMENT_TOTALS_H
#define SXL_KERNELS_COLLECTIVE_MOMENT_TOTALS_H

#include "kernels/collective/totals.h"

enum { MEASURE_EXTENTS, MEASURE_SUMS, MEASURE_CENTRED_SUMS };

/* The factors are the coordinates, and then the weight. In a pair, the last stands for 1. */
enum {
  FACTOR_WEIGHT = SXL_PHASE_SPACE,
  FACTOR_ONE = SXL_PHASE_SPACE,
  SXL_MOMENT_FACTORS,
  SXL_MOMENT_PAIRS = SXL_MOMENT_FACTORS * (SXL_MOMENT_FACTORS + 1) / 2
};

/* The first stage's words are a sum, and then the keys of maxima. The extents are the greatest of
 * each factor and of its negative. A later stage has the sum of the charges, and then two limbs for
 * each pair. */
enum {
  POPULATION_COUNT,
  POPULATION_CHARGE,
  POPULATION_P0C,
  POPULATION_MINUS_P0C,
  POPULATION_WORDS,
  MOMENT_CHARGE = 0,
  MOMENT_LIMBS,
  MOST_EXTENT_WORDS = POPULATION_WORDS + 2 * SXL_MOMENT_FACTORS,
  MOST_SUM_WORDS = MOMENT_LIMBS + 2 * SXL_MOMENT_PAIRS
};

/* More particles would overflow the sums. Only several ranks together can hold so many. */
#define MOST_SUMMED_PARTICLES 2000000000
#define MOST_BEAM_CHARGE 1e150

/* ---- What is measured ----------------------------------------------------------------------- */

/* Factors and pairs are bits. Each pass has a constant set, so that it holds no other sums. */
struct moment_set {
  unsigned factors, pairs;
  int has_charge; /* The set includes the population's charge and p0c. */
  int stages;
};

/* The number of the pair a <= b. */
INLINE int moment_pair(int a, int b) {
  return a * SXL_MOMENT_FACTORS - a * (a - 1) / 2 + b - a;
}

INLINE int has_bit(unsigned bits, int bit) {
  return (bits >> bit & 1) != 0;
}

INLINE int bits_below(unsigned bits, int bit) {
  bits &= (1U << bit) - 1;
  bits -= bits >> 1 & 0x55555555U;
  bits = (bits & 0x33333333U) + (bits >> 2 & 0x33333333U);
  return (int)(((bits + (bits >> 4)) & 0x0f0f0f0fU) * 0x01010101U >> 24);
}

/* The means and variances of some coordinates. */
INLINE struct moment_set set_of_variances(unsigned coordinates, int stages) {
  struct moment_set set = {coordinates | 1U << FACTOR_WEIGHT, 0, 1, stages};
  UNROLLED for (int a = 0; a < SXL_MOMENT_FACTORS; ++a) {
    if (has_bit(set.factors, a)) {
      set.pairs |= 1U << moment_pair(a, a) | 1U << moment_pair(a, FACTOR_ONE);
    }
  }
  return set;
}

/* Each of these sets is measured by the pass of its name. */
INLINE struct moment_set population_set(void) {
  const struct moment_set set = {0, 0, 1, 1};
  return set;
}

/* A kick needs no third stage: of n equal particles, d^2 is at most about n / 4. */
INLINE struct moment_set sizes_set(void) {
  return set_of_variances(FIELD_BIT(FIELD_X) | FIELD_BIT(FIELD_Y) | FIELD_BIT(FIELD_ZETA), 2);
}

INLINE struct moment_set variances_set(void) {
  return set_of_variances(FIELD_BIT(SXL_PHASE_SPACE) - 1, 3);
}

INLINE struct moment_set moments_set(void) {
  const struct moment_set set = {(1U << SXL_MOMENT_FACTORS) - 1, (1U << SXL_MOMENT_PAIRS) - 1, 0,
                                 3};
  return set;
}

INLINE int extent_word(struct moment_set set, int factor) {
  return POPULATION_WORDS + 2 * bits_below(set.factors, factor);
}

INLINE int limb_word(struct moment_set set, int pair) {
  return MOMENT_LIMBS + 2 * bits_below(set.pairs, pair);
}

/* Where a stage's words start. The stage after the last gives the number of words. */
INLINE int stage_word(struct moment_set set, int stage) {
  return stage == MEASURE_EXTENTS ? 0
                                  : extent_word(set, SXL_MOMENT_FACTORS) +
                                        (stage - MEASURE_SUMS) * limb_word(set, SXL_MOMENT_PAIRS);
}

INLINE int moment_words(struct moment_set set) {
  return stage_word(set, set.stages);
}

/* ---- Scales --------------------------------------------------------------------------------- */

/* The power of two that scales magnitudes up to `reach` to less than 1. Only the last two octaves
 * of doubles end up larger, so that the inverse is a number too. */
INLINE double scale_for(double reach) {
  union sxl_word word;
  word.number = reach > 1e-300 ? (reach < 0x1p1021 ? reach : 0x1p1021) : 1e-300;
  word.integer = (2045 - (word.integer >> 52)) << 52;
  return word.number;
}

/* The inverse of a scale, without a division. */
INLINE double inverse_scale(double scale) {
  union sxl_word word;
  word.number = scale;
  word.integer = (2046L << 52) - word.integer;
  return word.number;
}

/* ---- The population ------------------------------------------------------------------------- */

/* A bound on the sum of the charges' magnitudes. */
INLINE double most_charge_in(GLOBAL const int64_t *totals) {
  return greatest_number(totals[POPULATION_CHARGE]) * (double)totals[POPULATION_COUNT];
}

/* Whether the particles, of which there are some, can make a field. It is found in one rest frame,
 * so they must agree on p0c. */
INLINE int is_one_beam(GLOBAL const int64_t *totals) {
  return greatest_number(totals[POPULATION_P0C]) ==
             -greatest_number(totals[POPULATION_MINUS_P0C]) &&
         most_charge_in(totals) <= MOST_BEAM_CHARGE &&
         totals[POPULATION_COUNT] <= MOST_SUMMED_PARTICLES;
}

/* A power of two. Charges times this, however they are split up, add up to less than 2^62. */
INLINE double charge_scale_in(GLOBAL const int64_t *totals) {
  const double most = most_charge_in(totals);
  return 0x1p62 * scale_for(most > 1.0 / MOST_BEAM_CHARGE ? most : 1.0 / MOST_BEAM_CHARGE);
}

struct sxl_population {
  int64_t count; /* The live particles. */
  double p0c, beta0, gamma0, charge_scale;
};

INLINE struct sxl_population population_in(GLOBAL const int64_t *totals, double mass0) {
  const double p0c = greatest_number(totals[POPULATION_P0C]);
  const double energy0 = sqrt(fma(p0c, p0c, mass0 * mass0));
  const struct sxl_population population = {totals[POPULATION_COUNT], p0c, p0c / energy0,
                                            energy0 / mass0, charge_scale_in(totals)};
  return population;
}

/* The change of px of the reference species, per V/m of the beam's transverse electric field in the
 * laboratory: q0 L / (p0c beta0 gamma0^2). The factor 1 / gamma0^2 comes from the magnetic
 * force. */
INLINE double kick_per_field_of(const struct sxl_population *population, double q0, double length) {
  return q0 * length /
         (population->p0c * population->beta0 * population->gamma0 * population->gamma0);
}

/* ---- The moments ---------------------------------------------------------------------------- */

/* The value of a sum that a pass has formed in two integer limbs. */
INLINE double value_of_limbs(GLOBAL const int64_t *limbs) {
  return ((double)limbs[0] + (double)limbs[1] * (1.0 / SXL_LIMB)) * (1.0 / SXL_LIMB);
}

/* A stage sums weight * a * b, where each factor is less its centre and times its scale. */
struct moment_basis {
  double centre[SXL_MOMENT_FACTORS], scale[SXL_MOMENT_FACTORS];
  int stage;
};

INLINE double sum_in(GLOBAL const int64_t *totals, struct moment_set set, int stage, int a, int b) {
  return value_of_limbs(totals + stage_word(set, stage) + limb_word(set, moment_pair(a, b)));
}

INLINE double scale_about(GLOBAL const int64_t *totals, struct moment_set set, int factor,
                          double centre) {
  const double above = fabs(greatest_number(totals[extent_word(set, factor)]) - centre);
  const double below = fabs(greatest_number(totals[extent_word(set, factor) + 1]) + centre);
  return scale_for(above > below ? above : below);
}

/* The basis of the second stage. */
INLINE struct moment_basis first_basis(GLOBAL const int64_t *totals, struct moment_set set) {
  struct moment_basis basis;
  basis.stage = MEASURE_SUMS;
  UNROLLED for (int a = 0; a < SXL_MOMENT_FACTORS; ++a) {
    basis.centre[a] = 0.0;
    if (has_bit(set.factors, a) && a != FACTOR_WEIGHT) {
      GLOBAL const int64_t *extents = totals + extent_word(set, a);
      basis.centre[a] = 0.5 * greatest_number(extents[0]) - 0.5 * greatest_number(extents[1]);
    }
    basis.scale[a] = has_bit(set.factors, a) ? scale_about(totals, set, a, basis.centre[a]) : 1.0;
  }
  return basis;
}

/* The basis of the sums that give the moments, once the second stage is done. */
INLINE struct moment_basis final_basis(GLOBAL const int64_t *totals, struct moment_set set) {
  struct moment_basis basis = first_basis(totals, set);
  UNROLLED for (int a = 0; a < SXL_PHASE_SPACE; ++a) {
    if (set.stages > MEASURE_CENTRED_SUMS && has_bit(set.factors, a)) {
      const double weight = sum_in(totals, set, MEASURE_SUMS, FACTOR_ONE, FACTOR_ONE);
      const double sum = sum_in(totals, set, MEASURE_SUMS, a, FACTOR_ONE);
      if (weight > 0.0 && 5.0 * sum * sum > weight * sum_in(totals, set, MEASURE_SUMS, a, a)) {
        basis.centre[a] += sum / weight * inverse_scale(basis.scale[a]);
        basis.scale[a] = scale_about(totals, set, a, basis.centre[a]);
        basis.stage = MEASURE_CENTRED_SUMS;
      }
    }
  }
  return basis;
}

INLINE double weight_in(GLOBAL const int64_t *totals, struct moment_set set) {
  return sum_in(totals, set, MEASURE_SUMS, FACTOR_ONE, FACTOR_ONE) *
         inverse_scale(scale_about(totals, set, FACTOR_WEIGHT, 0.0));
}

INLINE double charge_in(GLOBAL const int64_t *totals, struct moment_set set) {
  return (double)totals[stage_word(set, MEASURE_SUMS) + MOMENT_CHARGE] *
         inverse_scale(charge_scale_in(totals));
}

INLINE double offset_in(GLOBAL const int64_t *totals, struct moment_set set,
                        const struct moment_basis *basis, int a) {
  return sum_in(totals, set, basis->stage, a, FACTOR_ONE) /
         sum_in(totals, set, basis->stage, FACTOR_ONE, FACTOR_ONE);
}

/* The next three take the final basis of a beam that has weight. */
INLINE double mean_in(GLOBAL const int64_t *totals, struct moment_set set,
                      const struct moment_basis *basis, int a) {
  return basis->centre[a] + offset_in(totals, set, basis, a) * inverse_scale(basis->scale[a]);
}

/* For a <= b. */
INLINE double covariance_in(GLOBAL const int64_t *totals, struct moment_set set,
                            const struct moment_basis *basis, int a, int b) {
  const double scaled =
      (sum_in(totals, set, basis->stage, a, b) -
       offset_in(totals, set, basis, a) * sum_in(totals, set, basis->stage, b, FACTOR_ONE)) /
      sum_in(totals, set, basis->stage, FACTOR_ONE, FACTOR_ONE);
  return scaled * inverse_scale(basis->scale[a]) * inverse_scale(basis->scale[b]);
}

INLINE double deviation_in(GLOBAL const int64_t *totals, struct moment_set set,
                           const struct moment_basis *basis, int a) {
  const double variance = covariance_in(totals, set, basis, a, a);
  return variance < 0.0 ? 0.0 : sqrt(variance);
}

#endif
