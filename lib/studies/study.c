/* The sxl_study handle. */
#include "base/locks.h"
#include "base/memory.h"
#include "base/name_list.h"
#include "beams/source.h"
#include "lattice/parents.h"
#include "optics/transparency.h"
#include "studies/piece.h"
#include "studies/run.h"

#include <string.h>

static const struct sxl_study_kind *const kinds[] = {&sxl_dynamic_aperture, &sxl_frequency_map,
                                                     &sxl_momentum_acceptance, &sxl_loss_map,
                                                     &sxl_instability};

/* A bound above the number of primaries that any run could track. */
#define MOST_PRIMARIES 1e11

struct sxl_study {
  struct sxl_object object;
  const struct sxl_study_kind *kind;
  pthread_mutex_t mutex; /* Guards all the members that follow. */
  double options[MOST_STUDY_OPTIONS];
  bool is_set[MOST_STUDY_OPTIONS];
  sxl_elements **lines;
  int64_t variants, capacity;
  struct sxl_study_beam beam;
};

static void release_lines(sxl_elements **lines, int64_t count) {
  for (int64_t variant = 0; variant < count; ++variant) {
    sxl_elements_release(lines[variant]);
  }
  free(lines);
}

static void finalize(struct sxl_object *object) {
  sxl_study *study = (sxl_study *)object;
  release_lines(study->lines, study->variants);
  sxl_particles_release(study->beam.particles);
  pthread_mutex_destroy(&study->mutex);
}

static const struct sxl_class study_class = {"sxl_study", finalize};

static int32_t unlock(sxl_study *study, int32_t status) {
  sxl_unlock(&study->mutex);
  return status;
}

static int32_t find_kind(const char *name, const struct sxl_study_kind **kind) {
  const char *strings[SXL_COUNT_OF(kinds)];
  const struct sxl_name_list names = SXL_STRINGS(strings, SXL_COUNT_OF(kinds));
  for (int64_t i = 0; i < names.count; ++i) {
    strings[i] = kinds[i]->name;
  }
  const int64_t index = sxl_index_of(names, name);
  SXL_CHECK_LISTING(index < names.count, names, SXL_ERROR_NOT_FOUND,
                    "there is no study '%s'; the studies are ", name);
  *kind = kinds[index];
  return SXL_OK;
}

static int32_t add_line(sxl_study *study, sxl_elements *elements) {
  SXL_RESERVE(study->lines, study->capacity, study->variants + 1);
  study->lines[study->variants++] = sxl_object_retain(elements, &sxl_elements_class);
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_study_create(const char *kind, sxl_elements *elements, sxl_study **study) {
  SXL_CHECK_POINTER(kind);
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(study);
  const struct sxl_study_kind *found = NULL;
  SXL_TRY(find_kind(kind, &found));
  sxl_study *created = sxl_object_create(&study_class, sizeof *created);
  if (created == NULL) {
    return SXL_ERROR_MEMORY;
  }
  pthread_mutex_init(&created->mutex, NULL);
  created->kind = found;
  SXL_RESET_OPTIONS(created->options, found->options);
  SXL_TRY(sxl_release_if_failed(created, add_line(created, elements)));
  *study = created;
  return SXL_OK;
}

SXL_EXPORT void sxl_study_retain(sxl_study *study) {
  sxl_object_retain(study, &study_class);
}

SXL_EXPORT void sxl_study_release(sxl_study *study) {
  sxl_object_release(study, &study_class);
}

SXL_EXPORT int32_t sxl_study_set_option(sxl_study *study, const char *name, double value) {
  SXL_CHECK_HANDLE(study, study_class);
  int option = 0;
  SXL_TRY(sxl_option_accept(study->kind->options, name, value, &option));
  sxl_lock(&study->mutex);
  study->options[option] = value;
  study->is_set[option] = true;
  return unlock(study, SXL_OK);
}

SXL_EXPORT int32_t sxl_study_get_option(const sxl_study *study, const char *name, double *value) {
  SXL_CHECK_HANDLE(study, study_class);
  SXL_CHECK_POINTER(value);
  int option = 0;
  SXL_TRY(sxl_option_find(study->kind->options, name, &option));
  sxl_lock(&study->mutex);
  *value = study->options[option];
  sxl_unlock(&study->mutex);
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_study_add_variant(sxl_study *study, sxl_elements *elements,
                                         int64_t *variant) {
  SXL_CHECK_HANDLE(study, study_class);
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK(!study->kind->takes_beam, SXL_ERROR_ARGUMENT, "the study '%s' takes no variants",
            study->kind->name);
  sxl_lock(&study->mutex);
  const int32_t status = add_line(study, elements);
  if (status == SXL_OK && variant != NULL) {
    *variant = study->variants - 1;
  }
  return unlock(study, status);
}

static int32_t check_takes_beam(const sxl_study *study) {
  SXL_CHECK(study->kind->takes_beam, SXL_ERROR_ARGUMENT, "the study '%s' makes its own particles",
            study->kind->name);
  return SXL_OK;
}

static int32_t replace_beam(sxl_study *study, const struct sxl_study_beam *beam) {
  sxl_lock(&study->mutex);
  sxl_particles_release(study->beam.particles);
  study->beam = *beam;
  return unlock(study, SXL_OK);
}

SXL_EXPORT int32_t sxl_study_set_particles(sxl_study *study, sxl_particles *particles) {
  SXL_CHECK_HANDLE(study, study_class);
  SXL_CHECK_HANDLE(particles, sxl_particles_class);
  SXL_TRY(check_takes_beam(study));
  struct sxl_study_beam beam = {.count = particles->count};
  SXL_TRY(sxl_particles_copy(particles, &beam.particles));
  const int32_t status = sxl_particles_validate(beam.particles);
  if (status != SXL_OK) {
    sxl_particles_release(beam.particles);
    return status;
  }
  return replace_beam(study, &beam);
}

SXL_EXPORT int32_t sxl_study_set_source(sxl_study *study, const sxl_source *source, int64_t begin,
                                        int64_t end) {
  SXL_CHECK_HANDLE(study, study_class);
  SXL_TRY(check_takes_beam(study));
  struct sxl_study_beam beam = {0};
  SXL_TRY(sxl_source_describe(source, begin, end, &beam.primaries));
  beam.count = end - begin;
  beam.source = sxl_source_beam(source);
  SXL_TRY(sxl_check_range("the count of primaries", (double)beam.count, 1, MOST_PRIMARIES, true));
  return replace_beam(study, &beam);
}

/* ---- Running -------------------------------------------------------------------------------- */

static int32_t check_for_callbacks(const sxl_elements *line) {
  for (int64_t place = 0; place < line->count; ++place) {
    const struct sxl_element *element = sxl_resolve(line->places[place]);
    if (element->type->id == TYPE_Callback) {
      return sxl_refuse_in_study(element);
    }
  }
  return SXL_OK;
}

static int32_t copy_line(const struct sxl_study_run *run, const sxl_elements *line,
                         sxl_elements **copy) {
  SXL_TRY(sxl_elements_copy(line, copy));
  /* Only saving needs the file's text, which is the larger part of a line. */
  free((*copy)->json);
  (*copy)->json = NULL;
  SXL_TRY(check_for_callbacks(*copy));
  const bool open = run->options[STUDY_IGNORE_APERTURES] != 0.0;
  return sxl_make_transparent(*copy, MONITOR | (open ? APERTURE : 0));
}

static int32_t copy_inputs(const sxl_study *study, struct sxl_study_run *run) {
  memcpy(run->options, study->options, sizeof run->options);
  memcpy(run->is_set, study->is_set, sizeof run->is_set);
  run->beam = study->beam;
  sxl_particles_retain(run->beam.particles);
  SXL_NEW(run->lines, study->variants);
  run->variants = study->variants;
  for (int64_t variant = 0; variant < run->variants; ++variant) {
    SXL_TRY(sxl_blame_variant(run, variant,
                              copy_line(run, study->lines[variant], &run->lines[variant])));
  }
  return SXL_OK;
}

static void free_run(struct sxl_study_run *run) {
  release_lines(run->lines, run->variants);
  sxl_particles_release(run->beam.particles);
  sxl_controller_release(run->controller);
  sxl_table_release(run->twiss);
  free(run->words);
  free(run->state);
}

SXL_EXPORT int32_t sxl_study_run(sxl_study *study, sxl_controller *controller,
                                 const char *checkpoint, sxl_progress_callback progress, void *user,
                                 sxl_table **result) {
  SXL_CHECK_HANDLE(study, study_class);
  SXL_CHECK_HANDLE(controller, sxl_controller_class);
  SXL_CHECK_POINTER(result);
  struct sxl_study_run run = {.kind = study->kind,
                              .controller = sxl_object_retain(controller, &sxl_controller_class)};
  struct sxl_study_work work = {
      .run = &run, .checkpoint = checkpoint, .progress = progress, .user = user};
  int32_t status = sxl_ranks_open(&controller->ranks, &work.ranks);
  if (status == SXL_OK) {
    sxl_lock(&study->mutex);
    status = unlock(study, copy_inputs(study, &run));
  }
  sxl_table *table = NULL;
  status = sxl_ranks_close(work.ranks, status == SXL_OK ? sxl_run_study(&work, &table) : status);
  if (status == SXL_OK) {
    *result = table;
  } else {
    sxl_table_release(table);
  }
  free_run(&run);
  return status;
}
