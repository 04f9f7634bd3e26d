#include "io/xsuite/element_reader.h"

#include "base/memory.h"
#include "io/xsuite/beam_fields.h"
#include "io/xsuite/magnet_forms.h"
#include "io/xsuite/monitors.h"
#include "io/xsuite/spellings.h"
#include "kernels/math/maths.h"

#include <string.h>

enum { DEEPEST_REFERENCE = 64 };

struct numbers {
  double *values;
  int64_t count, capacity;
};

/* Flattens nested lists, and takes a lone number for a list of one. The parser bounds the depth.
 * NOLINTNEXTLINE(misc-no-recursion) */
static int32_t flatten(json_object *value, const char *name, struct numbers *numbers) {
  if (!json_object_is_type(value, json_type_array)) {
    SXL_RESERVE(numbers->values, numbers->capacity, numbers->count + 1);
    return sxl_json_number(value, name, &numbers->values[numbers->count++]);
  }
  for (size_t i = 0; i < json_object_array_length(value); ++i) {
    SXL_TRY(flatten(json_object_array_get_idx(value, i), name, numbers));
  }
  return SXL_OK;
}

static int32_t read_array(struct sxl_element *element, enum sxl_attribute_id id,
                          json_object *list) {
  struct numbers numbers = {0};
  int32_t status = flatten(list, sxl_attributes[id].name, &numbers);
  if (status == SXL_OK) {
    status = sxl_element_set_array(element, id, (struct sxl_array){numbers.values, numbers.count});
  }
  free(numbers.values);
  return status;
}

/* NOLINTBEGIN(misc-no-recursion): references nest at most DEEPEST_REFERENCE deep. */
static int32_t read_link(struct sxl_reader *reader, struct sxl_element *element,
                         enum sxl_attribute_id id, json_object *value) {
  SXL_CHECK(json_object_is_type(value, json_type_string), SXL_ERROR_FORMAT, "%s must be a name",
            sxl_attributes[id].name);
  SXL_CHECK(reader->depth < DEEPEST_REFERENCE, SXL_ERROR_FORMAT,
            "elements refer to each other more than %d deep", DEEPEST_REFERENCE);
  struct sxl_element *target = NULL;
  ++reader->depth;
  const int32_t status = sxl_read_element(reader, json_object_get_string(value), &target);
  --reader->depth;
  return status != SXL_OK ? status : sxl_element_set_link(element, id, target);
}

static int32_t read_attribute(struct sxl_reader *reader, struct sxl_element *element,
                              enum sxl_attribute_id id, json_object *value) {
  const struct sxl_attribute *attribute = &sxl_attributes[id];
  if (value == NULL) {
    return SXL_OK; /* Python's None asks for the default. */
  }
  if ((id == ATTR_K0 && sxl_json_is_text(value, "from_h")) ||
      sxl_is_unstored_zero(element->type, id, value)) {
    return SXL_OK;
  }
  if (sxl_is_spline(id)) {
    return sxl_read_spline(element, id, value);
  }
  if (attribute->kind == KIND_ARRAY) {
    return read_array(element, id, value);
  }
  if (attribute->kind == KIND_TEXT) {
    SXL_CHECK(json_object_is_type(value, json_type_string), SXL_ERROR_FORMAT, "%s must be text",
              attribute->name);
    return sxl_element_set_text(element, id, json_object_get_string(value));
  }
  if (attribute->kind == KIND_NAME) {
    return read_link(reader, element, id, value);
  }
  if (attribute->kind == KIND_CHOICE && json_object_is_type(value, json_type_string)) {
    int code = 0;
    SXL_TRY(sxl_choice_find(id, json_object_get_string(value), &code));
    return sxl_element_set_number(element, id, code);
  }
  double number = 0.0;
  SXL_TRY(sxl_json_number(value, attribute->name, &number));
  return sxl_element_set_number(element, id, number);
}

static json_object *find_spelled(const struct sxl_type *type, json_object *description,
                                 struct sxl_spelling wanted) {
  json_object_object_foreach (description, key, value) {
    const struct sxl_spelling spelling = sxl_spelling_of(type, key);
    if (spelling.meaning == wanted.meaning && spelling.attribute == wanted.attribute) {
      return value;
    }
  }
  return NULL;
}

/* Sets an attribute that the file gives only by something that follows from it. */
static int32_t read_indirectly(struct sxl_reader *reader, struct sxl_element *element,
                               json_object *description, const char *key,
                               struct sxl_spelling spelling) {
  const enum sxl_attribute_id id = spelling.attribute;
  if (find_spelled(element->type, description, (struct sxl_spelling){ATTRIBUTE, id}) != NULL) {
    return SXL_OK;
  }
  double number = 0.0;
  SXL_TRY(sxl_json_number(sxl_json_get(description, key), key, &number));
  if (spelling.meaning == IMPLIED) {
    return number != 0.0 ? sxl_refuse(&reader->refusals, "attribute", key, element->name) : SXL_OK;
  }
  if (spelling.meaning == CURVATURE) {
    json_object *given = sxl_json_get(description, *key == '_' ? "_length" : "length");
    given = given != NULL ? given : sxl_json_get(description, "length");
    double length = 0.0;
    SXL_CHECK(given != NULL || number == 0.0, SXL_ERROR_FORMAT,
              "%s is set, but neither angle nor length is", key);
    SXL_TRY(given != NULL ? sxl_json_number(given, "length", &length) : SXL_OK);
    return sxl_element_set_number(element, id, number * length);
  }
  if (spelling.meaning == SQUARE) {
    SXL_CHECK(number > 0.0, SXL_ERROR_FORMAT, "%s is %g, but must be positive", key, number);
    return sxl_element_set_number(element, id, sqrt(number));
  }
  const bool is_sine = spelling.meaning == SINE;
  json_object *partner =
      find_spelled(element->type, description, (struct sxl_spelling){is_sine ? COSINE : SINE, id});
  double other = 0.0;
  if (partner != NULL) {
    SXL_TRY(sxl_json_number(partner, key, &other));
  }
  const double sine = is_sine ? number : other;
  /* A sine of -999 once marked an element as not rotated. */
  SXL_CHECK(sine < -2.0 || fabs(number * number + other * other - 1.0) < 1e-6, SXL_ERROR_FORMAT,
            "%s and its partner are not the sine and cosine of one angle", key);
  const double angle = sine < -2.0 ? 0.0 : sxl_atan2(sine, is_sine ? other : number);
  const bool in_degrees = strcmp(sxl_attributes[id].unit, "deg") == 0;
  return sxl_element_set_number(element, id, in_degrees ? angle / TWO_PI * 360.0 : angle);
}

static int32_t read_key(struct sxl_reader *reader, struct sxl_element *element,
                        json_object *description, const char *key, json_object *value) {
  if (sxl_is_monitor_key(element, key)) {
    return sxl_read_monitor_key(element, key, value);
  }
  const struct sxl_spelling spelling = sxl_spelling_of(element->type, key);
  switch (spelling.meaning) {
  case ATTRIBUTE:
    return read_attribute(reader, element, spelling.attribute, value);
  case SQUARE:
  case SINE:
  case COSINE:
  case CURVATURE:
  case IMPLIED:
    return read_indirectly(reader, element, description, key, spelling);
  case INERT:
  case DERIVED:
    return SXL_OK;
  case RADIATION:
  case IF_ZERO:
    if (sxl_json_is_zero(value) ||
        (spelling.meaning == RADIATION && !sxl_radiates(reader->elements))) {
      return SXL_OK;
    }
    break;
  case UNKNOWN:
    break;
  }
  return sxl_refuse(&reader->refusals, "attribute", key, element->name);
}

static void mark_as_read(struct sxl_element *element) {
  for (int64_t i = 0; i < element->value_count; ++i) {
    element->values[i].edited = false;
  }
  element->from_file = true;
}

static int32_t read_keys(struct sxl_reader *reader, struct sxl_element *element,
                         json_object *description) {
  if (element->type->id == TYPE_SplineBoris) {
    SXL_TRY(sxl_element_set_number(element, ATTR_SPLINE_STEPS, 1.0)); /* Xsuite's default. */
  }
  json_object_object_foreach (description, key, value) {
    SXL_TRY(read_key(reader, element, description, key, value));
  }
  SXL_TRY(sxl_read_beam_field(reader, element, description));
  /* Reading k0 clears this flag, but in a file the flag takes precedence. */
  if (sxl_type_has(element->type, ATTR_K0_FROM_H)) {
    const struct sxl_spelling flag = {ATTRIBUTE, ATTR_K0_FROM_H};
    SXL_TRY(read_attribute(reader, element, ATTR_K0_FROM_H,
                           find_spelled(element->type, description, flag)));
  }
  mark_as_read(element);
  return SXL_OK;
}

/* An element that is switched off keeps only its length here, and is saved as it was read. */
static int32_t read_idle(struct sxl_reader *reader, struct sxl_element *element,
                         json_object *description) {
  if (sxl_type_has(element->type, ATTR_LENGTH)) {
    SXL_TRY(read_attribute(reader, element, ATTR_LENGTH, sxl_json_get(description, "length")));
  }
  mark_as_read(element);
  return SXL_OK;
}

int32_t sxl_read_element(struct sxl_reader *reader, const char *name,
                         struct sxl_element **element) {
  *element = sxl_element_named(reader->elements, name);
  if (*element != NULL) {
    return SXL_OK;
  }
  json_object *description = sxl_json_get(reader->document.elements, name);
  SXL_CHECK(description != NULL, SXL_ERROR_FORMAT, "element '%s' is used, but not defined", name);
  json_object *ours = sxl_json_get(sxl_json_get(description, "extra"), OUR_KEY);
  description = ours != NULL ? ours : description;
  json_object *class = sxl_json_get_typed(description, "__class__", json_type_string);
  SXL_CHECK(class != NULL, SXL_ERROR_FORMAT, "element '%s' has no __class__", name);

  const struct sxl_type *type = sxl_type_of_class(json_object_get_string(class), description);
  const struct sxl_type *idle =
      type == NULL ? sxl_type_if_switched_off(json_object_get_string(class), description) : NULL;
  if (idle != NULL) {
    SXL_TRY(sxl_element_define(reader->elements, idle, name, element));
    return sxl_element_prefix_error(*element, read_idle(reader, *element, description));
  }
  SXL_TRY(sxl_element_define(reader->elements, type != NULL ? type : sxl_type_named("Marker"), name,
                             element));
  if (type == NULL) {
    return sxl_refuse(&reader->refusals, "element type", json_object_get_string(class),
                      (*element)->name);
  }
  return sxl_element_prefix_error(*element, read_keys(reader, *element, description));
}
/* NOLINTEND(misc-no-recursion) */
