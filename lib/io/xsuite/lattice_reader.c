/* Reads a line from Xsuite's JSON. */
#include "base/arithmetic.h"
#include "base/memory.h"
#include "base/text.h"
#include "compiler/code.h"
#include "io/files.h"
#include "io/xsuite/choices.h"
#include "io/xsuite/element_reader.h"
#include "io/xsuite/energy_program_reader.h"
#include "io/xsuite/frozen_variables.h"
#include "io/xsuite/json_syntax.h"
#include "io/xsuite/knob_reader.h"
#include "io/xsuite/lattice_file.h"
#include "io/xsuite/presets.h"
#include "kernels/math/constants.h"

#include <math.h>
#include <string.h>

static int32_t read_optional(json_object *object, const char *key, double *number) {
  json_object *value = sxl_json_get(object, key);
  return value != NULL ? sxl_json_number(value, key, number) : SXL_OK;
}

/* Unknown keys are ignored, so a misspelt key would silently leave its default. `spellings` lists
 * the misspellings, in any case, and ends with NULL. A misspelling is harmless beside the key that
 * it means. */
static int32_t refuse_misspelt(json_object *object, const char *const spellings[][2]) {
  json_object_object_foreach (object, key, value) {
    (void)value;
    for (int i = 0; spellings[i][0] != NULL; ++i) {
      const char *written = spellings[i][0];
      const char *meant = spellings[i][1] != NULL ? spellings[i][1] : written;
      const bool is_alike = strlen(key) == strlen(written) && sxl_text_contains(key, written);
      SXL_CHECK(!is_alike || json_object_object_get_ex(object, meant, NULL), SXL_ERROR_FORMAT,
                "it has the key %s, which must be written %s", key, meant);
    }
  }
  return SXL_OK;
}

static int32_t read_reference(json_object *particle, struct sxl_reference *reference) {
  static const char *const spellings[][2] = {{"p0c"},           {"energy0"}, {"mass0"},
                                             {"mass", "mass0"}, {"q0"},      {"q", "q0"},
                                             {"charge", "q0"},  {NULL}};
  SXL_TRY(refuse_misspelt(particle, spellings));
  *reference = (struct sxl_reference){0.0, XSUITE_PROTON_MASS, 1.0};
  double energy = 0.0;
  SXL_TRY(read_optional(particle, "mass0", &reference->mass0));
  SXL_TRY(read_optional(particle, "q0", &reference->q0));
  SXL_TRY(read_optional(particle, "energy0", &energy));
  if (energy > reference->mass0) {
    reference->p0c = sqrt((energy - reference->mass0) * (energy + reference->mass0));
  }
  SXL_TRY(read_optional(particle, "p0c", &reference->p0c));
  return sxl_check_reference(*reference);
}

/* Switches that change tracking in ways that we do not follow. */
static int32_t refuse_switches(struct sxl_reader *reader, json_object *config) {
  static const char *const prefixes[] = {"XTRACK_CAVITY_PRESERVE_ANGLE", "XTRACK_FRINGE_FROM_PTC",
                                         "XSUITE_BACKTRACK", "XSUITE_MIRROR",
                                         "XSUITE_RESTORE_LOSS"};
  json_object_object_foreach (config, key, value) {
    for (int64_t i = 0; i < SXL_COUNT_OF(prefixes); ++i) {
      if (strncmp(key, prefixes[i], strlen(prefixes[i])) == 0 && !sxl_json_is_zero(value)) {
        SXL_TRY(sxl_refuse(&reader->refusals, "setting", key, NULL));
      }
    }
  }
  return SXL_OK;
}

static int32_t read_config(struct sxl_reader *reader, json_object *config) {
  static const char *const spellings[][2] = {{GLOBAL_LIMIT_KEY}, {"global_limit", GLOBAL_LIMIT_KEY},
                                             {EXACT_DRIFTS_KEY}, {"exact_drifts", EXACT_DRIFTS_KEY},
                                             {NO_RADIATION_KEY}, {NULL}};
  SXL_TRY(refuse_misspelt(config, spellings));
  /* In Xsuite a saved config replaces the default one, so what it leaves out is off. */
  json_object *limit = sxl_json_get(config, GLOBAL_LIMIT_KEY);
  double value = INFINITY;
  if (limit != NULL && !json_object_is_type(limit, json_type_boolean)) {
    SXL_TRY(sxl_json_number(limit, GLOBAL_LIMIT_KEY, &value));
  }
  SXL_TRY(sxl_elements_set_option(reader->elements, "global_limit", value));
  reader->elements->options[LINE_EXACT_DRIFTS] =
      !sxl_json_is_zero(sxl_json_get(config, EXACT_DRIFTS_KEY));
  reader->elements->options[LINE_RADIATION] =
      sxl_json_is_zero(sxl_json_get(config, NO_RADIATION_KEY));
  SXL_TRY(sxl_read_frozen_variables(reader, config));
  return refuse_switches(reader, config);
}

static int32_t read_settings(struct sxl_reader *reader) {
  static const struct {
    const char *key;
    bool supported;
  } switches[] = {{"skip_end_turn_actions", false}, {"reset_s_at_end_turn", true}};
  static const char *const spellings[][2] = {{"config"}, {"particle_ref"}, {NULL}};
  json_object *line = reader->document.line;
  SXL_TRY(refuse_misspelt(line, spellings));
  json_object *config = sxl_json_get(line, "config");
  if (config != NULL) {
    SXL_CHECK(json_object_is_type(config, json_type_object), SXL_ERROR_FORMAT,
              "its config must be an object of settings");
    SXL_TRY(read_config(reader, config));
  }
  for (int64_t i = 0; i < SXL_COUNT_OF(switches); ++i) {
    json_object *value = sxl_json_get(sxl_json_get(line, "_extra_config"), switches[i].key);
    if (value != NULL && sxl_json_is_zero(value) == switches[i].supported) {
      SXL_TRY(sxl_refuse(&reader->refusals, "setting", switches[i].key, NULL));
    }
  }
  json_object *ours = sxl_json_get(sxl_json_get(line, "metadata"), OUR_KEY);
  reader->elements->options[LINE_SPEED_OF_LIGHT] =
      !sxl_json_is_zero(sxl_json_get(ours, SPEED_OF_LIGHT_KEY));
  reader->elements->options[LINE_CONVERGED_OPTICS] =
      !sxl_json_is_zero(sxl_json_get(ours, CONVERGED_OPTICS_KEY));
  json_object *particle = sxl_document_reference(&reader->document);
  SXL_TRY(
      sxl_read_presets(sxl_json_get(line, "_extra_config"), particle, &reader->elements->presets));
  const int32_t status =
      particle != NULL ? read_reference(particle, &reader->elements->reference) : SXL_OK;
  if (status != SXL_OK) {
    sxl_error_prefix("the reference particle: ");
  }
  return status;
}

static int32_t read_line(struct sxl_reader *reader) {
  SXL_TRY(read_settings(reader));
  SXL_TRY(sxl_read_energy_program(reader));
  json_object *names = reader->document.names;
  for (int64_t place = 0; place < (int64_t)json_object_array_length(names); ++place) {
    const char *name = json_object_get_string(json_object_array_get_idx(names, (size_t)place));
    struct sxl_element *element = NULL;
    SXL_TRY(sxl_read_element(reader, name, &element));
    SXL_TRY(sxl_reserve_place(reader->elements, place));
    sxl_place(reader->elements, place, element);
  }
  SXL_TRY(sxl_reopen_choices(&reader->document, reader->elements));
  return sxl_read_knobs(&reader->document, reader->elements, false);
}

/* Compiling finds the attributes that are valid one by one, but not together. What the knobs do in
 * time is left to jobs, so that it keeps no file from opening. */
static int32_t check_line(sxl_elements *elements) {
  struct sxl_code code = {0};
  const double is_frozen = elements->options[LINE_FREEZE_TIME];
  elements->options[LINE_FREEZE_TIME] = 1.0;
  const int32_t status = sxl_code_update(&code, elements);
  elements->options[LINE_FREEZE_TIME] = is_frozen;
  sxl_code_free(&code);
  return status;
}

static int32_t read_json(sxl_elements *elements) {
  struct sxl_reader reader = {.elements = elements};
  int32_t status = sxl_document_open(elements->json, elements->json_line, &reader.document);
  if (status == SXL_OK) {
    status = sxl_as_format_error(sxl_refusals_finish(&reader.refusals, read_line(&reader)));
  }
  json_object_put(reader.document.root);
  return status != SXL_OK ? status : sxl_as_format_error(check_line(elements));
}

/* Takes over `json`. NULL stands for a failed allocation. */
static int32_t create_from(char *json, const char *line, sxl_elements **elements) {
  sxl_elements *created = NULL;
  if (json == NULL || sxl_elements_create(&created) != SXL_OK) {
    free(json);
    return SXL_ERROR_MEMORY;
  }
  created->json = json;
  created->json_line = line != NULL ? sxl_duplicate(line) : NULL;
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status =
      line != NULL && created->json_line == NULL ? SXL_ERROR_MEMORY : read_json(created);
  sxl_arithmetic_leave(&callers);
  if (status == SXL_OK) {
    *elements = created;
  } else {
    sxl_elements_release(created);
  }
  return status;
}

SXL_EXPORT int32_t sxl_elements_parse(const char *json, const char *line, sxl_elements **elements) {
  SXL_CHECK_POINTER(json);
  SXL_CHECK_POINTER(elements);
  return sxl_blame_file("the lattice's text", create_from(sxl_duplicate(json), line, elements));
}

int32_t sxl_load_xsuite_file(const char *path, const char *line, sxl_elements **elements) {
  struct sxl_text text = {0};
  int32_t status = sxl_read_file(path, SXL_MOST_JSON_BYTES, &text);
  if (status == SXL_ERROR_FORMAT) {
    sxl_json_blame_members(text.data, (size_t)text.length);
  }
  if (status == SXL_OK) {
    status = create_from(text.data, line, elements);
  } else {
    free(text.data);
  }
  return sxl_blame_file(path, status);
}
