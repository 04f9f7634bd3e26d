/* The passes of a wake that sweep over the particles: they measure, deposit and kick. */
#ifndef SXL_KERNELS_WAKES_PARTICLES_H
#define SXL_KERNELS_WAKES_PARTICLES_H

#include "kernels/wakes/plan.h"

#define sxl_wake_extents_pass sxl_wake_pass
#define sxl_wake_deposit_pass sxl_wake_pass
#define sxl_wake_kick_pass sxl_wake_pass

/* A survey is the deposit from which slices are fitted. It lays all bunches over each other, and
 * has the count and the magnitude of the charge in each of these bins between the extents. */
enum { DEPOSIT_SOURCES, DEPOSIT_SURVEY };
enum { SURVEY_BINS = 1024, SURVEY_WORDS = 2 * SURVEY_BINS };

/* ---- Where the particles are ---------------------------------------------------------------- */

INLINE struct share packets_if(int is_wanted, const struct sxl_wake_pass *pass,
                               const struct worker *worker) {
  struct share share = share_of_packets(&pass->range, worker);
  share.end = is_wanted ? share.end : 0;
  return share;
}

INLINE real rounded_down(real a) {
  const real rounded = nearest(a);
  return CHOOSE(LESS(a, rounded), rounded - 1.0, rounded);
}

/* Whether low <= a < high. */
INLINE mask is_within(real a, double low, double high) {
  return opposite(LESS(a, low)) & LESS(a, high);
}

/* The bunch is SXL_NONE if the particle takes no part. The offset is its zeta within its slot. */
struct bunch_places {
  real bunch, offset;
};

INLINE struct bunch_places find_bunches(const struct sxl_wake *wake, const struct worker *worker,
                                        const struct packet *packet) {
  real offset = packet_field(worker, packet, FIELD_ZETA);
  union lanes bunch;
  bunch.all = SPLAT(0.0);
  if (wake->is_interleaved) {
    for (int lane = 0; lane < SXL_LANES; ++lane) {
      const int64_t id = integer_field(worker, FIELD_PARTICLE_ID)[packet->index[lane]];
      bunch.lane[lane] = (double)(int32_t)((uint64_t)id % (uint64_t)wake->bunches);
    }
  } else if (wake->spacing > 0.0) {
    const real slot = -rounded_down((offset - wake->edge) / wake->spacing);
    offset += slot * wake->spacing;
    bunch.all = CHOOSE(is_within(slot, 0.0, (double)wake->slots), slot, (double)SXL_NONE);
    for (int lane = 0; wake->has_gaps && lane < SXL_LANES; ++lane) {
      if (bunch.lane[lane] >= 0.0) {
        bunch.lane[lane] = bunch_in_slot(wake, worker, (int64_t)bunch.lane[lane]);
      }
    }
  }
  const struct bunch_places places = {
      CHOOSE(is_within(offset, wake->low, wake->high), bunch.all, (double)SXL_NONE), offset};
  return places;
}

/* The cell, or SXL_NONE, and the part of the particle that belongs to the next. */
struct cell_places {
  union lanes cell, part;
};

INLINE struct cell_places find_cells(const struct sxl_wake *wake, struct slice_grid grid,
                                     const struct worker *worker, const struct packet *packet) {
  const struct bunch_places bunches = find_bunches(wake, worker, packet);
  struct cell_places places;
  places.cell.all = bunches.bunch;
  places.part.all = SPLAT(0.0);
  if (wake->slicing == SLICES_NONE) {
    return places;
  }
  const double slices = wake->slices;
  const real ahead = (bunches.offset - grid.low) / grid.width;
  real slice = (slices - 1.0) - rounded_down(ahead);
  if (wake->is_smooth) {
    const real behind = larger(-larger(ahead - (slices - 0.5), SPLAT(1.0 - slices)), SPLAT(0.0));
    slice = rounded_down(behind);
    places.part.all = behind - slice;
  }
  places.cell.all = CHOOSE(is_within(ahead, 0.0, slices) & opposite(LESS(bunches.bunch, 0.0)),
                           bunches.bunch * slices + slice, (double)SXL_NONE);
  return places;
}

/* The coordinate of a source after the first. With constant indices, a GPU keeps the addresses of
 * the fields in registers. */
INLINE real source_coordinate(const struct sxl_wake *wake, const struct worker *worker,
                              const struct packet *packet, int source) {
  const int32_t field = wake->source_fields[source];
  return field == FIELD_X    ? packet_field(worker, packet, FIELD_X)
         : field == FIELD_Y  ? packet_field(worker, packet, FIELD_Y)
         : field == FIELD_PX ? packet_field(worker, packet, FIELD_PX)
                             : packet_field(worker, packet, FIELD_PY);
}

#define CHARGE_READS \
  (FIELD_BIT(FIELD_ZETA) | FIELD_BIT(FIELD_WEIGHT) | FIELD_BIT(FIELD_CHARGE_RATIO))

INLINE unsigned source_fields_of(const struct sxl_wake *wake) {
  return CHARGE_READS | (wake->sources > 1 ? FIELD_BIT(wake->source_fields[1]) : 0) |
         (wake->sources > 2 ? FIELD_BIT(wake->source_fields[2]) : 0);
}

/* ---- Measuring ------------------------------------------------------------------------------ */

/* After a halt this counts no particle, so the later passes do nothing. */
INLINE void pass_wake_extents(const struct sxl_wake_pass *pass, const struct worker *worker) {
  const struct sxl_wake *wake = &pass->wake;
  const real lowest = SPLAT(-(double)INFINITY);
  real most[WAKE_EXTENT_WORDS];
  UNROLLED for (int word = 0; word < WAKE_EXTENT_WORDS; ++word) {
    most[word] = lowest;
  }
  int64_t count = 0;
  const unsigned fields = (source_fields_of(wake) | FIELD_BIT(FIELD_P0C)) &
                          ~(wake->slicing == SLICES_FITTED ? 0 : FIELD_BIT(FIELD_ZETA));
  const struct share share = packets_if(*count_in(worker, COUNT_HALTS) == 0, pass, worker);
  EACH_ITEM (item, share) {
    prefetch_packet(&pass->range, worker, item, item + share.stride, fields);
    struct packet packet;
    if (!find_packet(&pass->range, worker, item, &packet)) {
      continue;
    }
    count += packet.count;
    const real p0c = packet_field(worker, &packet, FIELD_P0C);
    most[POPULATION_CHARGE] =
        larger(most[POPULATION_CHARGE], magnitude(packet_charges(worker, &packet)));
    most[POPULATION_P0C] = larger(most[POPULATION_P0C], p0c);
    most[POPULATION_MINUS_P0C] = larger(most[POPULATION_MINUS_P0C], -p0c);
    UNROLLED for (int source = 1; source < MOST_WAKE_SOURCES; ++source) {
      if (source < wake->sources) {
        most[WAKE_REACHES + source - 1] =
            larger(most[WAKE_REACHES + source - 1],
                   magnitude(source_coordinate(wake, worker, &packet, source)));
      }
    }
    if (wake->slicing == SLICES_FITTED) {
      const struct bunch_places places = find_bunches(wake, worker, &packet);
      const mask is_out = LESS(places.bunch, 0.0);
      /* These sums turn -0 into 0, so that the order of the particles cannot show. */
      most[WAKE_FRONT] = larger(most[WAKE_FRONT], CHOOSE(is_out, lowest, 0.0 + places.offset));
      most[WAKE_MINUS_BACK] =
          larger(most[WAKE_MINUS_BACK], CHOOSE(is_out, lowest, 0.0 - places.offset));
    }
  }
  int64_t words[WAKE_EXTENT_WORDS];
  UNROLLED for (int word = 0; word < WAKE_EXTENT_WORDS; ++word) {
    words[word] = word == POPULATION_COUNT ? count : greatest_of_lanes(keys_of(most[word]));
  }
  submit_tally(&pass->range, worker, words, WAKE_EXTENT_WORDS);
}

/* ---- Depositing ----------------------------------------------------------------------------- */

/* A GPU's team adds to its own copy of a deposit of `staged` words, if that is not 0. The copy has
 * the low halves and then the high ones, since local memory adds only 32 bits at once. */
INLINE void add_to_cells(const struct worker *worker, int32_t staged, int64_t word,
                         int64_t amount) {
#if SXL_STAGED
  if (staged > 0) {
    STREAM uint *low = (STREAM uint *)worker->stage + word;
    const uint before = atomic_add(low, (uint)amount);
    atomic_add(low + staged, (uint)(amount >> 32) + (before + (uint)amount < before));
    return;
  }
#else
  (void)staged;
#endif
  add_to_deposit(worker, word, amount);
}

INLINE void survey_particles(const struct sxl_wake_pass *pass, const struct worker *worker,
                             struct share share, int32_t staged) {
  GLOBAL const int64_t *totals = totals_of(&pass->range, worker);
  const double charge_scale = charge_scale_in(totals);
  const double back = -greatest_number(totals[WAKE_MINUS_BACK]);
  const double bins_per_metre = SURVEY_BINS / (greatest_number(totals[WAKE_FRONT]) - back);
  EACH_ITEM (item, share) {
    prefetch_packet(&pass->range, worker, item, item + share.stride, CHARGE_READS);
    struct packet packet;
    if (!find_packet(&pass->range, worker, item, &packet)) {
      continue;
    }
    const struct bunch_places places = find_bunches(&pass->wake, worker, &packet);
    const real ahead = (places.offset - back) * bins_per_metre;
    union lanes bins;
    union lanes charges;
    bins.all = CHOOSE(LESS(places.bunch, 0.0), (double)SXL_NONE,
                      CHOOSE(LESS(ahead, (double)SURVEY_BINS), ahead, SURVEY_BINS - 1.0));
    charges.all = magnitude(charge_scale * packet_charges(worker, &packet));
    for (int lane = 0; lane < SXL_LANES && lane < packet.count; ++lane) {
      const int64_t bin = (int64_t)bins.lane[lane];
      if (bin != SXL_NONE) {
        add_to_cells(worker, staged, bin, 1);
        add_to_cells(worker, staged, SURVEY_BINS + bin, (int64_t)charges.lane[lane]);
      }
    }
  }
}

/* `amounts` has the scaled sources, and `sums` the totals from WAKE_OUTSIDE on. The number of
 * sources must be a constant. */
INLINE void deposit_packet(const struct worker *worker, int32_t staged, int sources, int is_smooth,
                           const struct cell_places *places, const union lanes *amounts, int count,
                           int64_t *sums) {
  for (int lane = 0; lane < SXL_LANES && lane < count; ++lane) {
    const int64_t cell = (int32_t)places->cell.lane[lane];
    const int64_t charge = (int64_t)amounts[0].lane[lane];
    const int64_t size = charge < 0 ? -charge : charge;
    sums[WAKE_MAGNITUDE - WAKE_OUTSIDE] += size;
    if (cell == SXL_NONE) {
      ++sums[0];
      sums[WAKE_OUTSIDE_MAGNITUDE - WAKE_OUTSIDE] += size;
      continue;
    }
    sums[WAKE_CHARGE - WAKE_OUTSIDE] += charge;
    const double part = places->part.lane[lane];
    UNROLLED for (int source = 0; source < sources; ++source) {
      int64_t own = (int64_t)amounts[source].lane[lane];
      if (is_smooth && part > 0.0) {
        const int64_t next = (int64_t)(amounts[source].lane[lane] * part);
        add_to_cells(worker, staged, (cell + 1) * sources + source, next);
        own -= next;
      }
      add_to_cells(worker, staged, cell * sources + source, own);
    }
  }
}

INLINE void deposit_sources(const struct sxl_wake_pass *pass, const struct worker *shared,
                            struct share share, int32_t staged, int64_t *sums) {
  /* No sum can change this copy, so a CPU need not read it again after each. */
  const struct worker own = *shared;
  const struct worker *worker = &own;
  const struct sxl_wake *wake = &pass->wake;
  GLOBAL const int64_t *totals = totals_of(&pass->range, worker);
  const struct slice_grid grid = grid_in(wake, totals);
  const double scales[MOST_WAKE_SOURCES] = {charge_scale_in(totals), source_scale(totals, 1),
                                            source_scale(totals, 2)};
  EACH_ITEM (item, share) {
    prefetch_packet(&pass->range, worker, item, item + share.stride, source_fields_of(wake));
    struct packet packet;
    if (!find_packet(&pass->range, worker, item, &packet)) {
      continue;
    }
    const struct cell_places places = find_cells(wake, grid, worker, &packet);
    union lanes amounts[MOST_WAKE_SOURCES];
    amounts[0].all = scales[0] * packet_charges(worker, &packet);
    UNROLLED for (int source = 1; source < MOST_WAKE_SOURCES; ++source) {
      amounts[source].all =
          source < wake->sources
              ? amounts[0].all * (scales[source] * source_coordinate(wake, worker, &packet, source))
              : amounts[0].all;
    }
    UNROLLED for (int sources = 1; sources <= MOST_WAKE_SOURCES; ++sources) {
      if (sources == wake->sources) {
        deposit_packet(worker, staged, sources, wake->is_smooth, &places, amounts, packet.count,
                       sums);
      }
    }
  }
}

INLINE int64_t deposited_words(const struct sxl_wake_pass *pass) {
  return pass->task == DEPOSIT_SURVEY ? SURVEY_WORDS : cells_of(&pass->wake) * pass->wake.sources;
}

INLINE void pass_wake_deposit(const struct sxl_wake_pass *pass, const struct worker *worker) {
#if SXL_STAGED
  const int32_t staged = deposited_words(pass) <= SXL_STAGE_WORDS ? deposited_words(pass) : 0;
  STREAM uint *halves = (STREAM uint *)worker->stage;
  for (int32_t word = worker->thread; word < 2 * staged; word += SXL_THREADS) {
    halves[word] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#else
  const int32_t staged = 0;
#endif
  int64_t sums[WAKE_SUMS] = {0};
  const struct share share = packets_if(can_deposit(totals_of(&pass->range, worker)), pass, worker);
  if (pass->task == DEPOSIT_SURVEY) {
    survey_particles(pass, worker, share, staged);
  } else {
    deposit_sources(pass, worker, share, staged, sums);
  }
#if SXL_STAGED
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int32_t word = worker->thread; word < staged; word += SXL_THREADS) {
    const int64_t amount = (int64_t)((uint64_t)halves[staged + word] << 32 | halves[word]);
    if (amount != 0) {
      add_to_deposit(worker, word, amount);
    }
  }
#endif
  submit_tally(&pass->range, worker, sums, WAKE_SUMS);
}

/* ---- Kicking -------------------------------------------------------------------------------- */

#define KICK_READS \
  (FIELD_BIT(FIELD_PX) | FIELD_BIT(FIELD_PY) | FIELD_BIT(FIELD_ZETA) | FIELD_BIT(FIELD_DELTA) | \
   FIELD_BIT(FIELD_MASS_RATIO) | FIELD_BIT(FIELD_CHARGE_RATIO))

/* The first word of each particle's cell and of the next one, among the fields. A particle that is
 * in no cell reads the first, and one that is wholly in its cell reads that twice. */
struct field_places {
  int32_t own[SXL_LANES], next[SXL_LANES];
  real part;
  mask is_outside;
};

INLINE struct field_places field_places_of(const struct sxl_wake *wake, struct cell_places cells) {
  struct field_places places;
  places.part = cells.part.all;
  places.is_outside = LESS(cells.cell.all, 0.0);
  union lanes own;
  union lanes next;
  own.all = larger(cells.cell.all, SPLAT(0.0)) * (double)wake->outputs;
  next.all = CHOOSE(LESS(0.0, places.part) & opposite(places.is_outside),
                    own.all + (double)wake->outputs, own.all);
  for (int lane = 0; lane < SXL_LANES; ++lane) {
    places.own[lane] = (int32_t)own.lane[lane];
    places.next[lane] = (int32_t)next.lane[lane];
  }
  return places;
}

INLINE real gathered(GLOBAL const double *values, const int32_t *indices) {
  union lanes each;
  UNROLLED for (int lane = 0; lane < SXL_LANES; ++lane) {
    each.lane[lane] = values[indices[lane]];
  }
  return each.all;
}

INLINE real field_at(const struct sxl_wake *wake, const struct worker *worker,
                     const struct field_places *places, int output) {
  if (wake->output_columns[output] == SXL_NONE) {
    return SPLAT(0.0);
  }
  GLOBAL const double *column = wake_work(worker) + WORK_FIELDS + wake->output_columns[output];
  real field = gathered(column, places->own);
  if (wake->is_smooth) {
    field += places->part * (gathered(column, places->next) - field);
  }
  return CHOOSE(places->is_outside, 0.0, field);
}

/* Does kick_particle() for a whole packet. */
INLINE void kick_in_three_planes(const struct sxl_entry_range *range, const struct worker *worker,
                                 const struct packet *packet, real kick_x, real kick_y,
                                 real kick_delta) {
#if SXL_MOVES_VECTORS
  if (packet->adjacent) {
    const real chi = packet_field(worker, packet, FIELD_CHARGE_RATIO) /
                     packet_field(worker, packet, FIELD_MASS_RATIO);
    const real px = packet_field(worker, packet, FIELD_PX) + chi * kick_x;
    const real py = packet_field(worker, packet, FIELD_PY) + chi * kick_y;
    const real delta =
        packet_field(worker, packet, FIELD_DELTA) + (range->frozen ? SPLAT(0.0) : chi * kick_delta);
    if (!ANY_LANE(opposite(EQUAL(0.0 * px + 0.0 * py + 0.0 * delta, 0.0) & LESS(-1.0, delta)))) {
      store_vector(real_field(worker, FIELD_PX) + packet->index[0], px);
      store_vector(real_field(worker, FIELD_PY) + packet->index[0], py);
      store_vector(real_field(worker, FIELD_DELTA) + packet->index[0], delta);
      return;
    }
  }
#endif
  for (int lane = 0; lane < SXL_LANES && lane < packet->count; ++lane) {
    kick_particle(range, worker, packet->index[lane], lane_of(kick_x, lane), lane_of(kick_y, lane),
                  lane_of(kick_delta, lane));
  }
}

/* A positive longitudinal wake takes energy away, and a positive transverse one deflects a particle
 * towards the source's offset. A damper's fields are its kicks. */
INLINE void pass_wake_kick(const struct sxl_wake_pass *pass, const struct worker *worker) {
  const struct sxl_wake *wake = &pass->wake;
  const struct wake_plan plan = plan_wake(pass, worker);
  const double factor = wake->is_damper ? 1.0 : plan.kick_per_field;
  int focuses = 0;
  UNROLLED for (int output = WAKE_XX; output < WAKE_OUTPUTS; ++output) {
    focuses |= wake->output_columns[output] != SXL_NONE;
  }
  const struct share share = packets_if(plan.verdict == WAKE_ACTS, pass, worker);
  EACH_ITEM (item, share) {
    prefetch_packet(&pass->range, worker, item, item + share.stride, KICK_READS);
    struct packet packet;
    if (!find_packet(&pass->range, worker, item, &packet)) {
      continue;
    }
    const struct field_places places =
        field_places_of(wake, find_cells(wake, plan.grid, worker, &packet));
    real along_x = field_at(wake, worker, &places, WAKE_X);
    real along_y = field_at(wake, worker, &places, WAKE_Y);
    if (focuses) {
      const real x = packet_field(worker, &packet, FIELD_X);
      const real y = packet_field(worker, &packet, FIELD_Y);
      along_x += x * field_at(wake, worker, &places, WAKE_XX) +
                 y * field_at(wake, worker, &places, WAKE_XY);
      along_y += x * field_at(wake, worker, &places, WAKE_YX) +
                 y * field_at(wake, worker, &places, WAKE_YY);
    }
    kick_in_three_planes(&pass->range, worker, &packet, factor * along_x, factor * along_y,
                         -factor * field_at(wake, worker, &places, WAKE_Z));
  }
}

#endif
