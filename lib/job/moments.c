/* A beam's moments, in three passes: its extents, its mean, and its covariance about the mean.
 * Terms are scaled by powers of two and summed as integers, to 2^-62 of the largest possible. */
#include "moments.h"
#include "job/meeting.h"

enum {
  MOST_WORKERS = 16384,
  ENTRIES_PER_WORKER = 64,
  WEIGHT = SXL_PHASE_SPACE,
  ONE = SXL_PHASE_SPACE
};

_Static_assert(2 * SXL_MOMENT_FACTORS <= SXL_MOST_MAXIMA, "the extents must span ranks");

static int32_t tally(const struct sxl_meeting *meeting, struct sxl_moments_pass *settings, int kind,
                     int64_t *totals) {
  const int64_t worthwhile = 1 + sxl_meeting_entries(meeting) / ENTRIES_PER_WORKER;
  settings->kind = kind;
  settings->stretch.sums = kind == PASS_SUMS ? SXL_MOMENT_WORDS : MOMENT_VALUES;
  settings->stretch.maxima = kind == PASS_SUMS ? 0 : 2 * SXL_MOMENT_FACTORS;
  struct sxl_pass pass = {.kind = SXL_PASS_MOMENTS,
                          SXL_SETTINGS(*settings),
                          .most_workers = worthwhile < MOST_WORKERS ? worthwhile : MOST_WORKERS,
                          .cost = 200,
                          .team = 32};
  return sxl_meeting_tally(meeting, &pass, &settings->stretch, totals);
}

/* Centres each factor as the pass already says, and scales it into [-1, 1]. */
static void choose_scales(struct sxl_moments_pass *pass, const int64_t *extents) {
  for (int a = 0; a < SXL_MOMENT_FACTORS; ++a) {
    const double greatest = number_of_key(extents[MOMENT_VALUES + 2 * a]);
    const double least = -number_of_key(extents[MOMENT_VALUES + 2 * a + 1]);
    pass->scale[a] =
        sxl_scale_for(fmax(fabs(least - pass->centre[a]), fabs(greatest - pass->centre[a])));
  }
}

/* The scaled sum of weight * a * b, for a <= b. */
static double sum_of(const int64_t *sums, int a, int b) {
  const int64_t pair = a * SXL_MOMENT_FACTORS - a * (a - 1) / 2 + b - a;
  const int64_t *limbs = sums + MOMENT_VALUES + 2 * pair;
  return ((double)limbs[0] + (double)limbs[1] / SXL_LIMB) / SXL_LIMB;
}

int32_t sxl_meeting_moments(const struct sxl_meeting *meeting, const struct sxl_probe *probe,
                            struct sxl_moments *moments) {
  struct sxl_moments_pass pass = {.first_id = probe != NULL ? probe->first_id : SXL_NONE,
                                  .id_count = probe != NULL ? probe->columns : 0};
  for (int a = 0; a < SXL_MOMENT_FACTORS; ++a) {
    pass.scale[a] = 1.0;
  }
  int64_t extents[SXL_MOMENT_WORDS];
  int64_t sums[SXL_MOMENT_WORDS];
  SXL_TRY(tally(meeting, &pass, PASS_EXTENTS, extents));
  if (extents[MOMENT_COUNT] == 0) {
    return SXL_OK;
  }
  /* More would overflow the sums, and only the shares of several ranks can be so many. */
  SXL_CHECK(extents[MOMENT_COUNT] <= SXL_MAX_PARTICLES, SXL_ERROR_UNSUPPORTED,
            "moments are taken of up to 2e9 particles, but the ranks hold %" PRId64,
            extents[MOMENT_COUNT]);
  choose_scales(&pass, extents);
  SXL_TRY(tally(meeting, &pass, PASS_SUMS, sums));
  const double weight = sum_of(sums, ONE, ONE);
  for (int a = 0; weight > 0.0 && a < SXL_PHASE_SPACE; ++a) {
    pass.centre[a] = sum_of(sums, a, ONE) / weight / pass.scale[a];
  }
  choose_scales(&pass, extents);
  SXL_TRY(tally(meeting, &pass, PASS_SUMS, sums));

  moments->turn = meeting->at.turn;
  moments->count = sums[MOMENT_COUNT];
  moments->weight = weight / pass.scale[WEIGHT];
  for (int a = 0; a < SXL_PHASE_SPACE; ++a) {
    const double offset = sum_of(sums, a, ONE) / weight;
    moments->mean[a] = weight > 0.0 ? pass.centre[a] + offset / pass.scale[a] : NAN;
    for (int b = a; b < SXL_PHASE_SPACE; ++b) {
      const double scaled = (sum_of(sums, a, b) - offset * sum_of(sums, b, ONE)) / weight;
      moments->covariance[a][b] = moments->covariance[b][a] =
          weight > 0.0 ? scaled / pass.scale[a] / pass.scale[b] : NAN;
    }
  }
  return SXL_OK;
}
