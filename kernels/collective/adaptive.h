/* Frozen space charge whose operands were just taken from the beam that it kicks. */
#ifndef SXL_KERNELS_COLLECTIVE_ADAPTIVE_H
#define SXL_KERNELS_COLLECTIVE_ADAPTIVE_H

#include "kernels/collective/totals.h"
#include "kernels/maps/space_charge.h"

enum { ADAPTIVE_WEIGH, ADAPTIVE_DEPOSIT, ADAPTIVE_KICK };
enum { ADAPTIVE_OPERANDS = BARRIER_ARRAYS, ADAPTIVE_TABLES, ADAPTIVE_PROFILE };
enum { ADAPTIVE_CHARGE = KICK_SUMS, ADAPTIVE_OUTSIDE, ADAPTIVE_SUMS };

struct sxl_adaptive_pass {
  struct sxl_entry_range range;
  double charge_scale;
  int32_t step, density;
  int32_t binned, padding; /* The density is the charge that was deposited at a table's points. */
};

/* The zeta of a table's point, or of the nearest end if the point is beyond the table. */
INLINE double point_of_table(GLOBAL const double *table, int64_t point) {
  return point >= (int64_t)table[DENSITY_PIECES]
             ? table[DENSITY_END]
             : table[DENSITY_HEAD + DENSITY_PIECE_WORDS * (point > 0 ? point : 0)];
}

/* The point before a particle, or SXL_NONE, and how far the particle is towards the next. */
struct bin {
  int64_t point;
  double fraction;
};

INLINE struct bin density_bin(GLOBAL const double *table, double z) {
  struct bin bin = {find_density_piece(table, z), 0.0};
  if (bin.point != SXL_NONE) {
    const double start = point_of_table(table, bin.point);
    bin.fraction = (z - start) / (point_of_table(table, bin.point + 1) - start);
  }
  return bin;
}

INLINE double binned_density(const struct worker *worker, GLOBAL const double *table,
                             int64_t point) {
  const int64_t charge = ((GLOBAL const int64_t *)worker->arrays[ADAPTIVE_PROFILE])[point];
  return 2.0 * (double)charge /
         (point_of_table(table, point + 1) - point_of_table(table, point - 1));
}

INLINE GLOBAL const double *profile_table(const struct worker *worker, op_pointer k) {
  return (GLOBAL const double *)worker->arrays[ADAPTIVE_TABLES] +
         (int64_t)k[SPACE_CHARGE_TABLE].number;
}

INLINE struct bin bin_of_particle(const struct worker *worker, op_pointer k, int32_t index) {
  return density_bin(profile_table(worker, k),
                     real_field(worker, FIELD_ZETA)[index] - k[SPACE_CHARGE_CENTRE].number);
}

INLINE void bin_particle(const struct sxl_adaptive_pass *pass, const struct worker *worker,
                         op_pointer k, int32_t index, double charge, int64_t *sums) {
  const struct bin bin = bin_of_particle(worker, k, index);
  sums[ADAPTIVE_OUTSIDE] += bin.point == SXL_NONE;
  if (bin.point != SXL_NONE && pass->step == ADAPTIVE_DEPOSIT) {
    add_to_deposit(worker, bin.point, (int64_t)(charge * (1.0 - bin.fraction)));
    add_to_deposit(worker, bin.point + 1, (int64_t)(charge * bin.fraction));
  }
}

/* Gives each particle's scaled charge, rounded towards zero. */
INLINE integers weigh_packet(const struct sxl_adaptive_pass *pass, const struct worker *worker,
                             op_pointer k, const struct packet *packet, int64_t *sums) {
  const real charges = without_repeats(packet, pass->charge_scale * packet_charges(worker, packet));
  for (int lane = 0; pass->binned && lane < SXL_LANES && lane < packet->count; ++lane) {
    bin_particle(pass, worker, k, packet->index[lane], lane_of(charges, lane), sums);
  }
  return large_whole_part(charges);
}

/* Gives the number lost. */
INLINE int kick_lanes(const struct sxl_adaptive_pass *pass, const struct worker *worker,
                      op_pointer k, const struct packet *packet) {
  union lanes factor;
  factor.all = SPLAT(pass->binned ? 0.0 : 1.0);
  for (int lane = 0; pass->binned && lane < SXL_LANES; ++lane) {
    const struct bin bin = bin_of_particle(worker, k, packet->index[lane]);
    if (bin.point != SXL_NONE) {
      GLOBAL const double *table = profile_table(worker, k);
      factor.lane[lane] = (1.0 - bin.fraction) * binned_density(worker, table, bin.point) +
                          bin.fraction * binned_density(worker, table, bin.point + 1);
    }
  }
  const real density =
      factor.all * line_density((GLOBAL const double *)worker->arrays[ADAPTIVE_TABLES],
                                pass->binned ? DENSITY_CONSTANT : pass->density, k,
                                packet_field(worker, packet, FIELD_ZETA));
  struct ray ray = {packet_field(worker, packet, FIELD_X),
                    SPLAT(0.0),
                    packet_field(worker, packet, FIELD_Y),
                    SPLAT(0.0),
                    SPLAT(0.0),
                    SPLAT(0.0)};
  gaussian_kick(&ray, k[SPACE_CHARGE_STRENGTH].number * density, k + SPACE_CHARGE_BEAM);
  return kick_packet(&pass->range, worker, packet, ray.u, ray.v);
}

/* The op's maps read their operands from where ops lie, which on a GPU is local memory. */
INLINE op_pointer staged_operands(const struct worker *worker) {
  GLOBAL const union sxl_word *k = (GLOBAL const union sxl_word *)worker->arrays[ADAPTIVE_OPERANDS];
#if SXL_STAGED
  for (int word = worker->thread; word < SPACE_CHARGE_WORDS; word += worker->threads) {
    worker->stage[word].integer = k[word].integer;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return worker->stage;
#else
  return k;
#endif
}

INLINE void pass_adaptive(const struct sxl_adaptive_pass *pass, const struct worker *worker) {
  const op_pointer k = staged_operands(worker);
  int64_t sums[ADAPTIVE_SUMS] = {0, 0, 0};
  integers charges = signed_bits(SPLAT(0.0));
  const struct share share = share_of_packets(&pass->range, worker);
  EACH_ITEM (item, share) {
    struct packet packet;
    if (!find_packet(&pass->range, worker, item, &packet)) {
      continue;
    }
    if (pass->step == ADAPTIVE_KICK) {
      sums[KICK_LOST] += kick_lanes(pass, worker, k, &packet);
    } else {
      charges += weigh_packet(pass, worker, k, &packet, sums);
    }
  }
  sums[ADAPTIVE_CHARGE] = sum_of_lanes(charges);
  submit_tally(&pass->range, worker, sums);
}

#endif
