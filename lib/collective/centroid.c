/* HaloCut and Centring, which measure each particle from the beam's centroid. */
#include "kernels/collective/centroid.h"
#include "collective/kind.h"

static int32_t act(const struct sxl_barrier *barrier, const struct sxl_population *population,
                   const struct sxl_collective *element, void *workspace,
                   struct sxl_report *report) {
  (void)population;
  (void)workspace;
  const struct sxl_centroid *wanted = &element->centroid;
  struct sxl_moments moments = {0};
  SXL_TRY(sxl_barrier_sizes(barrier, PHASE_SPACE_FIELDS, &moments));
  struct sxl_centroid_pass settings = {.range = {.sums = KICK_SUMS}};
  for (int a = 0; a < SXL_PHASE_SPACE; ++a) {
    /* A beam without weight has no centroid, and one without spread has no halo. */
    const bool has_centroid = moments.weight > 0.0;
    const double unit = wanted->in_sigmas ? sqrt(moments.covariance[a][a]) : 1.0;
    const double reach = wanted->limits[a] * unit;
    settings.centre[a] = has_centroid ? moments.mean[a] : 0.0;
    settings.reach[a] = has_centroid && reach > 0.0 ? reach : INFINITY;
    settings.shift[a] = wanted->centres[a] ? settings.centre[a] : 0.0;
  }
  struct sxl_pass pass = {.kind = SXL_PASS_CENTROID,
                          SXL_SETTINGS(settings),
                          .written =
                              ARRAY_BIT(FIELD_X) | ARRAY_BIT(FIELD_Y) | ARRAY_BIT(FIELD_ZETA)};
  int64_t totals[KICK_SUMS];
  SXL_TRY(sxl_barrier_kick(barrier, &pass, &settings.range, totals));
  report->integers[0] = totals[KICK_LOST];
  return SXL_OK;
}

static void release(void *workspace) {
  (void)workspace;
}

const struct sxl_collective_kind sxl_centroid_kind = {
    .workspace_bytes = 1, .act = act, .release = release, .integers = {"lost"}};
