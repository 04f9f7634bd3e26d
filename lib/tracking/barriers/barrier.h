/* Work on all the particles of a set that have reached a barrier. Every sum over particles is
 * formed here, in integers, by sxl_barrier_tally() or sxl_barrier_deposit(). The sums span the
 * job's ranks, so every rank runs each barrier, even if none of its own particles is there. */
#ifndef SXL_TRACKING_BARRIERS_BARRIER_H
#define SXL_TRACKING_BARRIERS_BARRIER_H

#include "backends/common/pass.h"
#include "kernels/collective/moments.h"
#include "kernels/collective/totals.h"
#include "tracking/job/job.h"

/* The particles at a barrier are those of the cohorts that the last launch brought to `at`, just
 * behind the element. */
struct sxl_barrier {
  sxl_job *job;
  struct sxl_beam *beam;
  struct sxl_position at;
};

/* The number of entries of this rank's index list that are at the barrier. Some of their particles
 * may be lost. */
int64_t sxl_barrier_entries(const struct sxl_barrier *barrier);

/* Runs a pass over the particles at the barrier, once for each range of adjacent entries. It fills
 * in `range`, which lies in the pass's settings, and the fields, the index list and `items`. */
int32_t sxl_barrier_run(const struct sxl_barrier *barrier, struct sxl_pass *pass,
                        struct sxl_entry_range *range);

/* Runs a pass that ends in submit_tally(), with as many sums and maxima as `range` says, and gives
 * their totals on the host. */
int32_t sxl_barrier_tally(const struct sxl_barrier *barrier, struct sxl_pass *pass,
                          struct sxl_entry_range *range, int64_t *totals);

/* Runs a pass that calls add_to_deposit(), and leaves the `words` sums on the device. */
int32_t sxl_barrier_deposit(const struct sxl_barrier *barrier, struct sxl_pass *pass,
                            struct sxl_entry_range *range, int64_t words,
                            struct sxl_mirror *totals);

/* Tallies a pass that calls kick_particle(), and notes its changes and losses. */
int32_t sxl_barrier_kick(const struct sxl_barrier *barrier, struct sxl_pass *pass,
                         struct sxl_entry_range *range, int64_t *totals);

struct sxl_population {
  int64_t count; /* The live particles. If there are none, all other members are 0. */
  double p0c, beta0, gamma0;

  /* A power of two. Charges times this, however they are split up, add up to less than 2^62. */
  double charge_scale;
};

/* Fails if the particles disagree on p0c, since a beam's field is found in one rest frame. */
int32_t sxl_barrier_count(const struct sxl_barrier *barrier, struct sxl_population *population);

enum { PHASE_SPACE_FIELDS = FIELD_BIT(SXL_PHASE_SPACE) - 1 };

/* The weighted means and variances of some coordinates, given as bits. The other means and
 * covariances are NaN. If there are no particles, `moments` is not changed. */
int32_t sxl_barrier_sizes(const struct sxl_barrier *barrier, unsigned coordinates,
                          struct sxl_moments *moments);

/* Takes a monitor's sample. Particles that pass on its turn in different track calls add up. */
int32_t sxl_barrier_sample(const struct sxl_barrier *barrier, const struct sxl_record *record);

/* The value of a sum that a pass has formed in two integer limbs. */
static inline double sxl_value_of_limbs(const int64_t *limbs) {
  return ((double)limbs[0] + (double)limbs[1] / SXL_LIMB) / SXL_LIMB;
}

/* Adds the particles to the bins of a monitor that has them. */
int32_t sxl_barrier_bin(const struct sxl_barrier *barrier, const struct sxl_record *record);

/* Calls the function of a Callback element, which the particles have just passed. */
int32_t sxl_run_callback(const struct sxl_barrier *barrier, const struct sxl_monitor *monitor);

/* The power of two that scales magnitudes up to `reach` to less than 1. */
double sxl_scale_for(double reach);

#endif
