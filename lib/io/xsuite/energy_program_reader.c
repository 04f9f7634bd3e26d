#include "io/xsuite/energy_program_reader.h"

#include "base/memory.h"
#include "io/xsuite/knob_reader.h"

#include <math.h>

static bool program_follows_time(const struct sxl_document *document) {
  json_object *list = sxl_json_get_typed(document->environment, EXPRESSIONS_KEY, json_type_array);
  bool follows = false;
  for (size_t i = 0; list != NULL && i < json_object_array_length(list); ++i) {
    follows |= sxl_is_program_link(json_object_array_get_idx(list, i));
  }
  return follows;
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
  json_object *data = sxl_json_get(reader->document.environment, KNOB_DATA_KEY);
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
  if (sxl_json_is_zero(sxl_json_get(settings, TIME_SWITCH_KEY))) {
    return SXL_OK;
  }
  if (!sxl_json_is_zero(sxl_json_get(settings, TIME_STEP_KEY))) {
    SXL_TRY(sxl_refuse(&reader->refusals, "setting", TIME_STEP_KEY, NULL));
  }
  json_object *description = sxl_json_get(reader->document.elements, "energy_program");
  if (description == NULL || !program_follows_time(&reader->document)) {
    return SXL_OK;
  }
  const int32_t status = read_program(reader->elements, description);
  if (status != SXL_OK) {
    sxl_error_prefix("the energy program: ");
    return status;
  }
  return rewind_reference(reader);
}
