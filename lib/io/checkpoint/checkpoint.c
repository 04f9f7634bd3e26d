/* Saves a whole job, and makes it again. */
#include "base/arithmetic.h"
#include "base/table.h"
#include "io/checkpoint/line.h"
#include "io/checkpoint/sets.h"

#include <stdlib.h>

static const char kind[] = "job";

/* ---- Saving --------------------------------------------------------------------------------- */

struct saving {
  sxl_job *job;
  const char *note;
};

/* Needs the lock. The records were laid out for the line as it was compiled. */
static int32_t put_line(struct sxl_container *file, sxl_job *job, int64_t variant) {
  sxl_elements *elements = sxl_variant_elements(job, variant);
  SXL_CHECK(elements->revision == sxl_variant_code(job, variant)->revision, SXL_ERROR_BUSY,
            "another thread changed the line while the job was being saved");
  sxl_container_enter(file, "line", variant);
  SXL_TRY(sxl_walk_line(file, elements, variant > 0 ? job->elements->json : NULL));
  sxl_container_leave(file);
  return SXL_OK;
}

static int32_t put_job(struct sxl_container *file, void *context) {
  const struct saving *saving = context;
  sxl_job *job = saving->job;
  int64_t variants = sxl_variant_count(job);
  sxl_container_put_string(file, "note", saving->note != NULL ? saving->note : "");
  sxl_container_integers(file, "variants", &variants, 1);
  SXL_TRY(sxl_walk_job_state(file, job));
  for (int64_t variant = 0; variant < variants; ++variant) {
    const sxl_elements *elements = sxl_variant_elements(job, variant);
    sxl_elements_lock(elements);
    SXL_TRY(sxl_elements_unlock(elements, put_line(file, job, variant)));
  }
  return SXL_OK;
}

static int32_t save(const char *path, struct saving saving) {
  SXL_CHECK(!saving.job->is_undefined, SXL_ERROR_UNSUPPORTED,
            "%s is not written: a failure in mid-run has left the job undefined, so go on from its "
            "last checkpoint",
            path);
  return sxl_container_write(path, kind, put_job, &saving);
}

SXL_EXPORT int32_t sxl_job_save(sxl_job *job, const char *path, const char *note) {
  SXL_CHECK_HANDLE(job, sxl_job_class);
  SXL_CHECK_POINTER(path);
  SXL_TRY(sxl_job_enter(job));
  return sxl_job_leave(job, save(path, (struct saving){job, note}));
}

/* ---- Loading -------------------------------------------------------------------------------- */

struct loading {
  sxl_controller *controller;
  sxl_job *job;
  struct sxl_table_builder contents;
};

static int32_t get_line(struct sxl_container *file, struct loading *loading, int64_t variant) {
  sxl_elements *elements = NULL;
  SXL_TRY(sxl_elements_create(&elements));
  sxl_container_enter(file, "line", variant);
  int32_t status = sxl_walk_line(file, elements, variant > 0 ? loading->job->elements->json : NULL);
  sxl_container_leave(file);
  if (status == SXL_OK) {
    status = variant > 0 ? sxl_job_add_variant(loading->job, elements, NULL)
                         : sxl_job_create(loading->controller, elements, NULL, &loading->job);
  }
  sxl_elements_release(elements);
  return status;
}

static int32_t get_text(struct sxl_container *file, const char *name,
                        struct sxl_table_builder *contents) {
  struct sxl_text text = {0};
  const int32_t status = sxl_container_text(file, name, &text);
  if (status == SXL_OK) {
    sxl_table_set_text(contents, sxl_table_add_texts(contents, name, 1), 0, text.data);
  }
  free(text.data);
  return status;
}

static int32_t get_job(struct sxl_container *file, void *context) {
  struct loading *loading = context;
  SXL_TRY(get_text(file, "note", &loading->contents));
  SXL_TRY(get_text(file, "release", &loading->contents));
  int64_t variants = 0;
  SXL_TRY(sxl_container_integer(file, "variants", &variants, 1, INT64_MAX));
  for (int64_t variant = 0; variant < variants; ++variant) {
    SXL_TRY(get_line(file, loading, variant));
  }
  sxl_job *job = loading->job;
  SXL_TRY(sxl_add_saved_sets(file, job));
  sxl_table_add_integer(&loading->contents, "variants", variants);
  sxl_table_add_integer(&loading->contents, "sets", job->beam_count);
  SXL_TRY(loading->contents.status);
  SXL_TRY(sxl_job_enter(job));
  return sxl_job_leave(job, sxl_walk_job_state(file, job));
}

SXL_EXPORT int32_t sxl_job_load(sxl_controller *controller, const char *path, sxl_job **job,
                                sxl_table **contents) {
  SXL_CHECK_HANDLE(controller, sxl_controller_class);
  SXL_CHECK_POINTER(path);
  SXL_CHECK_POINTER(job);
  struct loading loading = {.controller = controller};
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status = sxl_container_read(path, kind, get_job, &loading);
  sxl_arithmetic_leave(&callers);
  if (status == SXL_OK) {
    *job = loading.job;
  } else {
    sxl_job_release(loading.job);
  }
  if (status == SXL_OK && contents != NULL) {
    return sxl_table_finish(&loading.contents, contents);
  }
  sxl_table_release(loading.contents.table);
  return status;
}
