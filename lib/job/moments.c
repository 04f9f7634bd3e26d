/* A beam's moments, in three passes: its extents, its mean, and its covariance about the mean.
 * Terms are scaled by powers of two and summed as integers, to 2^-62 of the largest possible. */
#include "moments.h"
#include "job/job.h"
#include "job/pass.h"

enum {
  MOST_WORKERS = 4096,
  ENTRIES_PER_WORKER = 64,
  WEIGHT = SXL_PHASE_SPACE,
  ONE = SXL_PHASE_SPACE
};

struct totals {
  double least[SXL_MOMENT_FACTORS], greatest[SXL_MOMENT_FACTORS];
  int64_t limbs[SXL_MOMENT_SUMS][2];
  int64_t count;
};

struct reduction {
  sxl_job *job;
  const struct sxl_cohorts *cohorts;
  struct sxl_position at;
  struct sxl_pass run;
  struct sxl_moments_pass pass;
};

static void add_partial(struct totals *totals, int kind, const union sxl_word *partial) {
  totals->count += partial[SXL_PARTIAL_COUNT].integer;
  for (int a = 0; kind == PASS_EXTENTS && a < SXL_MOMENT_FACTORS; ++a) {
    totals->least[a] = fmin(totals->least[a], partial[a].number);
    totals->greatest[a] = fmax(totals->greatest[a], partial[SXL_MOMENT_FACTORS + a].number);
  }
  for (int word = 0; kind == PASS_SUMS && word < 2 * SXL_MOMENT_SUMS; ++word) {
    totals->limbs[word / 2][word % 2] += partial[word].integer;
  }
}

static bool has_arrived(const struct reduction *reduction, int64_t index) {
  const struct sxl_cohort *cohort = &reduction->cohorts->items[index];
  return index < reduction->cohorts->count && cohort->moving &&
         sxl_is_same(cohort->at, reduction->at);
}

static int32_t run_pass(struct reduction *reduction, int kind, struct totals *totals) {
  sxl_job *job = reduction->job;
  struct sxl_moments_pass *pass = &reduction->pass;
  *totals = (struct totals){0};
  for (int a = 0; a < SXL_MOMENT_FACTORS; ++a) {
    totals->least[a] = INFINITY;
    totals->greatest[a] = -INFINITY;
  }
  pass->kind = kind;
  for (int64_t i = 0; i < reduction->cohorts->count; ++i) {
    pass->first = reduction->cohorts->items[i].first;
    for (pass->count = 0; has_arrived(reduction, i); ++i) {
      pass->count += reduction->cohorts->items[i].count;
    }
    if (pass->count == 0) {
      continue;
    }
    struct sxl_pass *run = &reduction->run;
    const int64_t worthwhile = 1 + pass->count / ENTRIES_PER_WORKER;
    run->items = pass->count;
    run->most_workers = worthwhile < MOST_WORKERS ? worthwhile : MOST_WORKERS;
    SXL_TRY(sxl_run_pass(job->device, job->engine, run));
    const int64_t words = run->workers * SXL_PARTIAL_WORDS;
    SXL_TRY(sxl_mirror_peek(&job->partials, (size_t)words * sizeof(union sxl_word)));
    for (int64_t word = 0; word < words; word += SXL_PARTIAL_WORDS) {
      add_partial(totals, kind, (const union sxl_word *)job->partials.host + word);
    }
  }
  return SXL_OK;
}

/* Centres each factor as the pass already says, and scales it into [-1, 1]. */
static void choose_scales(struct sxl_moments_pass *pass, const struct totals *extents) {
  for (int a = 0; a < SXL_MOMENT_FACTORS; ++a) {
    const double reach = fmax(fabs(extents->least[a] - pass->centre[a]),
                              fabs(extents->greatest[a] - pass->centre[a]));
    int exponent = 0;
    (void)frexp(fmin(fmax(reach, 1e-300), DBL_MAX), &exponent);
    pass->scale[a] = ldexp(1.0, -exponent);
  }
}

/* The scaled sum of weight * a * b, for a <= b. */
static double sum_of(const struct totals *totals, int a, int b) {
  const int64_t *limbs = totals->limbs[a * SXL_MOMENT_FACTORS - a * (a - 1) / 2 + b - a];
  return ((double)limbs[0] + (double)limbs[1] / SXL_LIMB) / SXL_LIMB;
}

static int32_t find_moments(struct reduction *reduction, struct sxl_moments *moments) {
  struct sxl_moments_pass *pass = &reduction->pass;
  struct totals extents;
  struct totals sums;
  SXL_TRY(run_pass(reduction, PASS_EXTENTS, &extents));
  if (extents.count == 0) {
    return SXL_OK;
  }
  choose_scales(pass, &extents);
  SXL_TRY(run_pass(reduction, PASS_SUMS, &sums));
  const double weight = sum_of(&sums, ONE, ONE);
  for (int a = 0; weight > 0.0 && a < SXL_PHASE_SPACE; ++a) {
    pass->centre[a] = sum_of(&sums, a, ONE) / weight / pass->scale[a];
  }
  choose_scales(pass, &extents);
  SXL_TRY(run_pass(reduction, PASS_SUMS, &sums));

  moments->turn = reduction->at.turn;
  moments->count = sums.count;
  moments->weight = weight / pass->scale[WEIGHT];
  for (int a = 0; a < SXL_PHASE_SPACE; ++a) {
    const double offset = sum_of(&sums, a, ONE) / weight;
    moments->mean[a] = weight > 0.0 ? pass->centre[a] + offset / pass->scale[a] : NAN;
    for (int b = a; b < SXL_PHASE_SPACE; ++b) {
      const double scaled = (sum_of(&sums, a, b) - offset * sum_of(&sums, b, ONE)) / weight;
      moments->covariance[a][b] = moments->covariance[b][a] =
          weight > 0.0 ? scaled / pass->scale[a] / pass->scale[b] : NAN;
    }
  }
  return SXL_OK;
}

int32_t sxl_take_moments(sxl_job *job, struct sxl_beam *beam, const struct sxl_record *record,
                         struct sxl_position at) {
  const struct sxl_probe *probe = &record->monitor.sampling.probe;
  struct reduction reduction = {.job = job, .cohorts = &beam->cohorts, .at = at};
  reduction.pass.first_id = probe->first_id;
  reduction.pass.id_count = probe->columns;
  for (int a = 0; a < SXL_MOMENT_FACTORS; ++a) {
    reduction.pass.scale[a] = 1.0;
  }
  reduction.run = (struct sxl_pass){
      .kind = SXL_PASS_MOMENTS,
      SXL_SETTINGS(reduction.pass),
      .arrays = {[MOMENTS_ORDER] = &beam->cohorts.order, [MOMENTS_PARTIALS] = &job->partials},
      .written = ARRAY_BIT(MOMENTS_PARTIALS),
      .cost = 200,
      .team = 32};
  SXL_TRY(sxl_pass_fields(job->device, beam->particles, ALL_FIELDS, &reduction.run));
  SXL_TRY(sxl_mirror_reserve(&job->partials, (int64_t)MOST_WORKERS * SXL_PARTIAL_WORDS,
                             sizeof(union sxl_word)));

  return find_moments(&reduction, &record->moments[sample_row(probe, at.turn)]);
}
