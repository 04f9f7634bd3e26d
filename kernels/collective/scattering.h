/* Intrabeam scattering, as friction and diffusion in each mode of the beam. Both are proportional
 * to the line density about a particle, which the first of two passes measures in slices. */
#ifndef SXL_KERNELS_COLLECTIVE_SCATTERING_H
#define SXL_KERNELS_COLLECTIVE_SCATTERING_H

#include "kernels/collective/totals.h"
#include "kernels/math/random.h"

/* The pass that deposits has one sum, which counts the particles of other species. */
struct sxl_scattering_pass {
  struct sxl_entry_range range;
  int32_t deposits, padding;
  int64_t seed, turn, slices;
  double low, slices_per_metre;
  double period; /* zeta is folded into this length, unless it is 0. */
  double charge_scale;
  double centre[SXL_PHASE_SPACE];
  /* From normalised coordinates to x, px, y and py less the dispersive orbit, and back. */
  double normalizer[FIELD_ZETA][FIELD_ZETA], inverse[FIELD_ZETA][FIELD_ZETA];
  double dispersion[FIELD_ZETA];
  /* For the two transverse modes and for delta: the decrement of the amplitude by friction, per
   * unit of a slice's deposit; and the variance at which diffusion would balance it. */
  double decrements[3], variances[3];
};

INLINE int64_t slice_of_particle(const struct sxl_scattering_pass *pass,
                                 const struct worker *worker, int32_t index) {
  double offset = real_field(worker, FIELD_ZETA)[index] - pass->low;
  if (pass->period > 0.0) {
    offset -= pass->period * floor(offset / pass->period);
  }
  const double slice = offset * pass->slices_per_metre;
  return slice < (double)pass->slices ? (slice > 0.0 ? (int64_t)slice : 0) : pass->slices - 1;
}

INLINE int64_t deposit_of_particle(const struct sxl_scattering_pass *pass,
                                   const struct worker *worker, int32_t index) {
  return (int64_t)(pass->charge_scale * charge_of(worker, index));
}

INLINE void deposit_slices(const struct sxl_scattering_pass *pass, const struct worker *worker) {
  int64_t others = 0;
  const struct share share = share_of(worker, pass->range.count);
  EACH_ITEM (entry, share) {
    const int32_t index = live_particle(&pass->range, worker, entry);
    if (index != SXL_NONE) {
      add_to_deposit(worker, slice_of_particle(pass, worker, index),
                     deposit_of_particle(pass, worker, index));
      others += real_field(worker, FIELD_CHARGE_RATIO)[index] != 1.0 ||
                real_field(worker, FIELD_MASS_RATIO)[index] != 1.0;
    }
  }
  submit_tally(&pass->range, worker, &others, 1);
}

/* The change of one coordinate in an Ornstein-Uhlenbeck process. 1 - exp(-d) is a Pade approximant,
 * which keeps its digits for a small decrement and stays below 1 for a large one. */
INLINE real scattered(const struct sxl_scattering_pass *pass, int mode, real neighbours, real value,
                      real normal) {
  const real decrement = pass->decrements[mode] * neighbours;
  const real growth = decrement + 0.5 * decrement * decrement;
  const real lost = growth / (1.0 + growth);
  return root(pass->variances[mode] * lost * (2.0 - lost)) * normal - lost * value;
}

INLINE void scatter_packet(const struct sxl_scattering_pass *pass, const struct worker *worker,
                           const struct packet *packet) {
  GLOBAL const int64_t *deposit = (GLOBAL const int64_t *)worker->arrays[BARRIER_DEPOSIT];
  union bit_lanes id;
  union bit_lanes lineage;
  union lanes neighbours;
  for (int lane = 0; lane < SXL_LANES; ++lane) {
    const int32_t index = packet->index[lane];
    id.lane[lane] = integer_field(worker, FIELD_PARTICLE_ID)[index];
    lineage.lane[lane] =
        worker->arrays[FIELD_LINEAGE] ? integer_field(worker, FIELD_LINEAGE)[index] : 0;
    /* Without the particle's own charge, the density has no bias however thin the slices are. */
    neighbours.lane[lane] = (double)(deposit[slice_of_particle(pass, worker, index)] -
                                     deposit_of_particle(pass, worker, index));
  }
  const struct random_key random_key = random_key_of(pass->seed, id.all, lineage.all);
  real normals[SXL_PHASE_SPACE];
  UNROLLED for (int mode = 0; mode < 3; ++mode) {
    const struct pair pair =
        gaussian_pair(random_block(random_key, pass->turn, pass->range.place, mode));
    const int first = 2 * mode;
    normals[first] = pair.first;
    normals[first + 1] = pair.second;
  }

  const real delta = packet_field(worker, packet, FIELD_DELTA);
  const real offset = delta - pass->centre[FIELD_DELTA];
  const real kick = pass->range.frozen
                        ? SPLAT(0.0)
                        : scattered(pass, 2, neighbours.all, offset, normals[FIELD_DELTA]);
  real betatron[FIELD_ZETA];
  real now[FIELD_ZETA];
  UNROLLED for (int a = 0; a < FIELD_ZETA; ++a) {
    const real before = packet_field(worker, packet, a);
    betatron[a] = before - pass->centre[a] - pass->dispersion[a] * offset;
    now[a] = before + pass->dispersion[a] * kick;
  }
  UNROLLED for (int b = 0; b < FIELD_ZETA; ++b) {
    real normalized = SPLAT(0.0);
    UNROLLED for (int a = 0; a < FIELD_ZETA; ++a) {
      normalized = FMA(pass->inverse[b][a], betatron[a], normalized);
    }
    const real change = scattered(pass, b / 2, neighbours.all, normalized, normals[b]);
    UNROLLED for (int a = 0; a < FIELD_ZETA; ++a) {
      now[a] = FMA(pass->normalizer[a][b], change, now[a]);
    }
  }

  /* This is NaN if any coordinate is not finite. */
  const real checked = delta + kick + 0.0 * (now[0] + now[1] + now[2] + now[3]);
  for (int lane = 0; lane < SXL_LANES && lane < packet->count; ++lane) {
    if (!(lane_of(checked, lane) > -1.0)) {
      lose_particle(&pass->range, worker, packet->index[lane], CAUSE_UNPHYSICAL);
      continue;
    }
    UNROLLED for (int a = 0; a < FIELD_ZETA; ++a) {
      real_field(worker, a)[packet->index[lane]] = lane_of(now[a], lane);
    }
    real_field(worker, FIELD_DELTA)[packet->index[lane]] = lane_of(checked, lane);
  }
}

INLINE void pass_scattering(const struct sxl_scattering_pass *pass, const struct worker *worker) {
  if (pass->deposits) {
    deposit_slices(pass, worker);
    return;
  }
  const struct share share = share_of_packets(&pass->range, worker);
  EACH_ITEM (item, share) {
    struct packet packet;
    if (find_packet(&pass->range, worker, item, &packet)) {
      scatter_packet(pass, worker, &packet);
    }
  }
}

#endif
