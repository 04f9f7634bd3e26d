/* Passes over the particles at a barrier, and the sums and maxima that they form. All totals are
 * integers, so they depend neither on the order of the particles nor on how the particles are
 * shared out. */
#ifndef SXL_KERNELS_COLLECTIVE_TOTALS_H
#define SXL_KERNELS_COLLECTIVE_TOTALS_H

#include "kernels/auxiliary/pass.h"
#include "kernels/collective/lane_totals.h"
#include "kernels/state/adjacent.h"
#include "kernels/state/sampling.h"

/* The arrays that follow the fields. A pass's own arrays start at BARRIER_ARRAYS. */
enum { BARRIER_ORDER = SXL_FIELDS, BARRIER_TOTALS, BARRIER_ARRAYS };

/* The `count` entries of the index list, from `first`, that one call of a pass covers. Earlier
 * calls at the same barrier covered `before` entries. */
struct sxl_entry_range {
  int32_t first, count, before;
  int32_t place;  /* Of the element. */
  int32_t frozen; /* delta keeps its value. */
  int32_t sums, maxima, padding;
};

/* The particle at an entry of the range, or SXL_NONE if it is lost. */
INLINE int32_t live_particle(const struct sxl_entry_range *range, const struct worker *worker,
                             int64_t entry) {
  const int32_t index =
      ((GLOBAL const int32_t *)worker->arrays[BARRIER_ORDER])[range->first + entry];
  return integer_field(worker, FIELD_STATE)[index] > 0 ? index : SXL_NONE;
}

/* A macroparticle's charge, in units of the reference particle's. */
INLINE double charge_of(const struct worker *worker, int32_t index) {
  return real_field(worker, FIELD_WEIGHT)[index] * real_field(worker, FIELD_CHARGE_RATIO)[index];
}

/* The live particles among SXL_LANES entries of a range. They fill the first `count` lanes. The
 * other lanes repeat the first particle, so that they change no maximum. */
struct packet {
  int32_t index[SXL_LANES];
  int count;
  int adjacent; /* As are_adjacent() says. */
};

/* A worker's share of the packets of a range. */
INLINE struct share share_of_packets(const struct sxl_entry_range *range,
                                     const struct worker *worker) {
  return share_of(worker, ((int64_t)range->count + SXL_LANES - 1) / SXL_LANES);
}

/* Takes only the particles of a subset, as in a sampler. Gives whether there are any. */
INLINE int find_packet_in_subset(const struct sxl_entry_range *range, const struct worker *worker,
                                 int64_t item, int64_t first_id, int64_t id_count,
                                 struct packet *packet) {
  const int64_t first = item * SXL_LANES;
#if SXL_MOVES_VECTORS
  const int32_t *entries = (const int32_t *)worker->arrays[BARRIER_ORDER] + range->first + first;
  if (first_id == SXL_NONE && first + SXL_LANES <= range->count &&
      are_adjacent(entries, integer_field(worker, FIELD_STATE))) {
    __builtin_memcpy(packet->index, entries, sizeof packet->index);
    packet->count = SXL_LANES;
    packet->adjacent = 1;
    return 1;
  }
#endif
  packet->count = packet->adjacent = 0;
  for (int lane = 0; lane < SXL_LANES && first + lane < range->count; ++lane) {
    const int32_t index = live_particle(range, worker, first + lane);
    if (index != SXL_NONE &&
        (first_id == SXL_NONE ||
         is_in_subset(integer_field(worker, FIELD_PARTICLE_ID)[index], first_id, id_count))) {
      packet->index[SXL_LANES > 1 ? packet->count : 0] = index;
      ++packet->count;
    }
  }
  if (packet->count == 0) {
    return 0;
  }
  for (int lane = 1; lane < SXL_LANES; ++lane) {
    packet->index[lane] = packet->index[lane < packet->count ? lane : 0];
  }
  return 1;
}

INLINE int find_packet(const struct sxl_entry_range *range, const struct worker *worker,
                       int64_t item, struct packet *packet) {
  return find_packet_in_subset(range, worker, item, SXL_NONE, 0, packet);
}

INLINE real packet_field(const struct worker *worker, const struct packet *packet, int field) {
#if SXL_MOVES_VECTORS
  if (packet->adjacent) {
    return load_vector(real_field(worker, field) + packet->index[0]);
  }
#endif
  union lanes values;
  UNROLLED for (int lane = 0; lane < SXL_LANES; ++lane) {
    values.lane[lane] = real_field(worker, field)[packet->index[lane]];
  }
  return values.all;
}

/* Puts 0 in the lanes that only repeat a particle, so that they change no sum. */
INLINE real without_repeats(const struct packet *packet, real values) {
  if (SXL_LANES == 1 || packet->count == SXL_LANES) {
    return values;
  }
  union lanes numbers;
  UNROLLED for (int lane = 0; lane < SXL_LANES; ++lane) {
    numbers.lane[lane] = (double)lane;
  }
  return CHOOSE(LESS(numbers.all, (double)packet->count), values, 0.0);
}

INLINE real packet_charges(const struct worker *worker, const struct packet *packet) {
  return packet_field(worker, packet, FIELD_WEIGHT) *
         packet_field(worker, packet, FIELD_CHARGE_RATIO);
}

/* A key is an integer that is ordered as its double is. This function takes the bits of a double to
 * its key, and back. */
INLINE int64_t reflect_negative(int64_t bits) {
  return bits < 0 ? bits ^ 0x7fffffffffffffffL : bits;
}

INLINE int64_t key_of(double number) {
  union sxl_word word;
  word.number = number;
  return reflect_negative(word.integer);
}

INLINE double number_of_key(int64_t key) {
  union sxl_word word;
  word.integer = reflect_negative(key);
  return word.number;
}

INLINE int64_t combine(int is_sum, int64_t a, int64_t b) {
  if (is_sum) {
    return a + b;
  }
  return a > b ? a : b;
}

/* Stores a worker's part of a tally: its sums, and then its maxima. Every worker must call this
 * exactly once. */
INLINE void submit_tally(const struct sxl_entry_range *range, const struct worker *worker,
                         const int64_t *words) {
  const int count = range->sums + range->maxima;
  GLOBAL int64_t *row =
      (GLOBAL int64_t *)worker->arrays[BARRIER_TOTALS] + worker->index / worker->threads * count;
  for (int word = 0; word < count; ++word) {
#if SXL_STAGED
    barrier(CLK_LOCAL_MEM_FENCE);
    worker->stage[worker->thread].integer = words[word];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (worker->thread == 0) {
      int64_t total = words[word];
      for (int thread = 1; thread < SXL_THREADS; ++thread) {
        total = combine(word < range->sums, total, worker->stage[thread].integer);
      }
      row[word] = total;
    }
#else
    /* `words` has `count`. NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign) */
    row[word] = words[word];
#endif
  }
}

#if defined(__OPENCL_VERSION__) && defined(cl_khr_int64_base_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

/* Adds to one word of a deposit, which all workers share. */
INLINE void add_to_deposit(const struct worker *worker, int64_t word, int64_t amount) {
#ifndef __OPENCL_VERSION__
  if (worker->own_deposit) {
    worker->own_deposit[word] += amount;
    return;
  }
#endif
  GLOBAL int64_t *total = (GLOBAL int64_t *)worker->arrays[BARRIER_TOTALS] + word;
#if !defined(__OPENCL_VERSION__)
  if (worker->count == 1) {
    *total += amount;
  } else {
    __atomic_fetch_add(total, amount, __ATOMIC_RELAXED);
  }
#elif defined(cl_khr_int64_base_atomics) && !defined(SXL_NARROW_ATOMICS)
  atom_add(total, amount);
#else
  /* The thread that overflows the low half adds the carry, so the sum is right once all threads
   * have finished. */
  GLOBAL uint *halves = (GLOBAL uint *)total;
  const int low = as_uint2(1L).x == 1 ? 0 : 1;
  const uint before = atomic_add(halves + low, (uint)amount);
  const uint high = (uint)(amount >> 32) + (before + (uint)amount < before);
  if (high != 0) {
    atomic_add(halves + 1 - low, high);
  }
#endif
}

/* The first sum of a pass that kicks. The pass's own sums follow. */
enum { KICK_LOST, KICK_SUMS };

/* Kicks a particle, by amounts that hold for the reference species. If the result is not physical,
 * the particle is lost with its coordinates unchanged, and the function gives 1 for the sum
 * KICK_LOST. */
INLINE int kick_particle(const struct sxl_entry_range *range, const struct worker *worker,
                         int32_t index, double kick_x, double kick_y, double kick_delta) {
  const double chi =
      real_field(worker, FIELD_CHARGE_RATIO)[index] / real_field(worker, FIELD_MASS_RATIO)[index];
  const double px = real_field(worker, FIELD_PX)[index] + chi * kick_x;
  const double py = real_field(worker, FIELD_PY)[index] + chi * kick_y;
  const double delta =
      real_field(worker, FIELD_DELTA)[index] + (range->frozen ? 0.0 : chi * kick_delta);
  if (!(0.0 * px + 0.0 * py + 0.0 * delta == 0.0 && delta > -1.0)) {
    integer_field(worker, FIELD_STATE)[index] = -CAUSE_UNPHYSICAL;
    integer_field(worker, FIELD_AT_ELEMENT)[index] = range->place;
    return 1;
  }
  real_field(worker, FIELD_PX)[index] = px;
  real_field(worker, FIELD_PY)[index] = py;
  real_field(worker, FIELD_DELTA)[index] = delta;
  return 0;
}

/* Does kick_particle() with no kick of delta for a whole packet, and gives the number lost. */
INLINE int kick_packet(const struct sxl_entry_range *range, const struct worker *worker,
                       const struct packet *packet, real kick_x, real kick_y) {
#if SXL_MOVES_VECTORS
  if (packet->adjacent) {
    const real chi = packet_field(worker, packet, FIELD_CHARGE_RATIO) /
                     packet_field(worker, packet, FIELD_MASS_RATIO);
    const real px = packet_field(worker, packet, FIELD_PX) + chi * kick_x;
    const real py = packet_field(worker, packet, FIELD_PY) + chi * kick_y;
    /* The sum decides the sign of a zero, as it does in kick_particle(). */
    const real delta =
        packet_field(worker, packet, FIELD_DELTA) + (range->frozen ? SPLAT(0.0) : chi * 0.0);
    if (!ANY_LANE(opposite(EQUAL(0.0 * px + 0.0 * py + 0.0 * delta, 0.0) & LESS(-1.0, delta)))) {
      store_vector(real_field(worker, FIELD_PX) + packet->index[0], px);
      store_vector(real_field(worker, FIELD_PY) + packet->index[0], py);
      store_vector(real_field(worker, FIELD_DELTA) + packet->index[0], delta);
      return 0;
    }
  }
#endif
  int lost = 0;
  for (int lane = 0; lane < SXL_LANES && lane < packet->count; ++lane) {
    lost += kick_particle(range, worker, packet->index[lane], lane_of(kick_x, lane),
                          lane_of(kick_y, lane), 0.0);
  }
  return lost;
}

struct sxl_clear_pass {
  int64_t words;
};

INLINE void pass_clear(const struct sxl_clear_pass *pass, const struct worker *worker) {
  const struct share share = share_of(worker, pass->words);
  EACH_ITEM (word, share) {
    ((GLOBAL int64_t *)worker->arrays[0])[word] = 0;
  }
}

/* One sum, and the keys of three maxima. */
enum {
  POPULATION_COUNT,
  POPULATION_CHARGE,
  POPULATION_P0C,
  POPULATION_MINUS_P0C,
  POPULATION_WORDS
};

struct sxl_population_pass {
  struct sxl_entry_range range;
};

INLINE void pass_population(const struct sxl_population_pass *pass, const struct worker *worker) {
  integers charge = keys_of(SPLAT(-(double)INFINITY));
  integers p0c = charge;
  integers minus_p0c = charge;
  int64_t count = 0;
  const struct share share = share_of_packets(&pass->range, worker);
  EACH_ITEM (item, share) {
    struct packet packet;
    if (find_packet(&pass->range, worker, item, &packet)) {
      const integers keys = keys_of(packet_field(worker, &packet, FIELD_P0C));
      count += packet.count;
      charge = greater_keys(charge, keys_of(magnitude(packet_charges(worker, &packet))));
      p0c = greater_keys(p0c, keys);
      minus_p0c = greater_keys(minus_p0c, ~keys);
    }
  }
  const int64_t words[POPULATION_WORDS] = {count, greatest_of_lanes(charge), greatest_of_lanes(p0c),
                                           greatest_of_lanes(minus_p0c)};
  submit_tally(&pass->range, worker, words);
}

#endif
