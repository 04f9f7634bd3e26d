/* The kicks of a bunch-by-bunch damper. Its bunches have one slice each, whose sources are the
 * moments of px and py. */
#ifndef SXL_KERNELS_WAKES_DAMPER_H
#define SXL_KERNELS_WAKES_DAMPER_H

#include "kernels/math/random.h"
#include "kernels/wakes/plan.h"

/* With a delay, the memory has a row for each bunch on each of the last turns. */
enum { READING_MEANS = ROW_STAMP + 1, READING_WORDS = READING_MEANS + 2 };

/* No particle has this lineage, so the noise is independent of theirs. */
enum { LINEAGE_OF_BUNCHES = -1 };

INLINE int64_t reading_turns(const struct sxl_wake *wake) {
  return wake->delay > 0 ? wake->delay + DAMPER_TAPS : 0;
}

INLINE GLOBAL double *reading_of(const struct sxl_wake *wake, const struct worker *worker,
                                 int64_t turn, int64_t bunch) {
  return wake_memory(worker) + MEMORY_HEAD +
         (turn % reading_turns(wake) * wake->bunches + bunch) * READING_WORDS;
}

/* Replaces a bunch's means by their filtered ones. They are 0 until the filter has its readings. */
INLINE void filter_readings(const struct sxl_wake_pass *pass, const struct worker *worker,
                            int64_t bunch, int is_present, double *means) {
  const struct sxl_wake *wake = &pass->wake;
  GLOBAL double *latest = reading_of(wake, worker, pass->turn, bunch);
  latest[ROW_STAMP] = is_present ? (double)(pass->turn + 1) : 0.0;
  latest[READING_MEANS] = means[0];
  latest[READING_MEANS + 1] = means[1];
  double sums[2] = {0.0, 0.0};
  int is_full = 1;
  UNROLLED for (int tap = 0; tap < DAMPER_TAPS; ++tap) {
    const int64_t turn = pass->turn - wake->delay - tap;
    GLOBAL const double *row = reading_of(wake, worker, turn > 0 ? turn : 0, bunch);
    is_full &= turn >= 0 && row[ROW_STAMP] == (double)(turn + 1);
    sums[0] += wake->taps[0][tap] * row[READING_MEANS];
    sums[1] += wake->taps[1][tap] * row[READING_MEANS + 1];
  }
  means[0] = is_full ? sums[0] : 0.0;
  means[1] = is_full ? sums[1] : 0.0;
}

INLINE void find_damper_kicks(const struct sxl_wake_pass *pass, const struct worker *worker) {
  const struct sxl_wake *wake = &pass->wake;
  GLOBAL const int64_t *totals = totals_of(&pass->range, worker);
  const struct share share = share_of(worker, wake->bunches);
  EACH_ITEM (bunch, share) {
    GLOBAL const int64_t *sums = wake_deposit(worker) + bunch * wake->sources;
    double signals[2] = {0.0, 0.0};
    UNROLLED for (int plane = 0; plane < 2; ++plane) {
      if (sums[0] != 0) {
        const double mean =
            (double)sums[1 + plane] / (double)sums[0] / source_scale(totals, 1 + plane);
        signals[plane] =
            (mean - wake->reference[plane]) * (wake->delay > 0 ? 1.0 : wake->taps[plane][0]);
      }
    }
    if (wake->delay > 0) {
      filter_readings(pass, worker, bunch, sums[0] != 0, signals);
    }
    const struct random_key key =
        random_key_of(pass->seed, spread_bits(slot_of_bunch(wake, worker, bunch)),
                      spread_bits(LINEAGE_OF_BUNCHES));
    const struct pair noise = gaussian_pair(random_block(key, pass->turn, pass->range.place, 0));
    GLOBAL double *kicks = wake_work(worker) + WORK_FIELDS + 2 * bunch;
    kicks[0] = wake->noise[0] * first_lane(noise.first) - signals[0];
    kicks[1] = wake->noise[1] * first_lane(noise.second) - signals[1];
  }
}

#endif
