/* Acts on each particle by its distance from a point, which is usually the beam's centroid. */
#ifndef SXL_KERNELS_COLLECTIVE_CENTROID_H
#define SXL_KERNELS_COLLECTIVE_CENTROID_H

#include "kernels/collective/totals.h"

/* A particle further than `reach` from `centre` in any coordinate is lost. The others lose `shift`
 * from their coordinates. */
struct sxl_centroid_pass {
  struct sxl_entry_range range;
  double centre[SXL_PHASE_SPACE], reach[SXL_PHASE_SPACE], shift[SXL_PHASE_SPACE];
};

INLINE int is_beyond_reach(const struct sxl_centroid_pass *pass, const struct worker *worker,
                           int32_t index) {
  int is_beyond = 0;
  for (int a = 0; a < SXL_PHASE_SPACE; ++a) {
    is_beyond |= fabs(real_field(worker, a)[index] - pass->centre[a]) > pass->reach[a];
  }
  return is_beyond;
}

INLINE void pass_centroid(const struct sxl_centroid_pass *pass, const struct worker *worker) {
  int64_t words[KICK_SUMS] = {0};
  const struct share share = share_of(worker, pass->range.count);
  EACH_ITEM (entry, share) {
    const int32_t index = live_particle(&pass->range, worker, entry);
    if (index == SXL_NONE) {
      continue;
    }
    const int is_cut = is_beyond_reach(pass, worker, index);
    const double delta = real_field(worker, FIELD_DELTA)[index] - pass->shift[FIELD_DELTA];
    if (is_cut || !(delta > -1.0)) {
      integer_field(worker, FIELD_STATE)[index] = is_cut ? -CAUSE_APERTURE : -CAUSE_UNPHYSICAL;
      integer_field(worker, FIELD_AT_ELEMENT)[index] = pass->range.place;
      ++words[KICK_LOST];
      continue;
    }
    for (int a = 0; a < SXL_PHASE_SPACE; ++a) {
      real_field(worker, a)[index] -= a == FIELD_DELTA && pass->range.frozen ? 0.0 : pass->shift[a];
    }
  }
  submit_tally(&pass->range, worker, words);
}

#endif
