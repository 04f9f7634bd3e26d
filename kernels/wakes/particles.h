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

/* ---- Where a particle is -------------------------------------------------------------------- */

/* The bunch is SXL_NONE if the particle takes no part. The offset is its zeta within its slot. */
struct bunch_place {
  int32_t bunch;
  double offset;
};

INLINE struct bunch_place find_bunch(const struct sxl_wake *wake, const struct worker *worker,
                                     int32_t index) {
  struct bunch_place place = {0, real_field(worker, FIELD_ZETA)[index]};
  if (wake->is_interleaved) {
    place.bunch = (int32_t)((uint64_t)integer_field(worker, FIELD_PARTICLE_ID)[index] %
                            (uint64_t)wake->bunches);
  } else if (wake->spacing > 0.0) {
    const double slot = -floor((place.offset - wake->edge) / wake->spacing);
    place.bunch =
        slot >= 0.0 && slot < wake->slots ? bunch_in_slot(wake, worker, (int64_t)slot) : SXL_NONE;
    place.offset += slot * wake->spacing;
  }
  place.bunch = place.offset >= wake->low && place.offset < wake->high ? place.bunch : SXL_NONE;
  return place;
}

/* The cell, or SXL_NONE, and the part of the particle that belongs to the next. */
struct cell_place {
  int32_t cell;
  double part;
};

INLINE struct cell_place find_slice(const struct sxl_wake *wake, struct slice_grid grid,
                                    const struct worker *worker, int32_t index) {
  const struct bunch_place bunch = find_bunch(wake, worker, index);
  struct cell_place place = {bunch.bunch, 0.0};
  if (bunch.bunch == SXL_NONE || wake->slicing == SLICES_NONE) {
    return place;
  }
  const int32_t last = wake->slices - 1;
  const double ahead = (bunch.offset - grid.low) / grid.width;
  if (!(ahead >= 0.0 && ahead < wake->slices)) {
    place.cell = SXL_NONE;
  } else if (wake->is_smooth) {
    const double unbounded = (last + 0.5) - ahead;
    const double behind = unbounded < 0.0 ? 0.0 : unbounded > last ? last : unbounded;
    place.cell = bunch.bunch * wake->slices + (int32_t)behind;
    place.part = behind - (int32_t)behind;
  } else {
    place.cell = bunch.bunch * wake->slices + last - (int32_t)ahead;
  }
  return place;
}

/* The coordinate of a source after the first. With constant indices, a GPU keeps the addresses of
 * the fields in registers. */
INLINE double source_coordinate(const struct sxl_wake *wake, const struct worker *worker,
                                int source, int32_t index) {
  const int32_t field = wake->source_fields[source];
  GLOBAL const double *values = field == FIELD_X    ? real_field(worker, FIELD_X)
                                : field == FIELD_Y  ? real_field(worker, FIELD_Y)
                                : field == FIELD_PX ? real_field(worker, FIELD_PX)
                                                    : real_field(worker, FIELD_PY);
  return values[index];
}

INLINE unsigned source_fields_of(const struct sxl_wake *wake) {
  return FIELD_BIT(FIELD_ZETA) | FIELD_BIT(FIELD_WEIGHT) | FIELD_BIT(FIELD_CHARGE_RATIO) |
         (wake->sources > 1 ? FIELD_BIT(wake->source_fields[1]) : 0) |
         (wake->sources > 2 ? FIELD_BIT(wake->source_fields[2]) : 0);
}

/* ---- Measuring ------------------------------------------------------------------------------ */

INLINE double raised_to(double greatest, double value) {
  return value > greatest ? value : greatest;
}

/* After a halt this counts no particle, so the later passes do nothing. */
INLINE void pass_wake_extents(const struct sxl_wake_pass *pass, const struct worker *worker) {
  const struct sxl_wake *wake = &pass->wake;
  double most[WAKE_EXTENT_WORDS];
  UNROLLED for (int word = 0; word < WAKE_EXTENT_WORDS; ++word) {
    most[word] = -(double)INFINITY;
  }
  int64_t count = 0;
  const struct share share =
      share_of(worker, *count_in(worker, COUNT_HALTS) == 0 ? pass->range.count : 0);
  EACH_ITEM (entry, share) {
    prefetch_packet(&pass->range, worker, entry, entry + share.stride,
                    source_fields_of(wake) | FIELD_BIT(FIELD_P0C));
    const int32_t index = live_particle(&pass->range, worker, entry);
    if (index == SXL_NONE) {
      continue;
    }
    ++count;
    const double p0c = real_field(worker, FIELD_P0C)[index];
    most[POPULATION_CHARGE] = raised_to(most[POPULATION_CHARGE], fabs(charge_of(worker, index)));
    most[POPULATION_P0C] = raised_to(most[POPULATION_P0C], p0c);
    most[POPULATION_MINUS_P0C] = raised_to(most[POPULATION_MINUS_P0C], -p0c);
    UNROLLED for (int source = 1; source < MOST_WAKE_SOURCES; ++source) {
      if (source < wake->sources) {
        most[WAKE_REACHES + source - 1] = raised_to(
            most[WAKE_REACHES + source - 1], fabs(source_coordinate(wake, worker, source, index)));
      }
    }
    if (wake->slicing == SLICES_FITTED) {
      const struct bunch_place place = find_bunch(wake, worker, index);
      if (place.bunch != SXL_NONE) {
        /* These sums turn -0 into 0, so that the order of the particles cannot show. */
        most[WAKE_FRONT] = raised_to(most[WAKE_FRONT], 0.0 + place.offset);
        most[WAKE_MINUS_BACK] = raised_to(most[WAKE_MINUS_BACK], 0.0 - place.offset);
      }
    }
  }
  int64_t words[WAKE_EXTENT_WORDS];
  UNROLLED for (int word = 0; word < WAKE_EXTENT_WORDS; ++word) {
    words[word] = word == POPULATION_COUNT ? count : key_of(most[word]);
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
  EACH_ITEM (entry, share) {
    const int32_t index = live_particle(&pass->range, worker, entry);
    if (index == SXL_NONE) {
      continue;
    }
    const struct bunch_place place = find_bunch(&pass->wake, worker, index);
    if (place.bunch != SXL_NONE) {
      const double ahead = (place.offset - back) * bins_per_metre;
      const int64_t bin = ahead < SURVEY_BINS ? (int64_t)ahead : SURVEY_BINS - 1;
      add_to_cells(worker, staged, bin, 1);
      add_to_cells(worker, staged, SURVEY_BINS + bin,
                   (int64_t)fabs(charge_scale * charge_of(worker, index)));
    }
  }
}

/* `sums` are the totals from WAKE_OUTSIDE on. */
INLINE void deposit_sources(const struct sxl_wake_pass *pass, const struct worker *worker,
                            struct share share, int32_t staged, int64_t *sums) {
  const struct sxl_wake *wake = &pass->wake;
  GLOBAL const int64_t *totals = totals_of(&pass->range, worker);
  const struct slice_grid grid = grid_in(wake, totals);
  const double scales[MOST_WAKE_SOURCES] = {charge_scale_in(totals), source_scale(totals, 1),
                                            source_scale(totals, 2)};
  const int32_t sources = wake->sources;
  EACH_ITEM (entry, share) {
    prefetch_packet(&pass->range, worker, entry, entry + share.stride, source_fields_of(wake));
    const int32_t index = live_particle(&pass->range, worker, entry);
    if (index == SXL_NONE) {
      continue;
    }
    const double charge = scales[0] * charge_of(worker, index);
    const struct cell_place place = find_slice(wake, grid, worker, index);
    sums[WAKE_MAGNITUDE - WAKE_OUTSIDE] += (int64_t)fabs(charge);
    if (place.cell == SXL_NONE) {
      ++sums[0];
      sums[WAKE_OUTSIDE_MAGNITUDE - WAKE_OUTSIDE] += (int64_t)fabs(charge);
      continue;
    }
    sums[WAKE_CHARGE - WAKE_OUTSIDE] += (int64_t)charge;
    UNROLLED for (int source = 0; source < MOST_WAKE_SOURCES; ++source) {
      if (source < sources) {
        const double amount =
            source == 0
                ? charge
                : charge * (scales[source] * source_coordinate(wake, worker, source, index));
        const int64_t word = (int64_t)place.cell * sources + source;
        int64_t own = (int64_t)amount;
        if (place.part > 0.0) {
          const int64_t next = (int64_t)(amount * place.part);
          add_to_cells(worker, staged, word + sources, next);
          own -= next;
        }
        add_to_cells(worker, staged, word, own);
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
  const struct share share =
      share_of(worker, can_deposit(totals_of(&pass->range, worker)) ? pass->range.count : 0);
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

INLINE double field_at(const struct sxl_wake *wake, GLOBAL const double *cell, double part,
                       int output) {
  const int32_t column = wake->output_columns[output];
  if (column == SXL_NONE) {
    return 0.0;
  }
  return part > 0.0 ? cell[column] + part * (cell[column + wake->outputs] - cell[column])
                    : cell[column];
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
  const struct share share = share_of(worker, plan.verdict == WAKE_ACTS ? pass->range.count : 0);
  EACH_ITEM (entry, share) {
    prefetch_packet(&pass->range, worker, entry, entry + share.stride, KICK_READS);
    const int32_t index = live_particle(&pass->range, worker, entry);
    if (index == SXL_NONE) {
      continue;
    }
    const struct cell_place place = find_slice(wake, plan.grid, worker, index);
    if (place.cell == SXL_NONE) {
      continue;
    }
    GLOBAL const double *cell =
        wake_work(worker) + WORK_FIELDS + (int64_t)place.cell * wake->outputs;
    double along_x = field_at(wake, cell, place.part, WAKE_X);
    double along_y = field_at(wake, cell, place.part, WAKE_Y);
    if (focuses) {
      const double x = real_field(worker, FIELD_X)[index];
      const double y = real_field(worker, FIELD_Y)[index];
      along_x += x * field_at(wake, cell, place.part, WAKE_XX) +
                 y * field_at(wake, cell, place.part, WAKE_XY);
      along_y += x * field_at(wake, cell, place.part, WAKE_YX) +
                 y * field_at(wake, cell, place.part, WAKE_YY);
    }
    kick_particle(&pass->range, worker, index, factor * along_x, factor * along_y,
                  -factor * field_at(wake, cell, place.part, WAKE_Z));
  }
}

#endif
