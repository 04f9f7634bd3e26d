/* Frozen space charge whose operands are taken from the beam that it kicks. It follows the pass
 * `sizes`. */
#ifndef SXL_KERNELS_COLLECTIVE_ADAPTIVE_H
#define SXL_KERNELS_COLLECTIVE_ADAPTIVE_H

#include "kernels/collective/moment_totals.h"
#include "kernels/interface/collectives.h"
#include "kernels/maps/space_charge.h"

enum { ADAPTIVE_TABLES = BARRIER_ARRAYS };

/* A pass that deposits has one sum, which counts the particles outside the table. */
struct sxl_adaptive_pass {
  struct sxl_entry_range range;
  struct sxl_adaptive element;
  double mass0, q0, length;
  int32_t deposits, padding;
};

/* ---- The operands --------------------------------------------------------------------------- */

/* Along x, y and zeta. */
struct beam_sizes {
  double means[3], sigmas[3];
};

INLINE struct beam_sizes sizes_in(GLOBAL const int64_t *totals) {
  const struct moment_basis basis = final_basis(totals, sizes_set());
  struct beam_sizes sizes;
  UNROLLED for (int axis = 0; axis < 3; ++axis) {
    sizes.means[axis] = mean_in(totals, sizes_set(), &basis, FIELD_X + 2 * axis);
    sizes.sigmas[axis] = deviation_in(totals, sizes_set(), &basis, FIELD_X + 2 * axis);
  }
  return sizes;
}

/* The first axis whose size the element follows but cannot take, or SXL_NONE. */
INLINE int unusable_axis(const struct sxl_adaptive *element, const struct beam_sizes *sizes) {
  UNROLLED for (int axis = 0; axis < 3; ++axis) {
    const double sigma = sizes->sigmas[axis];
    if ((axis < 2 ? element->follows_sizes : element->follows_bunch) &&
        !(sigma >= SMALLEST_BEAM_SIZE && sigma <= 1.0 / SMALLEST_BEAM_SIZE)) {
      return axis;
    }
  }
  return SXL_NONE;
}

enum { ADAPTIVE_IDLES, ADAPTIVE_HALTS, ADAPTIVE_ACTS };

/* Gives what the pass does. If it acts, `k` receives the operands. */
INLINE int plan_adaptive(const struct sxl_adaptive_pass *pass, GLOBAL const int64_t *totals,
                         double *k) {
  const struct sxl_adaptive *element = &pass->element;
  UNROLLED for (int word = 0; word < SPACE_CHARGE_WORDS; ++word) {
    k[word] = element->operands[word];
  }
  if (totals[POPULATION_COUNT] > 0 && !is_one_beam(totals)) {
    return ADAPTIVE_HALTS;
  }
  if (!(weight_in(totals, sizes_set()) > 0.0)) {
    return ADAPTIVE_IDLES;
  }
  const struct beam_sizes sizes = sizes_in(totals);
  if (unusable_axis(element, &sizes) != SXL_NONE) {
    return ADAPTIVE_HALTS;
  }
  if (element->follows_sizes) {
    const struct transverse centre = {SPLAT(sizes.means[0]), SPLAT(sizes.means[1])};
    const struct symmetric covariance = {SPLAT(sizes.sigmas[0] * sizes.sigmas[0]), SPLAT(0.0),
                                         SPLAT(sizes.sigmas[1] * sizes.sigmas[1])};
    write_gaussian(k + SPACE_CHARGE_BEAM, centre, covariance, element->round_within);
  }
  if (element->follows_bunch) {
    k[SPACE_CHARGE_CENTRE] = sizes.means[2];
    write_bunch_length(k, sizes.sigmas[2], element->shape);
  }
  const struct sxl_population population = population_in(totals, pass->mass0);
  const double charge =
      element->points > 0 ? inverse_scale(population.charge_scale) : charge_in(totals, sizes_set());
  k[SPACE_CHARGE_STRENGTH] *=
      charge * pass->q0 * kick_per_field_of(&population, pass->q0, pass->length);
  return ADAPTIVE_ACTS;
}

/* ---- The kick ------------------------------------------------------------------------------- */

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
  const int64_t charge = ((GLOBAL const int64_t *)worker->arrays[BARRIER_DEPOSIT])[point];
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

/* Gives whether the particle is outside the table. */
INLINE int bin_particle(const struct worker *worker, op_pointer k, int32_t index,
                        double charge_scale) {
  const struct bin bin = bin_of_particle(worker, k, index);
  if (bin.point != SXL_NONE) {
    const double charge = charge_scale * charge_of(worker, index);
    add_to_deposit(worker, bin.point, (int64_t)(charge * (1.0 - bin.fraction)));
    add_to_deposit(worker, bin.point + 1, (int64_t)(charge * bin.fraction));
  }
  return bin.point == SXL_NONE;
}

INLINE void deposit_profile(const struct sxl_adaptive_pass *pass, const struct worker *worker,
                            op_pointer k) {
  const double charge_scale = charge_scale_in(totals_of(&pass->range, worker));
  int64_t outside = 0;
  const struct share share = share_of(worker, pass->range.count);
  EACH_ITEM (entry, share) {
    const int32_t index = live_particle(&pass->range, worker, entry);
    outside += index != SXL_NONE && bin_particle(worker, k, index, charge_scale);
  }
  submit_tally(&pass->range, worker, &outside, 1);
}

INLINE void kick_lanes(const struct sxl_adaptive_pass *pass, const struct worker *worker,
                       op_pointer k, const struct packet *packet) {
  const int is_binned = pass->element.points > 0;
  union lanes factor;
  factor.all = SPLAT(is_binned ? 0.0 : 1.0);
  for (int lane = 0; is_binned && lane < SXL_LANES; ++lane) {
    const struct bin bin = bin_of_particle(worker, k, packet->index[lane]);
    if (bin.point != SXL_NONE) {
      GLOBAL const double *table = profile_table(worker, k);
      factor.lane[lane] = (1.0 - bin.fraction) * binned_density(worker, table, bin.point) +
                          bin.fraction * binned_density(worker, table, bin.point + 1);
    }
  }
  const real density =
      factor.all * line_density((GLOBAL const double *)worker->arrays[ADAPTIVE_TABLES],
                                is_binned ? DENSITY_CONSTANT : pass->element.density, k,
                                packet_field(worker, packet, FIELD_ZETA));
  struct ray ray = {packet_field(worker, packet, FIELD_X),
                    SPLAT(0.0),
                    packet_field(worker, packet, FIELD_Y),
                    SPLAT(0.0),
                    SPLAT(0.0),
                    SPLAT(0.0)};
  gaussian_kick(&ray, k[SPACE_CHARGE_STRENGTH].number * density, k + SPACE_CHARGE_BEAM);
  kick_packet(&pass->range, worker, packet, ray.u, ray.v);
}

INLINE void pass_adaptive(const struct sxl_adaptive_pass *pass, const struct worker *worker) {
  const unsigned fields =
      (FIELD_BIT(FIELD_DELTA) - 1) | FIELD_BIT(FIELD_MASS_RATIO) | FIELD_BIT(FIELD_CHARGE_RATIO);
  const struct share share = share_of_packets(&pass->range, worker);
  prefetch_packet(&pass->range, worker, share.begin, share.begin + share.stride, fields);
  /* The op's maps read their operands from where ops lie, which on a GPU is local memory. */
#ifdef __OPENCL_VERSION__
  STREAM union sxl_word *k = worker->stage;
#else
  union sxl_word k[SPACE_CHARGE_WORDS + 1];
#endif
  if (!SXL_STAGED || worker->thread == 0) {
    double operands[SPACE_CHARGE_WORDS];
    k[SPACE_CHARGE_WORDS].integer = plan_adaptive(pass, totals_of(&pass->range, worker), operands);
    UNROLLED for (int word = 0; word < SPACE_CHARGE_WORDS; ++word) {
      k[word].number = operands[word];
    }
  }
#if SXL_STAGED
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  const int64_t action = k[SPACE_CHARGE_WORDS].integer;
  if (action == ADAPTIVE_HALTS) {
    halt(worker);
  } else if (action == ADAPTIVE_ACTS && pass->deposits) {
    deposit_profile(pass, worker, k);
  } else if (action == ADAPTIVE_ACTS) {
    EACH_ITEM (item, share) {
      prefetch_packet(&pass->range, worker, item + share.stride, item + 2 * share.stride, fields);
      struct packet packet;
      if (find_packet(&pass->range, worker, item, &packet)) {
        kick_lanes(pass, worker, k, &packet);
      }
    }
  }
}

#endif
