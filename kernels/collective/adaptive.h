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

INLINE void weigh_particle(const struct sxl_adaptive_pass *pass, const struct worker *worker,
                           op_pointer k, int32_t index, int64_t *sums) {
  const double charge = pass->charge_scale * charge_of(worker, index);
  sums[ADAPTIVE_CHARGE] += (int64_t)charge;
  if (pass->binned) {
    const struct bin bin = bin_of_particle(worker, k, index);
    sums[ADAPTIVE_OUTSIDE] += bin.point == SXL_NONE;
    if (bin.point != SXL_NONE && pass->step == ADAPTIVE_DEPOSIT) {
      add_to_deposit(worker, bin.point, (int64_t)(charge * (1.0 - bin.fraction)));
      add_to_deposit(worker, bin.point + 1, (int64_t)(charge * bin.fraction));
    }
  }
}

/* Kicks a particle in each lane, and gives the number lost. */
INLINE int kick_lanes(const struct sxl_adaptive_pass *pass, const struct worker *worker,
                      op_pointer k, const int32_t *indices) {
  union lanes x;
  union lanes y;
  union lanes zeta;
  union lanes factor;
  for (int lane = 0; lane < SXL_LANES; ++lane) {
    const int32_t index = indices[lane];
    x.lane[lane] = index != SXL_NONE ? real_field(worker, FIELD_X)[index] : 0.0;
    y.lane[lane] = index != SXL_NONE ? real_field(worker, FIELD_Y)[index] : 0.0;
    zeta.lane[lane] = index != SXL_NONE ? real_field(worker, FIELD_ZETA)[index] : 0.0;
    factor.lane[lane] = pass->binned ? 0.0 : 1.0;
    if (pass->binned && index != SXL_NONE) {
      const struct bin bin = bin_of_particle(worker, k, index);
      if (bin.point != SXL_NONE) {
        GLOBAL const double *table = profile_table(worker, k);
        factor.lane[lane] = (1.0 - bin.fraction) * binned_density(worker, table, bin.point) +
                            bin.fraction * binned_density(worker, table, bin.point + 1);
      }
    }
  }
  const real density =
      factor.all * line_density((GLOBAL const double *)worker->arrays[ADAPTIVE_TABLES],
                                pass->binned ? DENSITY_CONSTANT : pass->density, k, zeta.all);
  struct ray ray = {x.all, SPLAT(0.0), y.all, SPLAT(0.0), SPLAT(0.0), SPLAT(0.0)};
  gaussian_kick(&ray, k[SPACE_CHARGE_STRENGTH].number * density, k + SPACE_CHARGE_BEAM);
  x.all = ray.u;
  y.all = ray.v;
  int lost = 0;
  for (int lane = 0; lane < SXL_LANES; ++lane) {
    if (indices[lane] != SXL_NONE) {
      lost += kick_particle(&pass->range, worker, indices[lane], x.lane[lane], y.lane[lane], 0.0);
    }
  }
  return lost;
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
  const struct share share = share_of(worker, (pass->range.count + SXL_LANES - 1) / SXL_LANES);
  EACH_ITEM (item, share) {
    int32_t indices[SXL_LANES];
    for (int lane = 0; lane < SXL_LANES; ++lane) {
      const int64_t entry = item * SXL_LANES + lane;
      indices[lane] =
          entry < pass->range.count ? live_particle(&pass->range, worker, entry) : SXL_NONE;
      if (indices[lane] != SXL_NONE && pass->step != ADAPTIVE_KICK) {
        weigh_particle(pass, worker, k, indices[lane], sums);
      }
    }
    if (pass->step == ADAPTIVE_KICK) {
      sums[KICK_LOST] += kick_lanes(pass, worker, k, indices);
    }
  }
  submit_tally(&pass->range, worker, sums);
}

#endif
