/* A beam's moments, in three passes: its extents, its mean, and its covariance about the mean.
 * Terms are scaled by powers of two and summed as integers, to 2^-62 of the largest possible. */
#include "kernels/collective/moments.h"
#include "kernels/state/sampling.h"
#include "tracking/barriers/barrier.h"
#include "tracking/job/packing.h"
#include "tracking/job/recovery.h"

enum {
  MOST_WORKERS = 16384,
  ENTRIES_PER_WORKER = 64,
  INSTRUCTIONS_PER_FACTOR = 3,
  INSTRUCTIONS_PER_PAIR = 10,
  WEIGHT = SXL_PHASE_SPACE,
  ONE = SXL_PHASE_SPACE
};

_Static_assert(2 * SXL_MOMENT_FACTORS <= SXL_MOST_MAXIMA, "the extents must span ranks");

static int32_t tally(const struct sxl_barrier *barrier, struct sxl_moments_pass *settings, int kind,
                     int64_t *totals) {
  const int64_t worthwhile = 1 + sxl_barrier_entries(barrier) / ENTRIES_PER_WORKER;
  settings->kind = kind;
  settings->range.sums = kind == PASS_SUMS ? SXL_MOMENT_WORDS : MOMENT_VALUES;
  settings->range.maxima = kind == PASS_SUMS ? 0 : 2 * SXL_MOMENT_FACTORS;
  struct sxl_pass pass = {.kind = SXL_PASS_MOMENTS,
                          SXL_SETTINGS(*settings),
                          .most_workers = worthwhile < MOST_WORKERS ? worthwhile : MOST_WORKERS,
                          .cost = INSTRUCTIONS_PER_FACTOR * __builtin_popcount(settings->factors) +
                                  INSTRUCTIONS_PER_PAIR * __builtin_popcount(settings->pairs),
                          .team = 32};
  return sxl_barrier_tally(barrier, &pass, &settings->range, totals);
}

/* Chooses the scales that bring each factor, less the pass's centre, into [-1, 1]. */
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
  const int64_t pair = moment_pair(a, b);
  return sxl_value_of_limbs(sums + MOMENT_VALUES + 2 * pair);
}

static unsigned pair_bit(int a, int b) {
  return 1U << moment_pair(a, b);
}

/* The pairs of each of some coordinates with 1. */
static unsigned pairs_for_means(unsigned coordinates) {
  unsigned pairs = 0;
  for (int a = 0; a < SXL_PHASE_SPACE; ++a) {
    pairs |= coordinates & FIELD_BIT(a) ? pair_bit(a, ONE) : 0;
  }
  return pairs;
}

/* Finds the means of some coordinates, and the covariances of some of their pairs. Each has the
 * same bits whichever others are wanted, and those that are not wanted are NaN. */
static int32_t find_moments(const struct sxl_barrier *barrier, const struct sxl_sampler *sampler,
                            unsigned coordinates, unsigned pairs, struct sxl_moments *moments) {
  struct sxl_moments_pass pass = {.first_id = sampler != NULL ? sampler->first_id : SXL_NONE,
                                  .id_count = sampler != NULL ? sampler->columns : 0,
                                  .factors = coordinates | 1U << WEIGHT};
  int64_t extents[SXL_MOMENT_WORDS];
  int64_t sums[SXL_MOMENT_WORDS];
  SXL_TRY(tally(barrier, &pass, PASS_EXTENTS, extents));
  if (extents[MOMENT_COUNT] == 0) {
    return SXL_OK;
  }
  /* More particles would overflow the sums. Only several ranks together can hold so many. */
  SXL_CHECK(extents[MOMENT_COUNT] <= SXL_MAX_PARTICLES, SXL_ERROR_UNSUPPORTED,
            "moments are taken of up to 2e9 particles, but the ranks hold %" PRId64,
            extents[MOMENT_COUNT]);
  choose_scales(&pass, extents);
  pass.pairs = pairs_for_means(coordinates) | pair_bit(ONE, ONE);
  SXL_TRY(tally(barrier, &pass, PASS_SUMS, sums));
  const double weight = sum_of(sums, ONE, ONE);
  for (int a = 0; weight > 0.0 && a < SXL_PHASE_SPACE; ++a) {
    pass.centre[a] = sum_of(sums, a, ONE) / weight / pass.scale[a];
  }
  choose_scales(&pass, extents);
  pass.pairs = pairs_for_means(coordinates) | pairs;
  SXL_TRY(tally(barrier, &pass, PASS_SUMS, sums));

  moments->turn = barrier->at.turn;
  moments->count = sums[MOMENT_COUNT];
  moments->weight = weight / pass.scale[WEIGHT];
  for (int a = 0; a < SXL_PHASE_SPACE; ++a) {
    const double offset = sum_of(sums, a, ONE) / weight;
    moments->mean[a] = weight > 0.0 && (coordinates & FIELD_BIT(a))
                           ? pass.centre[a] + offset / pass.scale[a]
                           : NAN;
    for (int b = a; b < SXL_PHASE_SPACE; ++b) {
      const double scaled = (sum_of(sums, a, b) - offset * sum_of(sums, b, ONE)) / weight;
      moments->covariance[a][b] = moments->covariance[b][a] =
          weight > 0.0 && (pairs & pair_bit(a, b)) ? scaled / pass.scale[a] / pass.scale[b] : NAN;
    }
  }
  return SXL_OK;
}

int32_t sxl_barrier_sizes(const struct sxl_barrier *barrier, unsigned coordinates,
                          struct sxl_moments *moments) {
  unsigned squares = 0;
  for (int a = 0; a < SXL_PHASE_SPACE; ++a) {
    squares |= coordinates & FIELD_BIT(a) ? pair_bit(a, a) : 0;
  }
  return find_moments(barrier, NULL, coordinates, squares, moments);
}

/* The moments of two groups together (Chan, Golub and LeVeque, 1979). */
static void add_group(struct sxl_moments *all, const struct sxl_moments *group) {
  const int64_t count = all->count + group->count;
  if (!(all->weight > 0.0)) {
    *all = *group;
  } else if (group->weight > 0.0) {
    all->weight += group->weight;
    const double share = group->weight / all->weight;
    double apart[SXL_PHASE_SPACE];
    for (int a = 0; a < SXL_PHASE_SPACE; ++a) {
      apart[a] = group->mean[a] - all->mean[a];
      all->mean[a] += share * apart[a];
    }
    for (int a = 0; a < SXL_PHASE_SPACE; ++a) {
      for (int b = 0; b < SXL_PHASE_SPACE; ++b) {
        all->covariance[a][b] += share * (group->covariance[a][b] - all->covariance[a][b] +
                                          (1.0 - share) * (apart[a] * apart[b]));
      }
    }
  }
  all->count = count;
}

enum { BEHIND, PRESENT, GROUPS };

static void count_entries(const struct sxl_barrier *barrier, int64_t *counts) {
  const struct sxl_cohorts *cohorts = &barrier->beam->cohorts;
  counts[BEHIND] = 0;
  counts[PRESENT] = sxl_barrier_entries(barrier);
  for (int64_t i = 0; i < cohorts->count; ++i) {
    counts[BEHIND] +=
        sxl_is_before(cohorts->items[i].at, barrier->at) ? cohorts->items[i].count : 0;
  }
}

int32_t sxl_barrier_sample(const struct sxl_barrier *barrier, const struct sxl_record *record) {
  const struct sxl_sampler *sampler = &record->monitor.sampling.sampler;
  struct sxl_moments *row = &record->moments[sample_row(sampler, barrier->at.turn)];
  struct sxl_beam *beam = barrier->beam;
  int64_t counts[GROUPS];
  count_entries(barrier, counts);
  if ((counts[BEHIND] > 0 || row->awaited > 0) && beam->alive < beam->cohorts.listed) {
    SXL_TRY(sxl_guard_update(barrier->job, sxl_pack_beam(barrier->job, beam)));
    count_entries(barrier, counts);
  }
  SXL_TRY(sxl_ranks_sum(barrier->job->ranks, counts, GROUPS));
  struct sxl_moments sample = {.turn = SXL_NONE};
  SXL_TRY(find_moments(barrier, sampler, PHASE_SPACE_FIELDS, pair_bit(ONE, ONE) - 1, &sample));
  if (sample.turn == SXL_NONE) {
    return SXL_OK;
  }
  /* If more particles arrive than the row awaited, the caller has moved them back, and they start a
   * new sample. In a set of slots they are new tracks instead, and none arrives twice. */
  const bool continues = beam->slots != NULL || counts[BEHIND] + counts[PRESENT] <= row->awaited;
  if (continues && row->turn > sample.turn) {
    return SXL_OK; /* A rolling monitor keeps the later turn. */
  }
  if (continues && row->turn == sample.turn) {
    add_group(row, &sample);
  } else {
    *row = sample;
  }
  row->awaited = counts[BEHIND];
  return SXL_OK;
}
