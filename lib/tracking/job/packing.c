#include "tracking/job/packing.h"

#include "backends/common/pass.h"
#include "kernels/auxiliary/pack.h"

enum { LEAST_ENTRIES_PER_CHUNK = 16, MOST_CHUNKS = 256 * PACK_CHUNKS_PER_BLOCK };

/* Both ways of packing change only the cohorts' counts, and leave the rest to this function. */
static void close_gaps(struct sxl_cohorts *cohorts) {
  int64_t kept = 0;
  cohorts->listed = 0;
  for (int64_t i = 0; i < cohorts->count; ++i) {
    struct sxl_cohort cohort = cohorts->items[i];
    cohort.first = (int32_t)cohorts->listed;
    cohorts->listed += cohort.count;
    if (cohort.count > 0) {
      cohorts->items[kept++] = cohort;
    }
  }
  cohorts->count = kept;
}

static int32_t pack_on_host(struct sxl_cohorts *cohorts, sxl_particles *particles) {
  SXL_TRY(sxl_particles_fetch(particles, FIELD_BIT(FIELD_STATE), NULL));
  SXL_TRY(sxl_mirror_fetch(&cohorts->order, NULL));
  const int64_t *state = sxl_integers(particles, FIELD_STATE);
  int32_t *order = cohorts->order.host;
  int32_t kept = 0;
  for (int64_t i = 0; i < cohorts->count; ++i) {
    struct sxl_cohort *cohort = &cohorts->items[i];
    const int32_t first = kept;
    for (int32_t entry = cohort->first; entry < cohort->first + cohort->count; ++entry) {
      if (state[order[entry]] > 0) {
        order[kept++] = order[entry];
      }
    }
    cohort->count = kept - first;
  }
  if (kept < cohorts->listed) {
    sxl_mirror_wrote(&cohorts->order, NULL);
  }
  return SXL_OK;
}

static int32_t run_stages(const sxl_job *job, struct sxl_beam *beam) {
  struct sxl_cohorts *cohorts = &beam->cohorts;
  const int64_t each = LEAST_ENTRIES_PER_CHUNK + cohorts->listed / MOST_CHUNKS;
  const int64_t chunks = cohorts->listed / each + 1;
  const int64_t blocks = (chunks + PACK_CHUNKS_PER_BLOCK - 1) / PACK_CHUNKS_PER_BLOCK;
  const struct {
    int64_t items;
    unsigned written;
  } stages[] = {[PACK_COUNT] = {chunks, ARRAY_BIT(PACK_SUMS)},
                [PACK_SUM_BLOCKS] = {blocks, ARRAY_BIT(PACK_SUMS)},
                [PACK_MOVE] = {chunks + cohorts->count, ARRAY_BIT(PACK_TO) | ARRAY_BIT(PACK_ENDS)}};
  SXL_TRY(sxl_mirror_reserve(&cohorts->packed, cohorts->listed, sizeof(int32_t)));
  SXL_TRY(sxl_mirror_reserve(&cohorts->sums, chunks + blocks, sizeof(int32_t)));
  for (int stage = PACK_COUNT; stage <= PACK_MOVE; ++stage) {
    const struct sxl_pack_pass settings = {stage, stages[stage].items, cohorts->listed, each,
                                           chunks};
    struct sxl_pass pass = {.kind = SXL_PASS_PACK,
                            SXL_SETTINGS(settings),
                            .arrays = {[PACK_FROM] = &cohorts->order,
                                       [PACK_TO] = &cohorts->packed,
                                       [PACK_SUMS] = &cohorts->sums,
                                       [PACK_ENDS] = &cohorts->ends},
                            .written = stages[stage].written,
                            .is_followed = true,
                            .items = settings.items};
    SXL_TRY(sxl_pass_fields(job->device, beam->particles, FIELD_BIT(FIELD_STATE), &pass));
    SXL_TRY(sxl_run_pass(job->device, job->engine, &pass));
  }
  return SXL_OK;
}

static int32_t pack_on_device(const sxl_job *job, struct sxl_beam *beam) {
  struct sxl_cohorts *cohorts = &beam->cohorts;
  SXL_TRY(sxl_mirror_reserve(&cohorts->ends, cohorts->count, sizeof(int32_t)));
  int32_t *ends = cohorts->ends.host;
  for (int64_t i = 0; i < cohorts->count; ++i) {
    ends[i] = cohorts->items[i].first + cohorts->items[i].count;
  }
  sxl_mirror_wrote(&cohorts->ends, NULL);
  SXL_TRY(run_stages(job, beam));
  SXL_TRY(sxl_mirror_fetch(&cohorts->ends, NULL));
  for (int64_t i = 0; i < cohorts->count; ++i) {
    cohorts->items[i].count = ends[i] - (i > 0 ? ends[i - 1] : 0);
  }
  const struct sxl_mirror old = cohorts->order;
  cohorts->order = cohorts->packed;
  cohorts->packed = old;
  return SXL_OK;
}

/* A device that works in the host's memory copies nothing, and is spared building a kernel. */
static bool needs_copy_to_host(const struct sxl_mirror *mirror) {
  return mirror->host_stale && !mirror->in_place;
}

int32_t sxl_pack_beam(const sxl_job *job, struct sxl_beam *beam) {
  struct sxl_cohorts *cohorts = &beam->cohorts;
  const bool on_device =
      job->device->space != NULL && (needs_copy_to_host(&beam->particles->fields[FIELD_STATE]) ||
                                     needs_copy_to_host(&cohorts->order));
  SXL_TRY(on_device ? pack_on_device(job, beam) : pack_on_host(cohorts, beam->particles));
  close_gaps(cohorts);
  return SXL_OK;
}
