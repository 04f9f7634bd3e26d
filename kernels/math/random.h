/* Random numbers that are pure functions of a seed, a particle's lineage, a turn and a place, from
 * Philox4x32-10 (Salmon, Moraes, Dror and Shaw, SC11). */
#ifndef SXL_KERNELS_MATH_RANDOM_H
#define SXL_KERNELS_MATH_RANDOM_H

#include "kernels/math/maths.h"

#define LOW_WORD 0xffffffffUL

/* 128 bits for each lane. Philox's words 0 and 1 are the halves of `low`, the lower first. */
struct block {
  real_bits low, high;
};

INLINE real_bits spread_bits(int64_t value) {
  return to_bits(SPLAT(0.0)) + (uint64_t)value;
}

/* Each word lies in the lower half of a lane. What gathers in the upper halves is never read. */
INLINE struct block philox(struct block counter, real_bits key) {
  real_bits words[4] = {counter.low, counter.low >> 32, counter.high, counter.high >> 32};
  real_bits keys[2] = {key, key >> 32};
  UNROLLED for (int round = 0; round < 10; ++round) {
    const real_bits first = word_product(words[0], spread_bits(0xd2511f53));
    const real_bits second = word_product(words[2], spread_bits(0xcd9e8d57));
    words[0] = (second >> 32) ^ words[1] ^ keys[0];
    words[1] = second;
    words[2] = (first >> 32) ^ words[3] ^ keys[1];
    words[3] = first;
    keys[0] += 0x9e3779b9UL;
    keys[1] += 0xbb67ae85UL;
  }
  const struct block result = {(words[0] & LOW_WORD) | (words[1] << 32),
                               (words[2] & LOW_WORD) | (words[3] << 32)};
  return result;
}

/* A particle's own stream of numbers. A seed, a lineage, a turn and a place are more bits than
 * Philox takes at once, so the first two are enciphered beforehand. */
struct random_key {
  real_bits key, offset;
};

INLINE struct random_key random_key_of(int64_t seed, real_bits particle_id, real_bits lineage) {
  const struct block identity = {particle_id, lineage};
  const struct block secret = philox(identity, spread_bits(seed));
  const struct random_key random_key = {secret.low, secret.high};
  return random_key;
}

/* Places that no element has, for the numbers that are drawn outside the line. */
enum { PLACE_OF_PRIMARIES = -1, PLACE_OF_SIGNALS = -2 };

/* An element that needs more than one block on a turn numbers its draws, from 0 to 2^32 - 1. The
 * numbers must not depend on whether the step is fused, nor on the other lanes. */
INLINE struct block random_block(struct random_key random_key, int64_t turn, int64_t place,
                                 int64_t draw) {
  const struct block counter = {random_key.offset ^ (uint64_t)turn,
                                spread_bits((int64_t)((uint64_t)place << 32 | (uint64_t)draw))};
  return philox(counter, random_key.key);
}

/* In (0, 1), from the highest 52 bits: the middle of one of 2^52 equal bins. */
INLINE real uniform(real_bits bits) {
  return from_bits((bits >> 12) | 0x3ff0000000000000UL) - (1.0 - 0x1p-53);
}

struct pair {
  real first, second;
};

/* Two independent standard normal numbers, after Box and Muller. They reach 8.5 sigma. */
INLINE struct pair gaussian_pair(struct block block) {
  const real radius = root(-2.0 * sxl_log(uniform(block.low)));
  const struct phasor phasor = sxl_phasor_of_cycles(uniform(block.high));
  const struct pair pair = {radius * phasor.cos, radius * phasor.sin};
  return pair;
}

#endif
