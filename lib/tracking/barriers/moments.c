/* Measures a beam, and takes a monitor's samples of its moments. */
#include "kernels/collective/moments.h"
#include "kernels/state/sampling.h"
#include "tracking/barriers/barrier.h"
#include "tracking/job/packing.h"
#include "tracking/job/recovery.h"

enum { INSTRUCTIONS_PER_FACTOR = 3, INSTRUCTIONS_PER_PAIR = 10, INSTRUCTIONS_TO_FIND = 20 };

_Static_assert(MOST_EXTENT_WORDS - 1 <= SXL_MOST_MAXIMA, "the extents must span ranks");
_Static_assert(MOST_EXTENT_WORDS + 2 * MOST_SUM_WORDS < SXL_BARRIER_WORDS, "the totals must fit");

static struct moment_set set_of(enum sxl_pass_kind kind) {
  switch (kind) {
  case SXL_PASS_POPULATION:
    return population_set();
  case SXL_PASS_SIZES:
    return sizes_set();
  case SXL_PASS_VARIANCES:
    return variances_set();
  default:
    return moments_set();
  }
}

/* Where the host has the totals anyway, it starts no pass that would do nothing. */
static bool is_needless(const struct sxl_barrier *barrier, struct moment_set set, int32_t first,
                        int stage) {
  const sxl_job *job = barrier->job;
  return stage == MEASURE_CENTRED_SUMS && (!job->backlog.totals.host_stale || job->ranks != NULL) &&
         final_basis(sxl_barrier_totals(barrier, first), set).stage != stage;
}

int32_t sxl_barrier_measure(const struct sxl_barrier *barrier, enum sxl_pass_kind kind,
                            const struct sxl_sampler *sampler, int32_t *first) {
  const struct moment_set set = set_of(kind);
  SXL_TRY(sxl_backlog_reserve(barrier->job, moment_words(set) + 1, first));
  struct sxl_moments_pass settings = {.range.totals = *first,
                                      .first_id = sampler != NULL ? sampler->first_id : SXL_NONE,
                                      .id_count = sampler != NULL ? sampler->columns : 0};
  const bool covers_launch = barrier->variant == SXL_NONE || sxl_variant_count(barrier->job) == 1;
  for (int stage = 0; stage < set.stages && !is_needless(barrier, set, *first, stage); ++stage) {
    const bool finds_extents = stage == MEASURE_EXTENTS;
    const int words = stage_word(set, stage + 1) - stage_word(set, stage);
    settings.stage = stage;
    settings.range.tally = stage_word(set, stage);
    settings.range.sums = finds_extents ? 1 : words;
    settings.range.maxima = words - settings.range.sums;
    struct sxl_pass pass = {
        .kind = kind,
        SXL_SETTINGS(settings),
        .can_join = finds_extents && covers_launch,
        .cost = INSTRUCTIONS_TO_FIND + INSTRUCTIONS_PER_FACTOR * __builtin_popcount(set.factors) +
                (finds_extents ? 0 : INSTRUCTIONS_PER_PAIR * __builtin_popcount(set.pairs))};
    SXL_TRY(sxl_barrier_sum(barrier, &pass, &settings.range));
  }
  return SXL_OK;
}

static int32_t check_count(const int64_t *totals) {
  SXL_CHECK(totals[POPULATION_COUNT] <= MOST_SUMMED_PARTICLES, SXL_ERROR_UNSUPPORTED,
            "sums are taken of up to 2e9 particles, but the ranks hold %" PRId64,
            totals[POPULATION_COUNT]);
  return SXL_OK;
}

int32_t sxl_check_population(const int64_t *totals) {
  if (totals[POPULATION_COUNT] == 0 || is_one_beam(totals)) {
    return SXL_OK;
  }
  SXL_TRY(check_count(totals));
  const double least = -greatest_number(totals[POPULATION_MINUS_P0C]);
  const double greatest = greatest_number(totals[POPULATION_P0C]);
  SXL_CHECK(least == greatest, SXL_ERROR_ARGUMENT,
            "the particles must agree on p0c, but it ranges from %.17g to %.17g", least, greatest);
  return SXL_FAIL(SXL_ERROR_ARGUMENT,
                  "a particle's weight times its charge_ratio is %g, which is too large",
                  greatest_number(totals[POPULATION_CHARGE]));
}

/* ---- Monitors ------------------------------------------------------------------------------- */

static struct sxl_moments sample_in(const int64_t *totals, int64_t turn) {
  const struct moment_set set = moments_set();
  const struct moment_basis basis = final_basis(totals, set);
  struct sxl_moments sample = {
      .turn = turn, .count = totals[POPULATION_COUNT], .weight = weight_in(totals, set)};
  for (int a = 0; a < SXL_PHASE_SPACE; ++a) {
    sample.mean[a] = sample.weight > 0.0 ? mean_in(totals, set, &basis, a) : NAN;
    for (int b = a; b < SXL_PHASE_SPACE; ++b) {
      sample.covariance[a][b] = sample.covariance[b][a] =
          sample.weight > 0.0 ? covariance_in(totals, set, &basis, a, b) : NAN;
    }
  }
  return sample;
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

static struct sxl_moments *row_for(const struct sxl_record *record, int64_t variant, int64_t turn) {
  const struct sxl_sampler *sampler = &record->monitor.sampling.sampler;
  return &record->moments[(variant != SXL_NONE ? variant * sampler->rows : 0) +
                          sample_row(sampler, turn)];
}

static int32_t conclude(const struct sxl_pending *pending, sxl_job *job,
                        const struct sxl_beam *beam, const int64_t *totals) {
  (void)job;
  if (totals[POPULATION_COUNT] == 0) {
    return SXL_OK;
  }
  SXL_TRY(check_count(totals));
  struct sxl_moments *row = row_for(pending->record, pending->variant, pending->at.turn);
  const struct sxl_moments sample = sample_in(totals, pending->at.turn);
  /* If more particles arrive than the row awaited, the caller has moved them back, and they start a
   * new sample. In a set of slots they are new tracks instead, and none arrives twice. */
  const bool continues = beam->slots != NULL || pending->behind + pending->present <= row->awaited;
  if (continues && row->turn > sample.turn) {
    return SXL_OK; /* A rolling monitor keeps the later turn. */
  }
  if (continues && row->turn == sample.turn) {
    add_group(row, &sample);
  } else {
    *row = sample;
  }
  row->awaited = pending->behind;
  return SXL_OK;
}

enum { BEHIND, PRESENT, GROUPS };

static void count_entries(const struct sxl_barrier *barrier, int64_t *counts) {
  counts[BEHIND] = 0;
  counts[PRESENT] = sxl_barrier_entries(barrier);
  for (struct sxl_cohort_span span = sxl_barrier_cohorts(barrier); span.begin != span.end;
       ++span.begin) {
    counts[BEHIND] += sxl_is_before(span.begin->at, barrier->at) ? span.begin->count : 0;
  }
}

int32_t sxl_barrier_sample(const struct sxl_barrier *barrier, const struct sxl_record *record) {
  struct sxl_beam *beam = barrier->beam;
  int64_t counts[GROUPS];
  count_entries(barrier, counts);
  /* Only then do the counts matter, and they must leave out the particles that are lost. */
  if (counts[BEHIND] > 0 || row_for(record, barrier->variant, barrier->at.turn)->awaited > 0) {
    SXL_TRY(sxl_drain(barrier->job, beam));
    if (beam->alive < beam->cohorts.listed) {
      SXL_TRY(sxl_guard_update(barrier->job, sxl_pack_beam(barrier->job, beam)));
      count_entries(barrier, counts);
    }
  }
  SXL_TRY(sxl_ranks_sum(barrier->job->ranks, counts, GROUPS));
  struct sxl_pending pending = {conclude, record,         barrier->at,    barrier->variant,
                                0,        counts[BEHIND], counts[PRESENT]};
  SXL_TRY(sxl_barrier_measure(barrier, SXL_PASS_MOMENTS, &record->monitor.sampling.sampler,
                              &pending.totals));
  sxl_backlog_add(&barrier->job->backlog, pending);
  return SXL_OK;
}
