#include "tracking/barriers/barrier.h"

#include "tracking/job/recovery.h"

/* Enough to fill a large GPU, while the teams' tallies stay a few kilobytes. */
enum { TALLY_TEAM = 128, TALLY_WORKERS = 1024 * TALLY_TEAM };

static bool attends(const struct sxl_meeting *meeting, int64_t cohort) {
  const struct sxl_cohorts *cohorts = &meeting->beam->cohorts;
  return cohort < cohorts->count && cohorts->items[cohort].moving &&
         sxl_is_same(cohorts->items[cohort].at, meeting->at);
}

/* Moves on to the next neighbouring cohorts that attend. `cohort` starts at 0. */
static bool next_stretch(const struct sxl_meeting *meeting, int64_t *cohort,
                         struct sxl_stretch *stretch) {
  const struct sxl_cohorts *cohorts = &meeting->beam->cohorts;
  stretch->before = *cohort > 0 ? stretch->before + stretch->count : 0;
  stretch->count = 0;
  while (*cohort < cohorts->count && !attends(meeting, *cohort)) {
    ++*cohort;
  }
  for (; attends(meeting, *cohort); ++*cohort) {
    stretch->first = stretch->count == 0 ? cohorts->items[*cohort].first : stretch->first;
    stretch->count += cohorts->items[*cohort].count;
  }
  return stretch->count > 0;
}

int64_t sxl_meeting_entries(const struct sxl_meeting *meeting) {
  int64_t entries = 0;
  for (int64_t cohort = 0; cohort < meeting->beam->cohorts.count; ++cohort) {
    entries += attends(meeting, cohort) ? meeting->beam->cohorts.items[cohort].count : 0;
  }
  return entries;
}

static int32_t run_stretch(const struct sxl_meeting *meeting, struct sxl_pass *pass,
                           struct sxl_stretch *stretch) {
  sxl_job *job = meeting->job;
  stretch->place = (int32_t)meeting->at.element - 1;
  stretch->frozen = job->options[JOB_FREEZE_LONGITUDINAL] != 0.0;
  pass->items = stretch->count;
  pass->arrays[MEETING_ORDER] = &meeting->beam->cohorts.order;
  SXL_TRY(sxl_pass_fields(job->device, meeting->beam->particles, ALL_FIELDS, pass));
  return sxl_run_pass(job->device, job->engine, pass);
}

int32_t sxl_meeting_run(const struct sxl_meeting *meeting, struct sxl_pass *pass,
                        struct sxl_stretch *stretch) {
  for (int64_t cohort = 0; next_stretch(meeting, &cohort, stretch);) {
    SXL_TRY(run_stretch(meeting, pass, stretch));
  }
  return SXL_OK;
}

/* Tallies and deposits are built alike, so that a pass which does both needs one kernel. */
static void enter_totals(const struct sxl_meeting *meeting, struct sxl_pass *pass,
                         struct sxl_mirror *totals) {
  pass->team = pass->team > 0 ? pass->team : TALLY_TEAM;
  pass->stage_words = pass->stage_words > pass->team ? pass->stage_words : pass->team;
  pass->is_followed = true;
  pass->arrays[MEETING_TOTALS] = totals;
  pass->written |= ARRAY_BIT(MEETING_TOTALS);
  /* An emulated GPU tries the path of the devices that lack 64-bit atomics. */
  if (meeting->job->device->options[OPTION_EMULATE_GPU] != 0.0 && pass->defines == NULL) {
    pass->defines = "-DSXL_NARROW_ATOMICS";
  }
}

static int32_t tally_own(const struct sxl_meeting *meeting, struct sxl_pass *pass,
                         struct sxl_stretch *stretch, int64_t *totals) {
  struct sxl_mirror *partials = &meeting->job->partials;
  const int words = stretch->sums + stretch->maxima;
  for (int word = 0; word < words; ++word) {
    totals[word] = word < stretch->sums ? 0 : key_of(-INFINITY);
  }
  pass->most_workers = pass->most_workers > 0 ? pass->most_workers : TALLY_WORKERS;
  enter_totals(meeting, pass, partials);
  SXL_TRY(sxl_mirror_reserve(partials, pass->most_workers * words, sizeof(int64_t)));
  for (int64_t cohort = 0; next_stretch(meeting, &cohort, stretch);) {
    SXL_TRY(run_stretch(meeting, pass, stretch));
    SXL_TRY(sxl_mirror_peek(partials, (size_t)(pass->teams * words) * sizeof(int64_t)));
    const int64_t *partial = partials->host;
    for (int64_t team = 0; team < pass->teams; ++team) {
      for (int word = 0; word < words; ++word) {
        totals[word] = combine(word < stretch->sums, totals[word], *partial++);
      }
    }
  }
  return SXL_OK;
}

static int32_t tally_ranks(const struct sxl_meeting *meeting, const struct sxl_stretch *stretch,
                           int64_t *totals) {
  SXL_TRY(sxl_ranks_sum(meeting->job->ranks, totals, stretch->sums));
  return sxl_ranks_maximize(meeting->job->ranks, totals + stretch->sums, stretch->maxima);
}

int32_t sxl_meeting_tally(const struct sxl_meeting *meeting, struct sxl_pass *pass,
                          struct sxl_stretch *stretch, int64_t *totals) {
  SXL_TRY(tally_own(meeting, pass, stretch, totals));
  return tally_ranks(meeting, stretch, totals);
}

int32_t sxl_meeting_deposit(const struct sxl_meeting *meeting, struct sxl_pass *pass,
                            struct sxl_stretch *stretch, int64_t words, struct sxl_mirror *totals) {
  sxl_job *job = meeting->job;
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
  enter_totals(meeting, pass, totals);
  SXL_TRY(sxl_meeting_run(meeting, pass, stretch));
  if (job->ranks != NULL) {
    SXL_TRY(sxl_mirror_fetch(totals, NULL));
    sxl_mirror_wrote(totals, NULL);
  }
  return sxl_ranks_sum(job->ranks, totals->host, words);
}

int32_t sxl_meeting_kick(const struct sxl_meeting *meeting, struct sxl_pass *pass,
                         struct sxl_stretch *stretch, int64_t *totals) {
  pass->written |= ARRAY_BIT(FIELD_PX) | ARRAY_BIT(FIELD_PY) | ARRAY_BIT(FIELD_DELTA) |
                   ARRAY_BIT(FIELD_STATE) | ARRAY_BIT(FIELD_AT_ELEMENT);
  SXL_TRY(sxl_spoil_if_torn(meeting->job, tally_own(meeting, pass, stretch, totals)));
  meeting->beam->alive -= totals[KICK_LOST];
  return tally_ranks(meeting, stretch, totals);
}

double sxl_scale_for(double reach) {
  int exponent = 0;
  (void)frexp(fmin(fmax(reach, 1e-300), DBL_MAX), &exponent);
  return ldexp(1.0, -exponent);
}

int32_t sxl_meeting_survey(const struct sxl_meeting *meeting, struct sxl_survey *survey) {
  struct sxl_survey_pass settings = {{.sums = 1, .maxima = SURVEY_WORDS - 1}};
  struct sxl_pass pass = {.kind = SXL_PASS_SURVEY, SXL_SETTINGS(settings), .cost = 20};
  int64_t totals[SURVEY_WORDS];
  SXL_TRY(sxl_meeting_tally(meeting, &pass, &settings.stretch, totals));
  *survey = (struct sxl_survey){.count = totals[SURVEY_COUNT]};
  if (survey->count == 0) {
    return SXL_OK;
  }
  const double p0c = survey->p0c = number_of_key(totals[SURVEY_P0C]);
  const double least = -number_of_key(totals[SURVEY_MINUS_P0C]);
  SXL_CHECK(least == p0c, SXL_ERROR_ARGUMENT,
            "the particles must agree on p0c, but it ranges from %.17g to %.17g", least, p0c);
  const double mass0 = meeting->beam->particles->mass0;
  const double energy0 = sqrt(fma(p0c, p0c, mass0 * mass0));
  survey->beta0 = p0c / energy0;
  survey->gamma0 = energy0 / mass0;
  const double most_charge = number_of_key(totals[SURVEY_CHARGE]) * (double)survey->count;
  SXL_CHECK(most_charge <= 1e150, SXL_ERROR_ARGUMENT,
            "a particle's weight times its charge_ratio is %g, which is too large",
            number_of_key(totals[SURVEY_CHARGE]));
  survey->charge_scale = 0x1p62 * sxl_scale_for(fmax(most_charge, 1e-150));
  return SXL_OK;
}
