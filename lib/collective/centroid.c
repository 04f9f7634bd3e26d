/* HaloCut and Centring, which measure each particle from the beam's centroid. */
#include "kernels/collective/centroid.h"
#include "collective/kind.h"

static int32_t queue(const struct sxl_barrier *barrier, const struct sxl_collective *element,
                     void *workspace, int32_t first) {
  (void)workspace;
  struct sxl_centroid_pass settings = {
      {.totals = first, .tally = moment_words(variances_set()), .sums = 1}, element->centroid};
  struct sxl_pass pass = {.kind = SXL_PASS_CENTROID,
                          SXL_SETTINGS(settings),
                          .written = KICKED_FIELDS | (FIELD_BIT(SXL_PHASE_SPACE) - 1)};
  return sxl_guard_update(barrier->job, sxl_barrier_sum(barrier, &pass, &settings.range));
}

static int32_t conclude(const struct sxl_collective *element, const int64_t *totals,
                        struct sxl_report *report) {
  (void)element;
  report->integers[0] = totals[moment_words(variances_set())];
  return SXL_OK;
}

const struct sxl_collective_kind sxl_centroid_kind = {.workspace_bytes = 1,
                                                      .measure = SXL_PASS_VARIANCES,
                                                      .queue = queue,
                                                      .conclude = conclude,
                                                      .integers = {"lost"}};
