/* What all passes of a wake share: their settings, their totals, and the slices that follow from
 * those.
 *
 * A kick measures the beam, fits the slices to it if need be, deposits the sources, finds the field
 * of each slice, and applies that. A cell is one slice of one bunch. Cells are in the order of
 * their arrival, so zeta falls along them. */
#ifndef SXL_KERNELS_WAKES_PLAN_H
#define SXL_KERNELS_WAKES_PLAN_H

#include "kernels/collective/moment_totals.h"
#include "kernels/interface/wakes.h"
#include "kernels/math/maths.h"

#define ELEMENTARY_CHARGE 1.602176634e-19

enum { WAKE_TABLES = BARRIER_ARRAYS, WAKE_MEMORY, WAKE_WORK };

/* The totals. The first tally has the population, and the maxima of the other sources' coordinates
 * in magnitude and of the offsets in the slots. The second has sums. The rest are results. */
enum {
  WAKE_REACHES = POPULATION_WORDS,
  WAKE_FRONT = WAKE_REACHES + MOST_WAKE_SOURCES - 1,
  WAKE_MINUS_BACK,
  WAKE_EXTENT_WORDS,
  WAKE_OUTSIDE = WAKE_EXTENT_WORDS,
  WAKE_OUTSIDE_MAGNITUDE,
  WAKE_MAGNITUDE,
  WAKE_CHARGE,
  WAKE_FITTED_LOW,
  WAKE_FITTED_WIDTH,
  WAKE_FIT_FAULT,
  WAKE_VERDICT,
  WAKE_VOLTAGE,
  WAKE_TOTAL_WORDS,
  WAKE_SUMS = WAKE_FITTED_LOW - WAKE_OUTSIDE
};

enum wake_verdict {
  WAKE_ACTS,
  WAKE_IDLES,
  WAKE_HAS_MIXED_BEAM,
  WAKE_LACKS_WEIGHTS,
  WAKE_IS_UNRESOLVED,
  WAKE_IS_TOO_LONG,
  WAKE_MISSES_BEAM,
  WAKE_LACKS_SPECTRUM
};

/* The memory starts with the fitted slices, and the generator's part of a cavity's voltage. Each of
 * its rows starts with a stamp: one more than the turn that wrote it. */
enum { MEMORY_LOW, MEMORY_WIDTH, MEMORY_GENERATOR, MEMORY_HEAD = MEMORY_GENERATOR + 2 };
enum { ROW_STAMP };

/* The work starts with what its kernels and spectra were computed for, and then has the fields. */
enum { KEY_LOW, KEY_WIDTH, KEY_SPEED, WORK_FIELDS };

/* Where things start in the memory and in the work, in words. */
struct sxl_wake_layout {
  int64_t history, history_row; /* The second is the length of a row. */
  int64_t bunch_phasors, twiddles, kernels, spectra, products;
  int64_t length; /* Of the transforms, or 0 if the curves are summed directly. */
};

struct sxl_wake_pass {
  struct sxl_entry_range range;
  struct sxl_wake wake;
  struct sxl_wake_layout layout;
  double mass0, q0;
  int64_t turn, seed;
  int32_t speed_of_light;
  int32_t task;
  int32_t level, levels; /* The halvings of a transform that are behind it, and that it does now. */
};

INLINE GLOBAL const double *wake_table(const struct sxl_wake *wake, const struct worker *worker) {
  return (GLOBAL const double *)worker->arrays[WAKE_TABLES] + wake->table;
}

INLINE GLOBAL double *wake_memory(const struct worker *worker) {
  return (GLOBAL double *)worker->arrays[WAKE_MEMORY];
}

INLINE GLOBAL double *wake_work(const struct worker *worker) {
  return (GLOBAL double *)worker->arrays[WAKE_WORK];
}

INLINE GLOBAL const int64_t *wake_deposit(const struct worker *worker) {
  return (GLOBAL const int64_t *)worker->arrays[BARRIER_DEPOSIT];
}

INLINE int64_t cells_of(const struct sxl_wake *wake) {
  return (int64_t)wake->bunches * wake->slices;
}

INLINE int64_t word_of_number(double number) {
  union sxl_word word;
  word.number = number;
  return word.integer;
}

INLINE double number_of_word(int64_t integer) {
  union sxl_word word;
  word.integer = integer;
  return word.number;
}

/* The cosine and the sine of 2 pi `cycles`. */
struct unit_phasor {
  double cos, sin;
};

OUTLINE struct unit_phasor unit_phasor_of(double cycles) {
  const struct phasor phasor = sxl_phasor_of_cycles(SPLAT(cycles));
  const struct unit_phasor unit = {first_lane(phasor.cos), first_lane(phasor.sin)};
  return unit;
}

/* a b + c d, for the parts of complex products. GCC 12 fuses the plain form in some instruction
 * sets, even where it is told not to contract. */
INLINE double sum_of_products(double a, double b, double c, double d) {
  return fma(a, b, c * d);
}

/* ---- Slots ---------------------------------------------------------------------------------- */

INLINE int64_t first_slot_word(const struct sxl_wake *wake) {
  return (int64_t)wake->resonators * RESONATOR_WORDS + (int64_t)wake->curves * CURVE_WORDS;
}

INLINE int32_t bunch_in_slot(const struct sxl_wake *wake, const struct worker *worker,
                             int64_t slot) {
  return wake->has_gaps ? (int32_t)wake_table(wake, worker)[first_slot_word(wake) + slot]
                        : (int32_t)slot;
}

INLINE int32_t slot_of_bunch(const struct sxl_wake *wake, const struct worker *worker,
                             int64_t bunch) {
  return wake->has_gaps
             ? (int32_t)wake_table(wake, worker)[first_slot_word(wake) + wake->slots + bunch]
             : (int32_t)bunch;
}

/* ---- The plan ------------------------------------------------------------------------------- */

struct slice_grid {
  double low, width; /* The zeta at which a bunch's last slice ends, and the length of a slice. */
};

INLINE struct slice_grid grid_in(const struct sxl_wake *wake, GLOBAL const int64_t *totals) {
  struct slice_grid grid = {wake->low, (wake->high - wake->low) / wake->slices};
  if (wake->slicing == SLICES_FITTED) {
    grid.low = number_of_word(totals[WAKE_FITTED_LOW]);
    grid.width = number_of_word(totals[WAKE_FITTED_WIDTH]);
  }
  return grid;
}

/* The power of two that brings the coordinate of a source after the first into [-1, 1]. */
INLINE double source_scale(GLOBAL const int64_t *totals, int source) {
  const double reach = greatest_number(totals[WAKE_REACHES + source - 1]);
  return scale_for(reach > 1e-100 ? reach : 1e-100);
}

/* What a deposited 1 stands for: reference charges, times metres after the first source. */
INLINE double source_unit(GLOBAL const int64_t *totals, int source) {
  return inverse_scale(charge_scale_in(totals)) *
         (source > 0 ? inverse_scale(source_scale(totals, source)) : 1.0);
}

INLINE int can_deposit(GLOBAL const int64_t *totals) {
  return totals[POPULATION_COUNT] > 0 && is_one_beam(totals) && totals[WAKE_FIT_FAULT] == WAKE_ACTS;
}

/* What is known once the sources are deposited. */
struct wake_plan {
  struct slice_grid grid;
  double speed;
  double kick_per_field; /* The change of px of the reference species, per charge times V/C. */
  int verdict;
};

INLINE struct wake_plan plan_wake(const struct sxl_wake_pass *pass, const struct worker *worker) {
  const struct sxl_wake *wake = &pass->wake;
  GLOBAL const int64_t *totals = totals_of(&pass->range, worker);
  const struct sxl_population beam = population_in(totals, pass->mass0);
  const double momentum = pass->speed_of_light ? beam.p0c / beam.beta0 : beam.p0c * beam.beta0;
  struct wake_plan plan = {grid_in(wake, totals),
                           pass->speed_of_light ? SPEED_OF_LIGHT : beam.beta0 * SPEED_OF_LIGHT,
                           pass->q0 * pass->q0 * ELEMENTARY_CHARGE / momentum, WAKE_ACTS};
  if (beam.count == 0) {
    plan.verdict = WAKE_IDLES;
  } else if (!is_one_beam(totals)) {
    plan.verdict = WAKE_HAS_MIXED_BEAM;
  } else if (wake->needs_weights && greatest_number(totals[POPULATION_CHARGE]) == 1.0) {
    plan.verdict = WAKE_LACKS_WEIGHTS;
  } else if (totals[WAKE_FIT_FAULT] != WAKE_ACTS) {
    plan.verdict = (int)totals[WAKE_FIT_FAULT];
  } else if ((double)totals[WAKE_OUTSIDE_MAGNITUDE] >
             wake->most_outside * (double)totals[WAKE_MAGNITUDE]) {
    plan.verdict = WAKE_MISSES_BEAM;
  } else if (plan.grid.width * wake->slices < wake->least_window * plan.speed) {
    plan.verdict = WAKE_LACKS_SPECTRUM;
  }
  return plan;
}

/* How far the middle of a slice is behind the zeta 0. */
INLINE double delay_of_slice(const struct sxl_wake *wake, struct slice_grid grid, int32_t slot,
                             int32_t slice) {
  return slot * wake->spacing - (grid.low + (wake->slices - slice - 0.5) * grid.width);
}

#endif
