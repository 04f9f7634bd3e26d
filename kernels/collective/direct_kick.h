/* The passes before and after the direct sum over a beam's own particles. Both index their arrays
 * by the entries of the particles at the barrier. */
#ifndef SXL_KERNELS_COLLECTIVE_DIRECT_KICK_H
#define SXL_KERNELS_COLLECTIVE_DIRECT_KICK_H

#include "kernels/collective/packets.h"
#include "kernels/electrostatics/coulomb.h"

enum { DIRECT_PLACES = BARRIER_ARRAYS, DIRECT_CHARGES, DIRECT_SUMS };

struct sxl_rest_frame_pass {
  struct sxl_entry_range range;
  double gamma0;
};

/* Lists each particle's position in the reference's rest frame, and its charge, which is 0 if
 * lost. */
INLINE void pass_rest_frame(const struct sxl_rest_frame_pass *pass, const struct worker *worker) {
  const struct share share = share_of(worker, pass->range.count);
  EACH_ITEM (entry, share) {
    const int32_t index = live_particle(&pass->range, worker, entry);
    const int64_t item = pass->range.before + entry;
    GLOBAL double *place = (GLOBAL double *)worker->arrays[DIRECT_PLACES] + item * SXL_AXES;
    const int is_live = index != SXL_NONE;
    place[0] = is_live ? real_field(worker, FIELD_X)[index] : 0.0;
    place[1] = is_live ? real_field(worker, FIELD_Y)[index] : 0.0;
    place[2] = is_live ? pass->gamma0 * real_field(worker, FIELD_ZETA)[index] : 0.0;
    ((GLOBAL double *)worker->arrays[DIRECT_CHARGES])[item] =
        is_live ? charge_of(worker, index) : 0.0;
  }
}

/* The kicks of px and py, and of delta, for each unit of the sums. */
struct sxl_direct_kick_pass {
  struct sxl_entry_range range;
  double across, along;
};

INLINE void pass_direct_kick(const struct sxl_direct_kick_pass *pass, const struct worker *worker) {
  const struct share share = share_of(worker, pass->range.count);
  EACH_ITEM (entry, share) {
    const int32_t index = live_particle(&pass->range, worker, entry);
    if (index != SXL_NONE) {
      GLOBAL const double *field = (GLOBAL const double *)worker->arrays[DIRECT_SUMS] +
                                   (pass->range.before + entry) * SXL_COULOMB_SUMS;
      kick_particle(&pass->range, worker, index, pass->across * field[0], pass->across * field[1],
                    pass->along * field[2]);
    }
  }
}

#endif
