/* Creates and frees a buffer, and sets its reference particle and its options. */
#include "lattice/elements.h"

#include "base/memory.h"
#include "base/options.h"

#include <float.h>
#include <math.h>

const struct sxl_option sxl_line_options[] = {
    [LINE_GLOBAL_LIMIT] = {"global_limit", 1.0, DBL_MIN, INFINITY, false},
    [LINE_EXACT_DRIFTS] = {"exact_drifts", 0, 0, 1, true},
    [LINE_RADIATION] = {"radiation", 0, 0, 1, true},
    [LINE_SPEED_OF_LIGHT] = {"speed_of_light", 0, 0, 1, true},
    [LINE_CONVERGED_OPTICS] = {"converged_optics", 0, 0, 1, true},
    [LINE_FREEZE_ZETA] = {"freeze_zeta", 0, 0, 1, true},
    [LINE_FREEZE_ENERGY] = {"freeze_energy", 0, 0, 1, true},
    [LINE_FREEZE_TIME] = {"freeze_time", 0, 0, 1, true},
    [LINE_TRUST_SOURCE] = {"trust_source", 0, 0, 1, true},
    [LINE_IGNORE_UNSUPPORTED] = {"ignore_unsupported", 0, 0, 1, true},
    [LINE_OPTIONS] = {0}};

static void finalize(struct sxl_object *object) {
  sxl_elements *elements = (sxl_elements *)object;
  struct sxl_object *cache = elements->optics_cache;
  sxl_object_release(cache, cache != NULL ? cache->class : NULL);
  /* Clearing an element touches those that it refers to, so none is freed before all are clear. */
  for (int64_t i = 0; i < elements->defined_count; ++i) {
    sxl_element_clear(elements->defined[i]);
  }
  for (int64_t i = 0; i < elements->defined_count; ++i) {
    free(elements->defined[i]->name);
    free(elements->defined[i]);
  }
  free(elements->defined);
  free(elements->index);
  free(elements->places);
  free(elements->serials);
  sxl_energy_program_free(&elements->program);
  sxl_knobs_free(&elements->knobs);
  free(elements->json);
  free(elements->json_line);
  pthread_mutex_destroy(&elements->mutex);
}

const struct sxl_class sxl_elements_class = {"sxl_elements", finalize};

SXL_EXPORT int32_t sxl_elements_create(sxl_elements **elements) {
  SXL_CHECK_POINTER(elements);
  sxl_elements *created = sxl_object_create(&sxl_elements_class, sizeof *created);
  if (created == NULL) {
    return SXL_ERROR_MEMORY;
  }
  pthread_mutex_init(&created->mutex, NULL);
  SXL_RESET_OPTIONS(created->options, sxl_line_options);
  created->revision = created->layout_revision = 1;
  *elements = created;
  return SXL_OK;
}

SXL_EXPORT void sxl_elements_retain(sxl_elements *elements) {
  sxl_object_retain(elements, &sxl_elements_class);
}

SXL_EXPORT void sxl_elements_release(sxl_elements *elements) {
  sxl_object_release(elements, &sxl_elements_class);
}

int32_t sxl_check_supported(const sxl_elements *elements, enum sxl_use use) {
  const char *names = elements->presets.unsupported[use];
  SXL_CHECK(*names == '\0' || elements->options[LINE_IGNORE_UNSUPPORTED] != 0.0,
            SXL_ERROR_UNSUPPORTED,
            "the line sets what would change %s in Xsuite, and is not supported: %s. Unset it "
            "there, or go on without it by the line's option ignore_unsupported",
            use == USE_TRACKING ? "the tracking" : "the optics", names);
  return SXL_OK;
}

int32_t sxl_check_reference(struct sxl_reference reference) {
  SXL_TRY(sxl_check_range("p0c", reference.p0c, DBL_MIN, 1e60, false));
  SXL_TRY(sxl_check_range("mass0", reference.mass0, DBL_MIN, 1e60, false));
  return sxl_check_range("q0", reference.q0, -1e60, 1e60, false);
}

SXL_EXPORT int32_t sxl_elements_set_reference(sxl_elements *elements, double p0c, double mass0,
                                              double q0) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  const struct sxl_reference reference = {p0c, mass0, q0};
  SXL_TRY(sxl_check_reference(reference));
  sxl_elements_lock(elements);
  elements->reference = reference;
  elements->reference_edited = true;
  /* At the speed of light, the ops of a radiating ATElement depend on the reference. So does the
   * time of a turn, which knobs may follow. */
  if ((elements->options[LINE_SPEED_OF_LIGHT] != 0.0 && sxl_radiates(elements)) ||
      sxl_graph_time(elements->knobs.graph) != SXL_NO_NODE) {
    elements->layout_revision = ++elements->revision;
  }
  return sxl_elements_unlock(elements, SXL_OK);
}

SXL_EXPORT int32_t sxl_elements_get_reference(const sxl_elements *elements, double *p0c,
                                              double *mass0, double *q0) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(p0c);
  SXL_CHECK_POINTER(mass0);
  SXL_CHECK_POINTER(q0);
  sxl_elements_lock(elements);
  const struct sxl_reference reference = elements->reference;
  sxl_elements_unlock(elements, SXL_OK);
  SXL_CHECK(reference.p0c != 0.0, SXL_ERROR_NOT_FOUND, "the line has no reference particle");
  *p0c = reference.p0c;
  *mass0 = reference.mass0;
  *q0 = reference.q0;
  return SXL_OK;
}

SXL_EXPORT int32_t sxl_elements_set_option(sxl_elements *elements, const char *name, double value) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  int option = 0;
  SXL_TRY(sxl_option_accept(sxl_line_options, name, value, &option));
  sxl_elements_lock(elements);
  elements->options[option] = value;
  elements->layout_revision = ++elements->revision;
  return sxl_elements_unlock(elements, SXL_OK);
}

SXL_EXPORT int32_t sxl_elements_get_option(const sxl_elements *elements, const char *name,
                                           double *value) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(value);
  int option = 0;
  SXL_TRY(sxl_option_find(sxl_line_options, name, &option));
  sxl_elements_lock(elements);
  *value = elements->options[option];
  return sxl_elements_unlock(elements, SXL_OK);
}
