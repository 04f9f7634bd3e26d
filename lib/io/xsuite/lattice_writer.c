/* Writes a line as Xsuite's JSON, by editing the document that it was read from. */
#include "base/arithmetic.h"
#include "base/memory.h"
#include "io/files.h"
#include "io/xsuite/choices.h"
#include "io/xsuite/element_writer.h"
#include "io/xsuite/frozen_variables.h"
#include "io/xsuite/knob_writer.h"
#include "io/xsuite/lattice_file.h"
#include "lattice/parents.h"

#include <math.h>

static int32_t write_names(const struct sxl_document *document, const sxl_elements *elements) {
  json_object *names = json_object_new_array();
  SXL_TRY(sxl_json_set(document->line, "element_names", names));
  for (int64_t place = 0; place < elements->count; ++place) {
    SXL_TRY(sxl_json_push(names, json_object_new_string(elements->places[place]->name)));
  }
  return SXL_OK;
}

static int32_t write_particle(json_object *particle, struct sxl_reference reference) {
  static const char *const derived[] = {"beta0", "gamma0", "energy0", "ptau",  "pzeta",
                                        "rvv",   "rpp",    "t_sim",   "pdg_id"};
  for (int64_t i = 0; i < SXL_COUNT_OF(derived); ++i) {
    json_object_object_del(particle, derived[i]);
  }
  SXL_TRY(sxl_json_set(particle, "p0c", sxl_json_real(reference.p0c)));
  SXL_TRY(sxl_json_set(particle, "mass0", sxl_json_real(reference.mass0)));
  return sxl_json_set(particle, "q0", sxl_json_real(reference.q0));
}

static int32_t write_reference(const struct sxl_document *document,
                               struct sxl_reference reference) {
  if (document->wrapped_particle != NULL) {
    SXL_TRY(write_particle(document->wrapped_particle, reference));
  }
  json_object *particle = NULL;
  SXL_TRY(sxl_json_branch(document->line, "particle_ref", &particle));
  return write_particle(particle, reference);
}

/* The most random of the line's models; Xsuite keeps it beside those of the elements. */
static int strongest_model(const sxl_elements *elements) {
  int strongest = RADIATION_NONE;
  for (int64_t i = 0; sxl_radiates(elements) && i < elements->defined_count; ++i) {
    const int model = sxl_radiation_model(elements->defined[i]);
    strongest = model > strongest ? model : strongest;
  }
  return strongest;
}

static int32_t write_radiation(const struct sxl_document *document, json_object *config,
                               const sxl_elements *elements) {
  static const char *const models[] = {NULL, "mean", "quantum", "quantum-kick"};
  if (sxl_radiates(elements)) {
    json_object_object_del(config, NO_RADIATION_KEY); /* Xsuite has no prebuilt kernel for false. */
  } else {
    SXL_TRY(sxl_json_set(config, NO_RADIATION_KEY, json_object_new_boolean(true)));
  }
  const int model = strongest_model(elements);
  json_object *extra = sxl_json_get_typed(document->line, "_extra_config", json_type_object);
  if (model == RADIATION_NONE || model >= SXL_COUNT_OF(models)) {
    if (sxl_json_get(extra, RADIATION_MODEL_KEY) != NULL) {
      json_object_object_del(extra, RADIATION_MODEL_KEY);
    }
    return SXL_OK;
  }
  SXL_TRY(sxl_json_branch(document->line, "_extra_config", &extra));
  SXL_TRY(sxl_json_set(extra, RADIATION_MODEL_KEY, json_object_new_string(models[model])));
  return model == RADIATION_MEAN ? SXL_OK
                                 : sxl_json_set(extra, "_needs_rng", json_object_new_boolean(true));
}

static int32_t write_config(const struct sxl_document *document, const sxl_elements *elements) {
  static const char *const defaults[] = {NO_RADIATION_KEY, "XFIELDS_BB3D_NO_BEAMSTR",
                                         "XFIELDS_BB3D_NO_BHABHA"};
  const bool had_config = sxl_json_get_typed(document->line, "config", json_type_object) != NULL;
  json_object *config = NULL;
  SXL_TRY(sxl_json_branch(document->line, "config", &config));
  for (int64_t i = 0; !had_config && i < SXL_COUNT_OF(defaults); ++i) {
    SXL_TRY(sxl_json_set(config, defaults[i], json_object_new_boolean(true)));
  }
  const double limit = elements->options[LINE_GLOBAL_LIMIT];
  if (isfinite(limit)) {
    SXL_TRY(sxl_json_set(config, GLOBAL_LIMIT_KEY, sxl_json_real(limit)));
  } else {
    json_object_object_del(config, GLOBAL_LIMIT_KEY);
  }
  const bool exact = elements->options[LINE_EXACT_DRIFTS] != 0.0;
  if (exact == sxl_json_is_zero(sxl_json_get(config, EXACT_DRIFTS_KEY))) {
    SXL_TRY(sxl_json_set(config, EXACT_DRIFTS_KEY, json_object_new_boolean(exact)));
  }
  SXL_TRY(sxl_write_frozen_variables(config, elements));
  return write_radiation(document, config, elements);
}

static int32_t write_switch(const struct sxl_document *document, const char *key, bool on) {
  json_object *ours = sxl_json_get(sxl_json_get(document->line, "metadata"), OUR_KEY);
  if (on != sxl_json_is_zero(sxl_json_get(ours, key))) {
    return SXL_OK;
  }
  SXL_TRY(sxl_json_branch(document->line, "metadata", &ours));
  SXL_TRY(sxl_json_branch(ours, OUR_KEY, &ours));
  return sxl_json_set(ours, key, json_object_new_boolean(on));
}

static int32_t write_metadata(const struct sxl_document *document, const sxl_elements *elements) {
  SXL_TRY(
      write_switch(document, SPEED_OF_LIGHT_KEY, elements->options[LINE_SPEED_OF_LIGHT] != 0.0));
  return write_switch(document, CONVERGED_OPTICS_KEY,
                      elements->options[LINE_CONVERGED_OPTICS] != 0.0);
}

static int32_t build_document(const sxl_elements *elements, struct sxl_document *document) {
  SXL_TRY(sxl_document_open(elements->json != NULL ? elements->json : SXL_BLANK_DOCUMENT,
                            elements->json_line, document));
  for (int64_t i = 0; i < elements->defined_count; ++i) {
    SXL_TRY(sxl_write_element(document, elements->defined[i]));
  }
  SXL_TRY(write_names(document, elements));
  if (elements->reference_edited) {
    SXL_TRY(write_reference(document, elements->reference));
  }
  SXL_TRY(write_metadata(document, elements));
  SXL_TRY(write_config(document, elements));
  return sxl_write_knobs(document, elements);
}

static int32_t build_with_choices(const sxl_elements *elements, struct sxl_document *document) {
  sxl_elements *stated = NULL;
  int32_t status = sxl_state_choices(elements, &stated);
  status = status == SXL_OK ? build_document(stated != NULL ? stated : elements, document) : status;
  if (status == SXL_OK && stated != NULL) {
    status = sxl_write_choices(document, elements, stated);
  }
  sxl_elements_release(stated);
  return status;
}

static int32_t write_document(struct sxl_output *output, void *root) {
  size_t length = 0;
  const char *text = NULL;
  SXL_TRY(sxl_json_print(root, &text, &length));
  SXL_TRY(sxl_write(output, text, length));
  return sxl_write(output, "\n", 1);
}

int32_t sxl_save_xsuite_file(const sxl_elements *elements, const char *path) {
  struct sxl_document document = {0};
  const fenv_t callers = sxl_arithmetic_enter();
  sxl_elements_lock(elements);
  int32_t status = sxl_elements_unlock(elements, build_with_choices(elements, &document));
  if (status == SXL_OK) {
    status = sxl_write_file(path, "json", write_document, document.root);
  }
  sxl_arithmetic_leave(&callers);
  json_object_put(document.root);
  return sxl_blame_file(path, status);
}
