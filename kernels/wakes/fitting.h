/* Fits the slices to a beam, from its survey. One worker does so.
 *
 * The slices follow the core, so that a few particles which have left the bucket do not coarsen
 * them. They stay as they are while they suit the beam, since kernels must be computed for them. */
#ifndef SXL_KERNELS_WAKES_FITTING_H
#define SXL_KERNELS_WAKES_FITTING_H

#include "kernels/wakes/particles.h"

/* The core leaves out this part at either end. The slices reach beyond it by this part of its
 * length, if there are particles there: to 6.6 sigma of a Gaussian. */
#define CORE_TAIL 0.004
#define CORE_MARGIN 0.75

/* New slices span this much more than they must. Old ones may span up to the second factor. */
#define FRESH_SPAN 1.25
#define STALE_SPAN 2.0

/* Nothing folds zeta into one turn, so a coasting beam spreads, and its density falls. This many
 * circumferences of that are allowed. */
#define LONGEST_CORE 1.05

/* The survey resolves the bunches in at least this many RF buckets. */
#define SURVEY_BUCKETS 128.0

/* The first bin of the core from one end. `step` is 1 or -1. */
INLINE int end_of_core(GLOBAL const int64_t *bins, double tail, int step) {
  int bin = step > 0 ? 0 : SURVEY_BINS - 1;
  int64_t passed = bins[bin];
  for (int left = SURVEY_BINS - 1; left > 0 && (double)passed <= tail; --left) {
    bin += step;
    passed += bins[bin];
  }
  return bin;
}

/* The pairs of particles for each distance of up to `reach` bins, on average. Unlike the squares of
 * the counts, noise does not bias this. */
INLINE double pairs_within(GLOBAL const int64_t *counts, int reach) {
  double pairs = 0.0;
  int64_t behind = 0;
  for (int bin = 0; bin < SURVEY_BINS; ++bin) {
    const int64_t count = counts[bin];
    pairs += (double)count * (double)(2 * behind + count - 1);
    behind += count - (bin >= reach ? counts[bin - reach] : 0);
  }
  return pairs / (2 * reach + 1);
}

/* Whether the density changes little over `reach` bins. A Gaussian must have a sigma of 0.4 times
 * that. The first test finds a row of peaks, and lets the poles of a hollow bunch pass. A few
 * particles are taken for point charges. */
INLINE int is_resolved(GLOBAL const int64_t *counts, int reach) {
  const double sharing = pairs_within(counts, 0);
  const double wide = pairs_within(counts, reach);
  return sharing < 2000.0 ||
         (wide >= 0.4 * sharing && wide >= 0.7 * pairs_within(counts, reach / 4));
}

/* The offsets that the slices must span, and the length of the core between them. */
struct fitted_span {
  double back, front, core;
  int is_resolved;
};

INLINE struct fitted_span span_of_beam(GLOBAL const int64_t *totals, GLOBAL const int64_t *survey) {
  const double back = -greatest_number(totals[WAKE_MINUS_BACK]);
  const double front = greatest_number(totals[WAKE_FRONT]);
  if (!(front - back > 1e-9 + 1e-12 * fabs(front))) {
    const double point = front >= back ? front : 0.0;
    const double margin = 1e-9 + 1e-12 * fabs(point);
    const struct fitted_span span = {point - 2.0 * margin, point + 2.0 * margin, 0.0, 1};
    return span;
  }
  /* Both cores count, since test particles have no charge, and a few others may have most. */
  int first = SURVEY_BINS;
  int last = 0;
  for (GLOBAL const int64_t *bins = survey; bins < survey + SURVEY_WORDS; bins += SURVEY_BINS) {
    int64_t total = 0;
    for (int bin = 0; bin < SURVEY_BINS; ++bin) {
      total += bins[bin];
    }
    if (total > 0) {
      const int own_first = end_of_core(bins, CORE_TAIL * (double)total, 1);
      const int own_last = end_of_core(bins, CORE_TAIL * (double)total, -1);
      first = own_first < first ? own_first : first;
      last = own_last > last ? own_last : last;
    }
  }
  const double margin = CORE_MARGIN * (last + 1 - first);
  const double from = first > margin ? first - margin : 0.0;
  const double to = last + 1 + margin < SURVEY_BINS ? last + 1 + margin : SURVEY_BINS;
  const double bin = (front - back) / SURVEY_BINS;
  const struct fitted_span span = {back + from * bin, front - (SURVEY_BINS - to) * bin,
                                   (last + 1 - first) * bin,
                                   is_resolved(survey, 1 + (int)((to - from) / 32.0))};
  return span;
}

INLINE void fit_slices(const struct sxl_wake_pass *pass, const struct worker *worker) {
  const struct sxl_wake *wake = &pass->wake;
  GLOBAL int64_t *totals = totals_of(&pass->range, worker);
  if (worker->index > 0 || !can_deposit(totals)) {
    return;
  }
  const struct fitted_span span = span_of_beam(totals, wake_deposit(worker));
  const double needed = span.front - span.back;
  const int looks_back = pass->turn > 0 && (wake->turns > 1 || wake->phasor_turns != 1);
  const double room = wake->spacing > 0.0 ? wake->spacing
                      : looks_back        ? wake->circumference
                                          : 1e100;

  GLOBAL double *memory = wake_memory(worker);
  struct slice_grid grid = {memory[MEMORY_LOW], memory[MEMORY_WIDTH]};
  double length = grid.width * wake->slices;
  if (!(grid.low < span.back && grid.low + length > span.front && length <= STALE_SPAN * needed &&
        length <= room)) {
    length = FRESH_SPAN * needed < room ? FRESH_SPAN * needed : room;
    grid.low = span.back - 0.5 * (length - needed);
    grid.width = length / wake->slices;
  }
  totals[WAKE_FITTED_LOW] = word_of_number(grid.low);
  totals[WAKE_FITTED_WIDTH] = word_of_number(grid.width);
  /* A long train has a bunch in each bin of the survey, so only the RF tells that it is one. */
  const int spans_buckets = needed * wake->rf_frequency > SURVEY_BUCKETS * SPEED_OF_LIGHT;
  const int is_coasting =
      pass->turn > 0 && wake->circumference > 0.0 && span.core > LONGEST_CORE * wake->circumference;
  if (!(needed <= room * (1.0 + 1e-9)) || is_coasting) {
    totals[WAKE_FIT_FAULT] = WAKE_IS_TOO_LONG;
  } else if (!span.is_resolved || spans_buckets) {
    totals[WAKE_FIT_FAULT] = WAKE_IS_UNRESOLVED;
  } else {
    memory[MEMORY_LOW] = grid.low;
    memory[MEMORY_WIDTH] = grid.width;
  }
}

#endif
