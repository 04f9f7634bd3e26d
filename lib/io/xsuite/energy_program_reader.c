#include "io/xsuite/energy_program_reader.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

#define SWITCH "enable_time_dependent_vars"

static const char *text_at(json_object *pair, size_t index) {
  json_object *text =
      json_object_is_type(pair, json_type_array) ? json_object_array_get_idx(pair, index) : NULL;
  return json_object_is_type(text, json_type_string) ? json_object_get_string(text) : "";
}

/* Anything that depends on time does so through an expression that names t_turn_s. */
static int32_t refuse_knobs(struct sxl_reader *reader, bool *drives_program) {
  json_object *list =
      sxl_json_get_typed(reader->document.environment, "_var_manager", json_type_array);
  for (size_t i = 0; list != NULL && i < json_object_array_length(list); ++i) {
    const char *target = text_at(json_object_array_get_idx(list, i), 0);
    const char *formula = text_at(json_object_array_get_idx(list, i), 1);
    if (strcmp(target, "element_refs['energy_program'].t_turn_s_line") == 0 &&
        strcmp(formula, "vars['t_turn_s']") == 0) {
      *drives_program = true;
    } else if (strstr(formula, "t_turn_s") != NULL) {
      SXL_TRY(sxl_refuse(&reader->refusals, "time-dependent knob", target, NULL));
    }
  }
  return SXL_OK;
}

static int32_t read_knots(json_object *times, json_object *momenta, struct sxl_knot *knots) {
  for (size_t i = 0; i < json_object_array_length(times); ++i) {
    SXL_TRY(sxl_json_number(json_object_array_get_idx(times, i), "a time", &knots[i].time));
    SXL_TRY(sxl_json_number(json_object_array_get_idx(momenta, i), "a momentum", &knots[i].p0c));
  }
  return SXL_OK;
}

static int32_t read_program(sxl_elements *elements, json_object *description) {
  json_object *curve = sxl_json_get(description, "p0c_interpolator");
  json_object *times = sxl_json_get_typed(curve, "x", json_type_array);
  json_object *momenta = sxl_json_get_typed(curve, "y", json_type_array);
  SXL_CHECK(times != NULL && momenta != NULL &&
                json_object_array_length(times) == json_object_array_length(momenta),
            SXL_ERROR_FORMAT, "its p0c_interpolator needs two lists of one length, x and y");
  SXL_CHECK(elements->reference.p0c != 0.0, SXL_ERROR_FORMAT, "the line has no reference particle");
  const int64_t count = (int64_t)json_object_array_length(times);
  struct sxl_knot *knots = NULL;
  SXL_NEW(knots, count);
  int32_t status = read_knots(times, momenta, knots);
  if (status == SXL_OK) {
    status = sxl_energy_program_set(&elements->program, knots, count, elements->reference.mass0);
  }
  free(knots);
  return status;
}

/* Tracking in Xsuite moves the reference along the program, but our particles start on turn 0. */
static int32_t rewind_reference(struct sxl_reader *reader) {
  json_object *data = sxl_json_get(reader->document.environment, "_var_management_data");
  json_object *given = sxl_json_get(sxl_json_get(data, "var_values"), "t_turn_s");
  double time = 0.0;
  SXL_TRY(given != NULL ? sxl_json_number(given, "t_turn_s", &time) : SXL_OK);
  const struct sxl_energy_program *program = &reader->elements->program;
  struct sxl_reference *reference = &reader->elements->reference;
  for (int64_t i = 1; i < program->count; ++i) {
    const struct sxl_knot *before = &program->knots[i - 1];
    const struct sxl_knot *after = &program->knots[i];
    const double share = (time - before->time) / (after->time - before->time);
    const double p0c = before->p0c + share * (after->p0c - before->p0c);
    /* Any other momentum is one that the user has chosen since. */
    if (share > 0.0 && share <= 1.0 && fabs(reference->p0c - p0c) <= 1e-12 * p0c) {
      reference->p0c = program->knots[0].p0c;
    }
  }
  return SXL_OK;
}

int32_t sxl_read_energy_program(struct sxl_reader *reader) {
  json_object *settings = sxl_json_get(reader->document.line, "_extra_config");
  if (sxl_json_is_zero(sxl_json_get(settings, SWITCH))) {
    return SXL_OK;
  }
  bool drives_program = false;
  SXL_TRY(refuse_knobs(reader, &drives_program));
  json_object *description = sxl_json_get(reader->document.elements, "energy_program");
  if (description == NULL || !drives_program) {
    return sxl_refuse(&reader->refusals, "setting", SWITCH, NULL);
  }
  if (!sxl_json_is_zero(sxl_json_get(settings, "dt_update_time_dependent_vars"))) {
    SXL_TRY(sxl_refuse(&reader->refusals, "setting", "dt_update_time_dependent_vars", NULL));
  }
  const int32_t status = read_program(reader->elements, description);
  if (status != SXL_OK) {
    sxl_error_prefix("the energy program: ");
    return status;
  }
  return rewind_reference(reader);
}
