/* How a pass finds the particles at a barrier, and kicks them. */
#ifndef SXL_KERNELS_COLLECTIVE_PACKETS_H
#define SXL_KERNELS_COLLECTIVE_PACKETS_H

#include "kernels/auxiliary/pass.h"
#include "kernels/state/adjacent.h"
#include "kernels/state/sampling.h"

/* The arrays that follow the fields. A pass's own arrays start at BARRIER_ARRAYS. */
enum {
  BARRIER_ORDER = SXL_FIELDS,
  BARRIER_COUNTS, /* Those of a launch. */
  BARRIER_TOTALS,
  BARRIER_DEPOSIT,
  BARRIER_ARRAYS
};

/* The `count` entries of the index list, from `first`, that one call of a pass covers. Earlier
 * calls at the same barrier covered `before` entries. */
struct sxl_entry_range {
  int32_t first, count, before;
  int32_t place;  /* Of the element. */
  int32_t frozen; /* delta keeps its value. */
  int32_t totals; /* Where the barrier's own totals start, in words. */
  /* The pass's tally is `sums` and then `maxima` words, from the word `tally` of those totals. */
  int32_t tally, sums, maxima, padding;
};

INLINE GLOBAL int32_t *count_in(const struct worker *worker, int counter) {
  return (GLOBAL int32_t *)worker->arrays[BARRIER_COUNTS] + counter;
}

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

/* Asks for some real fields, given as bits, of a packet that a GPU's thread will soon take, and for
 * the entry of the packet `after` that. It would otherwise wait for the index, the state and the
 * fields, one after the other. */
INLINE void prefetch_packet(const struct sxl_entry_range *range, const struct worker *worker,
                            int64_t item, int64_t after, unsigned fields) {
#if SXL_STAGED
  GLOBAL const int32_t *order =
      (GLOBAL const int32_t *)worker->arrays[BARRIER_ORDER] + range->first;
  if (after >= 0 && after < range->count) {
    prefetch(order + after, 1);
  }
  if (item >= 0 && item < range->count) {
    const int32_t index = order[item];
    UNROLLED for (int field = 0; field <= FIELD_STATE; ++field) {
      if (field == FIELD_STATE || (fields & FIELD_BIT(field))) {
        prefetch(real_field(worker, field) + index, 1);
      }
    }
  }
#else
  (void)range, (void)worker, (void)item, (void)after, (void)fields;
#endif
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

INLINE void lose_particle(const struct sxl_entry_range *range, const struct worker *worker,
                          int32_t index, int cause) {
  integer_field(worker, FIELD_STATE)[index] = -cause;
  integer_field(worker, FIELD_AT_ELEMENT)[index] = range->place;
  (void)fetch_and_increment(count_in(worker, COUNT_BARRIER_LOSSES));
}

/* Kicks a particle, by amounts that hold for the reference species. If the result is not physical,
 * the particle is lost with its coordinates unchanged. */
INLINE void kick_particle(const struct sxl_entry_range *range, const struct worker *worker,
                          int32_t index, double kick_x, double kick_y, double kick_delta) {
  const double chi =
      real_field(worker, FIELD_CHARGE_RATIO)[index] / real_field(worker, FIELD_MASS_RATIO)[index];
  const double px = real_field(worker, FIELD_PX)[index] + chi * kick_x;
  const double py = real_field(worker, FIELD_PY)[index] + chi * kick_y;
  const double delta =
      real_field(worker, FIELD_DELTA)[index] + (range->frozen ? 0.0 : chi * kick_delta);
  if (!(0.0 * px + 0.0 * py + 0.0 * delta == 0.0 && delta > -1.0)) {
    lose_particle(range, worker, index, CAUSE_UNPHYSICAL);
    return;
  }
  real_field(worker, FIELD_PX)[index] = px;
  real_field(worker, FIELD_PY)[index] = py;
  real_field(worker, FIELD_DELTA)[index] = delta;
}

/* Does kick_particle() across the beam alone, for a whole packet. */
INLINE void kick_packet(const struct sxl_entry_range *range, const struct worker *worker,
                        const struct packet *packet, real kick_x, real kick_y) {
  const real chi = packet_field(worker, packet, FIELD_CHARGE_RATIO) /
                   packet_field(worker, packet, FIELD_MASS_RATIO);
  const real px = packet_field(worker, packet, FIELD_PX) + chi * kick_x;
  const real py = packet_field(worker, packet, FIELD_PY) + chi * kick_y;
  const real unsound = 0.0 * px + 0.0 * py;
#if SXL_MOVES_VECTORS
  if (packet->adjacent && !ANY_LANE(opposite(EQUAL(unsound, 0.0)))) {
    store_vector(real_field(worker, FIELD_PX) + packet->index[0], px);
    store_vector(real_field(worker, FIELD_PY) + packet->index[0], py);
    return;
  }
#endif
  for (int lane = 0; lane < SXL_LANES && lane < packet->count; ++lane) {
    if (lane_of(unsound, lane) == 0.0) {
      real_field(worker, FIELD_PX)[packet->index[lane]] = lane_of(px, lane);
      real_field(worker, FIELD_PY)[packet->index[lane]] = lane_of(py, lane);
    } else {
      lose_particle(range, worker, packet->index[lane], CAUSE_UNPHYSICAL);
    }
  }
}

/* Makes all that is queued behind this pass do nothing, so that the particles wait here for the
 * host to report a fault. */
INLINE void halt(const struct worker *worker) {
  if (worker->index == 0) {
    *count_in(worker, COUNT_HALTS) = 1;
  }
}

#endif
