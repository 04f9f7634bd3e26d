#include "tracking/barriers/barrier.h"

#include <string.h>

/* Enough to fill a large GPU. Each further team would add to the same few words. */
enum { TALLY_TEAM = 128, TALLY_WORKERS = 1024 * TALLY_TEAM };

/* The cohorts are sorted by variant. */
static const struct sxl_cohort *first_from(const struct sxl_cohorts *cohorts, int64_t variant) {
  int64_t low = 0;
  for (int64_t high = cohorts->count; low < high;) {
    const int64_t middle = low + (high - low) / 2;
    if (cohorts->items[middle].variant < variant) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low > 0 ? cohorts->items + low : cohorts->items;
}

struct sxl_cohort_span sxl_barrier_cohorts(const struct sxl_barrier *barrier) {
  const struct sxl_cohorts *cohorts = &barrier->beam->cohorts;
  const int64_t end = barrier->variant == SXL_NONE ? INT64_MAX : barrier->variant + 1;
  return (struct sxl_cohort_span){first_from(cohorts, barrier->variant), first_from(cohorts, end)};
}

static bool is_at_barrier(const struct sxl_barrier *barrier, const struct sxl_cohort *cohort) {
  return cohort->moving && sxl_is_same(cohort->at, barrier->at);
}

/* Takes the next range of adjacent cohorts that are at the barrier off the span. */
static bool next_range(const struct sxl_barrier *barrier, struct sxl_cohort_span *span,
                       struct sxl_entry_range *range) {
  range->before += range->count;
  range->count = 0;
  while (span->begin != span->end && !is_at_barrier(barrier, span->begin)) {
    ++span->begin;
  }
  for (; span->begin != span->end && is_at_barrier(barrier, span->begin); ++span->begin) {
    range->first = range->count == 0 ? span->begin->first : range->first;
    range->count += span->begin->count;
  }
  return range->count > 0;
}

int64_t sxl_barrier_entries(const struct sxl_barrier *barrier) {
  int64_t entries = 0;
  for (struct sxl_cohort_span span = sxl_barrier_cohorts(barrier); span.begin != span.end;
       ++span.begin) {
    entries += is_at_barrier(barrier, span.begin) ? span.begin->count : 0;
  }
  return entries;
}

/* All these passes are built alike, so that one which tallies only at times needs one kernel. */
static int32_t equip(const struct sxl_barrier *barrier, struct sxl_pass *pass) {
  sxl_job *job = barrier->job;
  pass->team = pass->team > 0 ? pass->team : TALLY_TEAM;
  pass->stage_words = pass->stage_words > TALLY_STAGE_WORDS(pass->team)
                          ? pass->stage_words
                          : TALLY_STAGE_WORDS(pass->team);
  pass->is_followed = true;
  pass->arrays[BARRIER_ORDER] = &barrier->beam->cohorts.order;
  pass->arrays[BARRIER_COUNTS] = &job->backlog.counts;
  pass->written |= ARRAY_BIT(BARRIER_COUNTS);
  /* An emulated GPU exercises the code for devices that lack 64-bit atomics. */
  if (job->device->options[OPTION_EMULATE_GPU] != 0.0 && pass->defines == NULL) {
    pass->defines = "-DSXL_NARROW_ATOMICS";
  }
  SXL_TRY(sxl_backlog_open(&job->backlog));
  return sxl_pass_fields(job->device, barrier->beam->particles, barrier->beam->particles->present,
                         pass);
}

int32_t sxl_barrier_run(const struct sxl_barrier *barrier, struct sxl_pass *pass,
                        struct sxl_entry_range *range) {
  sxl_job *job = barrier->job;
  SXL_TRY(equip(barrier, pass));
  range->place = (int32_t)barrier->at.element - 1;
  range->frozen = (sxl_job_frozen(job) & FROZEN_DELTA) != 0;
  range->before = range->count = 0;
  for (struct sxl_cohort_span span = sxl_barrier_cohorts(barrier);
       next_range(barrier, &span, range);) {
    pass->items = range->count;
    SXL_TRY(sxl_run_pass(job->device, job->engine, pass));
  }
  return SXL_OK;
}

static void flip_maxima(int64_t *maxima, int count) {
  for (int word = 0; word < count; ++word) {
    maxima[word] = flip_maximum(maxima[word]);
  }
}

static int32_t add_other_ranks(sxl_job *job, const struct sxl_entry_range *range) {
  struct sxl_mirror *totals = &job->backlog.totals;
  const size_t first = (size_t)range->totals + (size_t)range->tally;
  const size_t words = (size_t)range->sums + (size_t)range->maxima;
  SXL_TRY(sxl_mirror_peek(totals, (first + words) * sizeof(int64_t)));
  int64_t *sums = (int64_t *)totals->host + first;
  SXL_TRY(sxl_ranks_sum(job->ranks, sums, range->sums));
  flip_maxima(sums + range->sums, range->maxima);
  SXL_TRY(sxl_ranks_maximize(job->ranks, sums + range->sums, range->maxima));
  flip_maxima(sums + range->sums, range->maxima);
  return sxl_mirror_wrote_part(totals, first * sizeof(int64_t), words * sizeof(int64_t));
}

int32_t sxl_barrier_sum(const struct sxl_barrier *barrier, struct sxl_pass *pass,
                        struct sxl_entry_range *range) {
  sxl_job *job = barrier->job;
  pass->most_workers = pass->most_workers > 0 ? pass->most_workers : TALLY_WORKERS;
  pass->arrays[BARRIER_TOTALS] = &job->backlog.totals;
  pass->written |= ARRAY_BIT(BARRIER_TOTALS);
  SXL_TRY(sxl_barrier_run(barrier, pass, range));
  return job->ranks != NULL && range->sums + range->maxima > 0 ? add_other_ranks(job, range)
                                                               : SXL_OK;
}

int32_t sxl_barrier_tally(const struct sxl_barrier *barrier, struct sxl_pass *pass,
                          struct sxl_entry_range *range, int64_t *totals) {
  const int words = range->sums + range->maxima;
  SXL_TRY(sxl_backlog_reserve(barrier->job, words, &range->totals));
  SXL_TRY(sxl_barrier_sum(barrier, pass, range));
  SXL_TRY(sxl_drain(barrier->job, barrier->beam));
  memcpy(totals, sxl_barrier_totals(barrier, range->totals), (size_t)words * sizeof *totals);
  flip_maxima(totals + range->sums, range->maxima);
  return SXL_OK;
}

int32_t sxl_barrier_deposit(const struct sxl_barrier *barrier, struct sxl_pass *pass,
                            struct sxl_entry_range *range, int64_t words,
                            struct sxl_mirror *deposit) {
  sxl_job *job = barrier->job;
  SXL_TRY(sxl_mirror_reserve(deposit, words, sizeof(int64_t)));
  SXL_TRY(sxl_clear_words(job->device, job->engine, deposit, words));
  pass->arrays[BARRIER_DEPOSIT] = deposit;
  struct sxl_pass depositing = *pass;
  depositing.written |= ARRAY_BIT(BARRIER_DEPOSIT);
  depositing.deposit = deposit;
  depositing.deposit_words = words;
  SXL_TRY(range->sums > 0 ? sxl_barrier_sum(barrier, &depositing, range)
                          : sxl_barrier_run(barrier, &depositing, range));
  if (job->ranks != NULL) {
    SXL_TRY(sxl_mirror_fetch(deposit, NULL));
    sxl_mirror_wrote(deposit, NULL);
  }
  return sxl_ranks_sum(job->ranks, deposit->host, words);
}
