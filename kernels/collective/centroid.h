/* Acts on each particle by its distance from the beam's centroid. It follows the pass `variances`.
 */
#ifndef SXL_KERNELS_COLLECTIVE_CENTROID_H
#define SXL_KERNELS_COLLECTIVE_CENTROID_H

#include "kernels/collective/moment_totals.h"
#include "kernels/interface/collectives.h"

/* The pass's one sum counts the particles that it loses. */
struct sxl_centroid_pass {
  struct sxl_entry_range range;
  struct sxl_centroid element;
};

/* A particle further than `reach` from `centre` in any coordinate is lost. The others lose `shift`
 * from their coordinates. */
struct centroid_action {
  double centre[SXL_PHASE_SPACE], reach[SXL_PHASE_SPACE], shift[SXL_PHASE_SPACE];
};

INLINE struct centroid_action plan_centroid(const struct sxl_centroid_pass *pass,
                                            GLOBAL const int64_t *totals) {
  const struct moment_set set = variances_set();
  const struct moment_basis basis = final_basis(totals, set);
  /* A beam without weight has no centroid, and one without spread has no halo. */
  const int has_centroid = weight_in(totals, set) > 0.0;
  struct centroid_action action;
  UNROLLED for (int a = 0; a < SXL_PHASE_SPACE; ++a) {
    const double reach = pass->element.limits[a] *
                         (pass->element.in_sigmas ? deviation_in(totals, set, &basis, a) : 1.0);
    const int shifts =
        has_bit((unsigned)pass->element.centres, a) && !(a == FIELD_DELTA && pass->range.frozen);
    action.centre[a] = has_centroid ? mean_in(totals, set, &basis, a) : 0.0;
    action.reach[a] = has_centroid && reach > 0.0 ? reach : (double)INFINITY;
    action.shift[a] = shifts ? action.centre[a] : 0.0;
  }
  return action;
}

INLINE int is_beyond_reach(const struct centroid_action *action, const struct worker *worker,
                           int32_t index) {
  int is_beyond = 0;
  UNROLLED for (int a = 0; a < SXL_PHASE_SPACE; ++a) {
    is_beyond |= fabs(real_field(worker, a)[index] - action->centre[a]) > action->reach[a];
  }
  return is_beyond;
}

INLINE void pass_centroid(const struct sxl_centroid_pass *pass, const struct worker *worker) {
  GLOBAL const int64_t *totals = totals_of(&pass->range, worker);
  if (totals[POPULATION_COUNT] == 0) {
    return;
  }
  if (!is_one_beam(totals)) {
    halt(worker);
    return;
  }
  const struct centroid_action action = plan_centroid(pass, totals);
  int64_t lost = 0;
  const struct share share = share_of(worker, pass->range.count);
  EACH_ITEM (entry, share) {
    const int32_t index = live_particle(&pass->range, worker, entry);
    if (index == SXL_NONE) {
      continue;
    }
    const int is_cut = is_beyond_reach(&action, worker, index);
    if (is_cut || !(real_field(worker, FIELD_DELTA)[index] - action.shift[FIELD_DELTA] > -1.0)) {
      lose_particle(&pass->range, worker, index, is_cut ? CAUSE_APERTURE : CAUSE_UNPHYSICAL);
      ++lost;
      continue;
    }
    UNROLLED for (int a = 0; a < SXL_PHASE_SPACE; ++a) {
      real_field(worker, a)[index] -= action.shift[a];
    }
  }
  submit_tally(&pass->range, worker, &lost, 1);
}

#endif
