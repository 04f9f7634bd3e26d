/* A study's checkpoint: what tells its inputs from others, where it stands, its words, and the job
 * of the round under way. The inputs themselves are not kept, since resuming is running again. */
#include "io/checkpoint.h"
#include "studies/run.h"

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

static int32_t walk_beam(struct sxl_container *file, void *context) {
  struct sxl_study_beam *beam = context;
  sxl_container_integers(file, "count", &beam->count, 1);
  if (beam->particles == NULL) {
    return sxl_container_words(file, "primaries", SXL_INTEGER, &beam->primaries,
                               sizeof beam->primaries / sizeof(int64_t), sizeof(int64_t));
  }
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

/* These write a value, or check that the file has the same. */

static int32_t match_integer(struct sxl_container *file, const char *name, int64_t value,
                             const char *meaning) {
  int64_t saved = value;
  SXL_TRY(sxl_container_integers(file, name, &saved, 1));
  return saved == value ? SXL_OK : refuse(meaning);
}

static int32_t match_text(struct sxl_container *file, const char *name, const char *value,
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

static int32_t match_options(struct sxl_container *file, const struct sxl_study_run *run) {
  sxl_container_enter(file, "options", SXL_NONE);
  for (int option = STUDY_TURNS; run->kind->options[option].name != NULL; ++option) {
    const char *name = run->kind->options[option].name;
    double saved = run->options[option];
    if (sxl_container_is_reading(file) && !sxl_container_has(file, name)) {
      saved = run->kind->options[option].initial; /* The option is newer than the file. */
    } else {
      SXL_TRY(sxl_container_reals(file, name, &saved, 1));
    }
    SXL_TRY(saved == run->options[option] ? SXL_OK : refuse(name));
  }
  sxl_container_leave(file);
  return SXL_OK;
}

/* Only one release promises the same bits, and a kind may lay out its words anew. */
static int32_t match_inputs(struct sxl_container *file, const struct sxl_study_work *work) {
  SXL_TRY(match_text(file, "computed_by", sxl_version(), "the release of sixlane"));
  SXL_TRY(match_text(file, "study", work->run->kind->name, "the kind of study"));
  SXL_TRY(match_options(file, work->run));
  SXL_TRY(match_integer(file, "lines_digest", work->lines_digest, "the lattice or its variants"));
  SXL_TRY(match_integer(file, "beam_digest", work->beam_digest, "the beam"));
  if (work->run->plan.digest != 0) {
    const bool is_known = !sxl_container_is_reading(file) || sxl_container_has(file, "plan_digest");
    SXL_TRY(is_known
                ? match_integer(file, "plan_digest", work->run->plan.digest, "its start points")
                : refuse("its start points"));
  }
  SXL_TRY(match_integer(file, "share_begin", work->begin,
                        "its share of the work, or the number of ranks"));
  return match_integer(file, "share_end", work->end,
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
  SXL_TRY(match_inputs(file, work));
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
  /* Saving at once shows now, rather than hours later, whether the file can be written. */
  if (access(work->checkpoint, F_OK) != 0 && errno == ENOENT) {
    return sxl_save_study_checkpoint(work);
  }
  return sxl_container_read(work->checkpoint, KIND_OF_FILE, walk_work, work);
}

int32_t sxl_save_study_checkpoint(struct sxl_study_work *work) {
  return sxl_container_write(work->checkpoint, KIND_OF_FILE, walk_work, work);
}
