#include "tracking/barriers/barrier.h"

#include "tracking/job/recovery.h"

/* Enough to fill a large GPU, while the teams' tallies stay a few kilobytes. */
enum { TALLY_TEAM = 128, TALLY_WORKERS = 1024 * TALLY_TEAM };

static bool is_at_barrier(const struct sxl_barrier *barrier, int64_t cohort) {
  const struct sxl_cohorts *cohorts = &barrier->beam->cohorts;
  return cohort < cohorts->count && cohorts->items[cohort].moving &&
         sxl_is_same(cohorts->items[cohort].at, barrier->at);
}

/* Finds the next range of adjacent cohorts that are at the barrier. `cohort` starts at 0. */
static bool next_range(const struct sxl_barrier *barrier, int64_t *cohort,
                       struct sxl_entry_range *range) {
  const struct sxl_cohorts *cohorts = &barrier->beam->cohorts;
  range->before = *cohort > 0 ? range->before + range->count : 0;
  range->count = 0;
  while (*cohort < cohorts->count && !is_at_barrier(barrier, *cohort)) {
    ++*cohort;
  }
  for (; is_at_barrier(barrier, *cohort); ++*cohort) {
    range->first = range->count == 0 ? cohorts->items[*cohort].first : range->first;
    range->count += cohorts->items[*cohort].count;
  }
  return range->count > 0;
}

int64_t sxl_barrier_entries(const struct sxl_barrier *barrier) {
  int64_t entries = 0;
  for (int64_t cohort = 0; cohort < barrier->beam->cohorts.count; ++cohort) {
    entries += is_at_barrier(barrier, cohort) ? barrier->beam->cohorts.items[cohort].count : 0;
  }
  return entries;
}

static int32_t run_range(const struct sxl_barrier *barrier, struct sxl_pass *pass,
                         struct sxl_entry_range *range) {
  sxl_job *job = barrier->job;
  range->place = (int32_t)barrier->at.element - 1;
  range->frozen = (sxl_job_frozen(job) & FROZEN_DELTA) != 0;
  pass->items = range->count;
  pass->arrays[BARRIER_ORDER] = &barrier->beam->cohorts.order;
  SXL_TRY(sxl_pass_fields(job->device, barrier->beam->particles, barrier->beam->particles->present,
                          pass));
  return sxl_run_pass(job->device, job->engine, pass);
}

int32_t sxl_barrier_run(const struct sxl_barrier *barrier, struct sxl_pass *pass,
                        struct sxl_entry_range *range) {
  for (int64_t cohort = 0; next_range(barrier, &cohort, range);) {
    SXL_TRY(run_range(barrier, pass, range));
  }
  return SXL_OK;
}

/* Tallies and deposits are built alike, so that a pass which does both needs one kernel. */
static void enter_totals(const struct sxl_barrier *barrier, struct sxl_pass *pass,
                         struct sxl_mirror *totals) {
  pass->team = pass->team > 0 ? pass->team : TALLY_TEAM;
  pass->stage_words = pass->stage_words > pass->team ? pass->stage_words : pass->team;
  pass->is_followed = true;
  pass->arrays[BARRIER_TOTALS] = totals;
  pass->written |= ARRAY_BIT(BARRIER_TOTALS);
  /* An emulated GPU exercises the code for devices that lack 64-bit atomics. */
  if (barrier->job->device->options[OPTION_EMULATE_GPU] != 0.0 && pass->defines == NULL) {
    pass->defines = "-DSXL_NARROW_ATOMICS";
  }
}

static int32_t tally_own(const struct sxl_barrier *barrier, struct sxl_pass *pass,
                         struct sxl_entry_range *range, int64_t *totals) {
  struct sxl_mirror *partials = &barrier->job->partials;
  const int words = range->sums + range->maxima;
  for (int word = 0; word < words; ++word) {
    totals[word] = word < range->sums ? 0 : key_of(-INFINITY);
  }
  pass->most_workers = pass->most_workers > 0 ? pass->most_workers : TALLY_WORKERS;
  enter_totals(barrier, pass, partials);
  SXL_TRY(sxl_mirror_reserve(partials, pass->most_workers * words, sizeof(int64_t)));
  for (int64_t cohort = 0; next_range(barrier, &cohort, range);) {
    SXL_TRY(run_range(barrier, pass, range));
    SXL_TRY(sxl_mirror_peek(partials, (size_t)(pass->teams * words) * sizeof(int64_t)));
    const int64_t *partial = partials->host;
    for (int64_t team = 0; team < pass->teams; ++team) {
      for (int word = 0; word < words; ++word) {
        totals[word] = combine(word < range->sums, totals[word], *partial++);
      }
    }
  }
  return SXL_OK;
}

static int32_t tally_ranks(const struct sxl_barrier *barrier, const struct sxl_entry_range *range,
                           int64_t *totals) {
  SXL_TRY(sxl_ranks_sum(barrier->job->ranks, totals, range->sums));
  return sxl_ranks_maximize(barrier->job->ranks, totals + range->sums, range->maxima);
}

int32_t sxl_barrier_tally(const struct sxl_barrier *barrier, struct sxl_pass *pass,
                          struct sxl_entry_range *range, int64_t *totals) {
  SXL_TRY(tally_own(barrier, pass, range, totals));
  return tally_ranks(barrier, range, totals);
}

int32_t sxl_barrier_deposit(const struct sxl_barrier *barrier, struct sxl_pass *pass,
                            struct sxl_entry_range *range, int64_t words,
                            struct sxl_mirror *totals) {
  sxl_job *job = barrier->job;
  const struct sxl_clear_pass settings = {words};
  struct sxl_pass clear = {.kind = SXL_PASS_CLEAR,
                           SXL_SETTINGS(settings),
                           .arrays = {totals},
                           .written = ARRAY_BIT(0),
                           .is_followed = true,
                           .items = words,
                           .cost = 1};
  SXL_TRY(sxl_mirror_reserve(totals, words, sizeof(int64_t)));
  SXL_TRY(sxl_run_pass(job->device, job->engine, &clear));
  enter_totals(barrier, pass, totals);
  struct sxl_pass depositing = *pass;
  depositing.deposit = totals;
  depositing.deposit_words = words;
  SXL_TRY(sxl_barrier_run(barrier, &depositing, range));
  if (job->ranks != NULL) {
    SXL_TRY(sxl_mirror_fetch(totals, NULL));
    sxl_mirror_wrote(totals, NULL);
  }
  return sxl_ranks_sum(job->ranks, totals->host, words);
}

int32_t sxl_barrier_kick(const struct sxl_barrier *barrier, struct sxl_pass *pass,
                         struct sxl_entry_range *range, int64_t *totals) {
  pass->written |= ARRAY_BIT(FIELD_PX) | ARRAY_BIT(FIELD_PY) | ARRAY_BIT(FIELD_DELTA) |
                   ARRAY_BIT(FIELD_STATE) | ARRAY_BIT(FIELD_AT_ELEMENT);
  SXL_TRY(sxl_guard_update(barrier->job, tally_own(barrier, pass, range, totals)));
  barrier->beam->alive -= totals[KICK_LOST];
  return tally_ranks(barrier, range, totals);
}

double sxl_scale_for(double reach) {
  int exponent = 0;
  (void)frexp(fmin(fmax(reach, 1e-300), DBL_MAX), &exponent);
  return ldexp(1.0, -exponent);
}

int32_t sxl_barrier_count(const struct sxl_barrier *barrier, struct sxl_population *population) {
  struct sxl_population_pass settings = {{.sums = 1, .maxima = POPULATION_WORDS - 1}};
  struct sxl_pass pass = {.kind = SXL_PASS_POPULATION, SXL_SETTINGS(settings), .cost = 20};
  int64_t totals[POPULATION_WORDS];
  SXL_TRY(sxl_barrier_tally(barrier, &pass, &settings.range, totals));
  *population = (struct sxl_population){.count = totals[POPULATION_COUNT]};
  if (population->count == 0) {
    return SXL_OK;
  }
  const double p0c = population->p0c = number_of_key(totals[POPULATION_P0C]);
  const double least = -number_of_key(totals[POPULATION_MINUS_P0C]);
  SXL_CHECK(least == p0c, SXL_ERROR_ARGUMENT,
            "the particles must agree on p0c, but it ranges from %.17g to %.17g", least, p0c);
  const double mass0 = barrier->beam->particles->mass0;
  const double energy0 = sqrt(fma(p0c, p0c, mass0 * mass0));
  population->beta0 = p0c / energy0;
  population->gamma0 = energy0 / mass0;
  const double most_charge = number_of_key(totals[POPULATION_CHARGE]) * (double)population->count;
  SXL_CHECK(most_charge <= 1e150, SXL_ERROR_ARGUMENT,
            "a particle's weight times its charge_ratio is %g, which is too large",
            number_of_key(totals[POPULATION_CHARGE]));
  population->charge_scale = 0x1p62 * sxl_scale_for(fmax(most_charge, 1e-150));
  return SXL_OK;
}
