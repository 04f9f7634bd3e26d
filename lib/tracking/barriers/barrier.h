/* Work on all the particles of a set that have reached a barrier. Every sum over particles is
 * formed here, in integers, by sxl_barrier_sum() or sxl_barrier_deposit(). The sums span the
 * job's ranks, so every rank runs each barrier, even if none of its own particles is there. */
#ifndef SXL_TRACKING_BARRIERS_BARRIER_H
#define SXL_TRACKING_BARRIERS_BARRIER_H

#include "backends/common/pass.h"
#include "kernels/collective/moment_totals.h"
#include "tracking/job/job.h"

/* The particles at a barrier are those of the cohorts that the last launch brought to `at`, just
 * behind the element. */
struct sxl_barrier {
  sxl_job *job;
  struct sxl_beam *beam;
  struct sxl_position at;
  int64_t variant; /* Only its particles take part; or all, with SXL_NONE. */
};

typedef int32_t sxl_barrier_work(const struct sxl_barrier *barrier,
                                 const struct sxl_record *record);

/* Does the work of a barrier for each variant's particles in turn. After a failure, the earlier
 * variants stay behind the element. */
int32_t sxl_barrier_each_variant(const struct sxl_barrier *whole, const struct sxl_record *record,
                                 sxl_barrier_work *work);

/* The cohorts of the barrier's variant, wherever they are. */
struct sxl_cohort_span {
  const struct sxl_cohort *begin, *end;
};

struct sxl_cohort_span sxl_barrier_cohorts(const struct sxl_barrier *barrier);

/* The number of entries of this rank's index list that are at the barrier. Some of their particles
 * may be lost. */
int64_t sxl_barrier_entries(const struct sxl_barrier *barrier);

/* Queues a pass over the particles at the barrier, once for each range of adjacent entries. It
 * fills in `range`, which lies in the pass's settings, and the fields, the index list and `items`.
 */
int32_t sxl_barrier_run(const struct sxl_barrier *barrier, struct sxl_pass *pass,
                        struct sxl_entry_range *range);

/* The same for a pass that reads totals, or ends in submit_tally(). `range` says which words those
 * are, of the ones that sxl_backlog_reserve() gave. */
int32_t sxl_barrier_sum(const struct sxl_barrier *barrier, struct sxl_pass *pass,
                        struct sxl_entry_range *range);

/* The host's copy of the totals from a word on. It is current after a drain. */
static inline const int64_t *sxl_barrier_totals(const struct sxl_barrier *barrier, int32_t first) {
  return (const int64_t *)barrier->job->backlog.totals.host + first;
}

/* Reserves and forms one tally, drains the backlog, and gives the sums and the maxima. */
int32_t sxl_barrier_tally(const struct sxl_barrier *barrier, struct sxl_pass *pass,
                          struct sxl_entry_range *range, int64_t *totals);

/* Queues a pass that calls add_to_deposit(), and leaves the `words` sums on the device. */
int32_t sxl_barrier_deposit(const struct sxl_barrier *barrier, struct sxl_pass *pass,
                            struct sxl_entry_range *range, int64_t words,
                            struct sxl_mirror *deposit);

/* The fields that a pass writes if it calls kick_particle(). */
#define KICKED_FIELDS \
  (FIELD_BIT(FIELD_PX) | FIELD_BIT(FIELD_PY) | FIELD_BIT(FIELD_DELTA) | FIELD_BIT(FIELD_STATE) | \
   FIELD_BIT(FIELD_AT_ELEMENT))

/* Reserves totals, which start at `*first`, and queues the stages that measure the beam into them.
 * `kind` is a pass of kernels/collective/moments.h. One more word follows the moments', for the
 * caller's own sum. A sampler, which may be NULL, chooses the particles. */
int32_t sxl_barrier_measure(const struct sxl_barrier *barrier, enum sxl_pass_kind kind,
                            const struct sxl_sampler *sampler, int32_t *first);

/* Fails unless the particles that these totals have counted are none, or is_one_beam(). */
int32_t sxl_check_population(const int64_t *totals);

/* Takes a monitor's sample. Particles that pass on its turn in different track calls add up. */
int32_t sxl_barrier_sample(const struct sxl_barrier *barrier, const struct sxl_record *record);

/* Adds the particles to the bins of a monitor that has them. */
int32_t sxl_barrier_bin(const struct sxl_barrier *barrier, const struct sxl_record *record);

/* Calls the function of a Callback element, which the particles have just passed. */
int32_t sxl_run_callback(const struct sxl_barrier *barrier, const struct sxl_monitor *monitor);

#endif
