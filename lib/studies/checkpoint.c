/* A study's checkpoint holds digests of its inputs, its plan, its position, its words, and the job
 * of the round under way. The inputs themselves are not kept, since the caller gives them again to
 * resume. The plan is kept so that a later release follows it, even where that release would plan
 * otherwise. */
#include "studies/checkpoint.h"

#include "base/arithmetic.h"
#include "base/memory.h"
#include "io/checkpoint/fields.h"
#include "io/checkpoint/line.h"
#include "io/checkpoint/sets.h"
#include "io/checkpoint/slots.h"
#include "io/files.h"
#include "studies/piece.h"
#include "studies/plan.h"
#include "studies/shares.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KIND_OF_FILE "study"

/* ---- Telling the inputs apart --------------------------------------------------------------- */

static int32_t walk_lines(struct sxl_container *file, void *context) {
  const struct sxl_study_run *run = context;
  for (int64_t variant = 0; variant < run->variants; ++variant) {
    sxl_container_enter(file, "variant", variant);
    SXL_TRY(sxl_walk_line(file, run->lines[variant], NULL));
    sxl_container_leave(file);
  }
  return SXL_OK;
}

/* The words are those of release 0.1, whose files hold this digest. A filling is part of the
 * source's options. */
static int32_t walk_primaries(struct sxl_container *file, void *context) {
  struct sxl_primaries *primaries = context;
  sxl_container_integers(file, "count", &primaries->pass.count, 1);
  struct {
    char pass[offsetof(struct sxl_primaries_pass, filling)];
    double ratios[BUCKET_NODES], q0;
  } words = {.q0 = primaries->q0};
  memcpy(words.pass, &primaries->pass, sizeof words.pass);
  memcpy(words.ratios, primaries->ratios, sizeof words.ratios);
  return sxl_container_words(file, "primaries", SXL_INTEGER, &words, sizeof words / sizeof(int64_t),
                             sizeof(int64_t));
}

/* A source is identified by its user's options, since the last bits of optics differ by release. */
static int32_t walk_source(struct sxl_container *file, struct sxl_study_beam *beam) {
  struct sxl_beam_description *source = &beam->source;
  int64_t facts[] = {source->shape, source->match.made, beam->primaries.pass.first_id, beam->count};
  sxl_container_integers(file, "source", facts, SXL_COUNT_OF(facts));
  for (int option = 0; option < SOURCE_OPTIONS; ++option) {
    if (!sxl_is_source_default(source, option)) {
      sxl_container_reals(file, sxl_source_options[option].name, &source->options[option], 1);
    }
  }
  const struct sxl_reference reference = source->reference;
  return sxl_container_reals(file, "reference",
                             (double[]){reference.p0c, reference.mass0, reference.q0}, 3);
}

static bool has_source(const struct sxl_study_beam *beam) {
  return beam->particles == NULL && beam->count > 0;
}

static int32_t walk_beam(struct sxl_container *file, void *context) {
  struct sxl_study_beam *beam = context;
  if (beam->particles == NULL) {
    return has_source(beam) ? walk_source(file, beam) : walk_primaries(file, &beam->primaries);
  }
  sxl_container_integers(file, "count", &beam->count, 1);
  void *fields[SXL_FIELDS];
  for (int field = 0; field < SXL_FIELDS; ++field) {
    fields[field] = sxl_reals(beam->particles, field);
  }
  sxl_container_reals(file, "mass0", &beam->particles->mass0, 1);
  sxl_container_reals(file, "q0", &beam->particles->q0, 1);
  return sxl_walk_fields(file, fields, beam->count, sizeof(double));
}

static int32_t refuse(const char *difference) {
  return SXL_FAIL(SXL_ERROR_UNSUPPORTED,
                  "it is the checkpoint of other inputs, and differs in %s; remove it, or name "
                  "another file",
                  difference);
}

/* The next two functions write a value, or check that the file holds the same value. */

static int32_t walk_same_integer(struct sxl_container *file, const char *name, int64_t value,
                                 const char *meaning) {
  int64_t saved = value;
  SXL_TRY(sxl_container_integers(file, name, &saved, 1));
  return saved == value ? SXL_OK : refuse(meaning);
}

static int32_t walk_same_text(struct sxl_container *file, const char *name, const char *value,
                              const char *meaning) {
  if (!sxl_container_is_reading(file)) {
    return sxl_container_put_string(file, name, value);
  }
  struct sxl_text saved = {0};
  const int32_t status = sxl_container_text(file, name, &saved);
  const bool same = strcmp(sxl_text_string(&saved), value) == 0;
  free(saved.data);
  return status != SXL_OK || same ? status : refuse(meaning);
}

/* Adds this release to those that the file names. */
static int32_t walk_releases(struct sxl_container *file, struct sxl_text *releases) {
  if (!sxl_container_is_reading(file)) {
    return sxl_container_put_string(file, "computed_by", releases->data);
  }
  SXL_TRY(sxl_container_text(file, "computed_by", releases));
  const char *last = strrchr(sxl_text_string(releases), ' ');
  if (strcmp(last != NULL ? last + 1 : sxl_text_string(releases), sxl_version()) != 0) {
    sxl_text_list(releases, sxl_version());
  }
  return releases->status;
}

static bool has_changed_release(const struct sxl_study_work *work) {
  return strcmp(sxl_text_string(&work->releases), sxl_version()) != 0;
}

/* Release 0.1 did not note which options were asked for. Its commands had these grids by default.
 */
static bool was_default_in_0_1(const struct sxl_option *option, double value) {
  const bool is_end_of_map =
      strcmp(option->name, "x_max") == 0 || strcmp(option->name, "y_max") == 0;
  return value == option->initial || (strcmp(option->name, "r_max") == 0 && value == 20.0) ||
         (is_end_of_map && value == 10.0);
}

/* If an option is given as in the first run, it takes the value that was planned then. */
static int32_t take_option(struct sxl_study_work *work, int index, double asked, double planned) {
  struct sxl_study_run *run = work->run;
  const struct sxl_option *option = &run->kind->options[index];
  const bool is_as_asked = run->is_set[index] ? run->options[index] == asked : isnan(asked);
  SXL_TRY(is_as_asked || run->options[index] == planned ? SXL_OK : refuse(option->name));
  SXL_TRY(sxl_as_format_error(
      sxl_check_range(option->name, planned, option->minimum, option->maximum, option->whole)));
  work->asked[index] = asked;
  run->options[index] = planned;
  run->is_set[index] = true;
  return SXL_OK;
}

static int32_t walk_real_in(struct sxl_container *file, const char *folder, const char *name,
                            double *value) {
  sxl_container_enter(file, folder, SXL_NONE);
  if (!sxl_container_is_reading(file) || sxl_container_has(file, name)) {
    sxl_container_reals(file, name, value, 1);
  }
  sxl_container_leave(file);
  return sxl_container_status(file);
}

static int32_t walk_options(struct sxl_container *file, struct sxl_study_work *work) {
  const struct sxl_study_run *run = work->run;
  const bool reading = sxl_container_is_reading(file);
  for (int i = STUDY_TURNS; run->kind->options[i].name != NULL; ++i) {
    const struct sxl_option *option = &run->kind->options[i];
    /* An option may be newer than the file. */
    double planned = reading ? option->initial : run->options[i];
    SXL_TRY(walk_real_in(file, "options", option->name, &planned));
    double asked = !reading ? work->asked[i] : was_default_in_0_1(option, planned) ? NAN : planned;
    SXL_TRY(walk_real_in(file, "asked", option->name, &asked));
    SXL_TRY(reading ? take_option(work, i, asked, planned) : SXL_OK);
  }
  return SXL_OK;
}

static int32_t walk_lines_digest(struct sxl_container *file, const struct sxl_study_work *work,
                                 int64_t digest) {
  if (!has_changed_release(work)) {
    return walk_same_integer(file, "lines_digest", digest, "the lattice or its variants");
  }
  int64_t saved = digest;
  SXL_TRY(sxl_container_integers(file, "lines_digest", &saved, 1));
  SXL_CHECK(saved == digest || work->run->options[STUDY_SAME_LATTICE] != 0.0, SXL_ERROR_UNSUPPORTED,
            "it differs in the lattice or its variants, but another release began it, which may "
            "have imported the same files otherwise; if they are the same, give --same-lattice "
            "(the option same_lattice)");
  return SXL_OK;
}

/* The run continues with exactly the primaries that it began with. */
static int32_t walk_made_beam(struct sxl_container *file, const struct sxl_study_work *work) {
  struct sxl_study_beam *beam = &work->run->beam;
  SXL_TRY(walk_same_integer(file, "beam_digest", work->beam_digest, "the beam"));
  if (!has_source(beam)) {
    return SXL_OK;
  }
  int64_t digests[2];
  SXL_TRY(sxl_container_digest(walk_primaries, &beam->primaries, &digests[0]));
  sxl_container_enter(file, "primaries", SXL_NONE);
  SXL_TRY(sxl_walk_primaries(file, &beam->primaries));
  sxl_container_leave(file);
  SXL_TRY(sxl_container_digest(walk_primaries, &beam->primaries, &digests[1]));
  const bool is_same = digests[0] == digests[1] || has_changed_release(work);
  return is_same && beam->primaries.pass.count == beam->count ? SXL_OK : refuse("the beam");
}

/* Release 0.1 matched a source in 4-D, unless it was to fit the bucket. */
static int32_t match_as_release_0_1(const sxl_elements *line, struct sxl_study_beam *beam) {
  sxl_optics *optics = NULL;
  SXL_TRY(sxl_optics_create((sxl_elements *)line, &optics));
  struct sxl_beam_description source = beam->source;
  source.match = (struct sxl_match){0};
  struct sxl_primaries primaries = {0};
  const fenv_t callers = sxl_arithmetic_enter();
  int32_t status = sxl_optics_set_option(optics, "synchrotron_motion", 0);
  if (status == SXL_OK) {
    status = sxl_find_match(optics, beam->source.match.place, &source);
  }
  status = status == SXL_OK ? sxl_describe_primaries(&source, &primaries) : status;
  sxl_arithmetic_leave(&callers);
  sxl_optics_release(optics);
  primaries.pass.first_id = beam->primaries.pass.first_id;
  primaries.pass.count = beam->count;
  beam->primaries = primaries;
  return status;
}

/* A checkpoint of release 0.1 has only a digest of the primaries as that release made them. Matched
 * ones depend on the last bits of its optics, so the user must say that they are the same. */
static int32_t check_beam_of_0_1(struct sxl_container *file, const struct sxl_study_work *work) {
  struct sxl_study_run *run = work->run;
  struct sxl_study_beam *beam = &run->beam;
  int64_t saved = 0;
  int64_t digest = work->beam_digest;
  SXL_TRY(sxl_container_integers(file, "beam_digest", &saved, 1));
  if (has_source(beam) && beam->source.match.made) {
    SXL_CHECK(run->options[STUDY_SAME_LATTICE] != 0.0, SXL_ERROR_UNSUPPORTED,
              "release 0.1 began it with a matched beam, which this release cannot recognise; if "
              "the beam's options are the same, give --same-lattice (the option same_lattice)");
    const double *option = beam->source.options;
    const bool is_bunch = option[SOURCE_SIGMA_ZETA] > 0.0 && option[SOURCE_SIGMA_DELTA] == 0.0;
    return is_bunch ? SXL_OK : match_as_release_0_1(run->lines[0], beam);
  }
  SXL_TRY(has_source(beam) ? sxl_container_digest(walk_primaries, &beam->primaries, &digest)
                           : SXL_OK);
  return saved == digest ? SXL_OK : refuse("the beam");
}

/* Reading also plans the study, with the choices that the file holds. */
static int32_t walk_plan(struct sxl_container *file, struct sxl_study_work *work) {
  struct sxl_study_run *run = work->run;
  const bool reading = sxl_container_is_reading(file);
  SXL_TRY(walk_releases(file, &work->releases));
  SXL_TRY(walk_same_text(file, "study", run->kind->name, "the kind of study"));
  SXL_TRY(walk_options(file, work));
  const bool is_version_1 = reading && !sxl_container_has(file, "asked");
  int64_t is_of_0_1 = run->is_of_0_1 || is_version_1;
  if (!is_version_1) {
    SXL_TRY(walk_lines_digest(file, work, work->lines_digest));
    SXL_TRY(walk_made_beam(file, work));
    SXL_TRY(sxl_container_integer(file, "is_of_0_1", &is_of_0_1, 0, 1));
    SXL_TRY(run->kind->walk_state != NULL ? run->kind->walk_state(file, run) : SXL_OK);
  }
  run->is_of_0_1 = is_of_0_1 != 0;
  SXL_TRY(reading ? sxl_plan_study(work) : SXL_OK);
  if (is_version_1) { /* Release 0.1 took the digest of the lines after planning. */
    int64_t digest = 0;
    SXL_TRY(sxl_container_digest(walk_lines, run, &digest));
    SXL_TRY(walk_lines_digest(file, work, digest));
    SXL_TRY(check_beam_of_0_1(file, work));
  }
  SXL_TRY(walk_same_integer(file, "share_begin", work->begin,
                            "its share of the work, or the number of ranks"));
  return walk_same_integer(file, "share_end", work->end,
                           "its share of the work, or the number of ranks");
}

/* ---- The state ------------------------------------------------------------------------------ */

static int32_t walk_round(struct sxl_container *file, struct sxl_study_work *work) {
  const bool reading = sxl_container_is_reading(file);
  if (reading ? !sxl_container_has(file, "job") : work->job == NULL) {
    return SXL_OK;
  }
  if (reading) {
    SXL_CHECK(work->at.begin < work->at.end, SXL_ERROR_FORMAT, "it has a job, but no piece");
    SXL_TRY(sxl_begin_round(work->run, &work->at, &work->job));
  }
  sxl_container_enter(file, "job", SXL_NONE);
  SXL_TRY(sxl_job_enter(work->job));
  SXL_TRY(sxl_job_leave(work->job, sxl_walk_job_state(file, work->job)));
  sxl_container_leave(file);
  return SXL_OK;
}

static int32_t walk_work(struct sxl_container *file, void *context) {
  struct sxl_study_work *work = context;
  struct sxl_study_run *run = work->run;
  struct sxl_study_position *at = &work->at;
  SXL_TRY(walk_plan(file, work));
  SXL_TRY(sxl_container_integer(file, "piece_begin", &at->begin, work->begin, work->end));
  sxl_container_integer(file, "piece_end", &at->end, at->begin, work->end);
  sxl_container_integer(file, "round", &at->round, 0, run->plan.rounds - 1);
  SXL_TRY(sxl_container_reals(file, "turns_tracked", &at->tracked, 1));
  SXL_TRY(sxl_check_range("turns_tracked", at->tracked, 0, 1e60, false));
  SXL_TRY((run->plan.adds_to_words ? sxl_container_tallies : sxl_container_integers)(
      file, "words", &run->words->integer, run->word_count));
  return walk_round(file, work);
}

int32_t sxl_open_study_checkpoint(struct sxl_study_work *work) {
  SXL_TRY(sxl_container_digest(walk_lines, work->run, &work->lines_digest));
  SXL_TRY(sxl_container_digest(walk_beam, &work->run->beam, &work->beam_digest));
  SXL_TRY(sxl_name_checkpoint(work));
  SXL_TRY(sxl_lock_file(work->checkpoint, &work->lock));
  if (access(work->checkpoint, F_OK) == 0 || errno != ENOENT) {
    return sxl_container_read(work->checkpoint, KIND_OF_FILE, walk_work, work);
  }
  for (int i = 0; i < MOST_STUDY_OPTIONS; ++i) {
    work->asked[i] = work->run->is_set[i] ? work->run->options[i] : NAN;
  }
  sxl_text_list(&work->releases, sxl_version());
  SXL_TRY(work->releases.status);
  SXL_TRY(sxl_plan_study(work));
  /* Saving at once shows now, rather than hours later, whether the file can be written. */
  return sxl_save_study_checkpoint(work);
}

int32_t sxl_save_study_checkpoint(struct sxl_study_work *work) {
  return sxl_container_write(work->checkpoint, KIND_OF_FILE, walk_work, work);
}
