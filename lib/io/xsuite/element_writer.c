#include "io/xsuite/element_writer.h"

#include "base/memory.h"
#include "compiler/elements/magnet_fields.h"
#include "io/xsuite/beam_fields.h"
#include "io/xsuite/magnet_forms.h"
#include "io/xsuite/monitors.h"
#include "io/xsuite/spellings.h"
#include "lattice/geometry.h"
#include "lattice/parents.h"

#include <string.h>

/* Fills `list` with a tensor, nested as Xsuite wants it. NOLINTNEXTLINE(misc-no-recursion) */
static int32_t write_nested(json_object *list, struct sxl_array array, int rank) {
  const int64_t stride = rank > 1 ? array.count / 6 : 1;
  for (int64_t i = 0; i < array.count; i += stride) {
    json_object *entry = rank > 1 ? json_object_new_array() : sxl_json_real(array.values[i]);
    SXL_TRY(sxl_json_push(list, entry));
    if (rank > 1) {
      SXL_TRY(write_nested(entry, (struct sxl_array){array.values + i, stride}, rank - 1));
    }
  }
  return SXL_OK;
}

/* Xsuite's slices have no model, and are exact only in a straight body. */
static bool is_exact_slice(const struct sxl_element *element) {
  return (element->type->traits & SLICE) && sxl_choice(element, ATTR_DRIFT_MODEL) == DRIFT_EXACT &&
         sxl_parent(element) != NULL && !sxl_is_straightened(sxl_parent(element));
}

static int32_t write_attribute(json_object *description, const struct sxl_element *element,
                               enum sxl_attribute_id id) {
  const struct sxl_attribute *attribute = &sxl_attributes[id];
  const char *key = attribute->name;
  const double number = sxl_number(element, id);
  switch (attribute->kind) {
  case KIND_REAL:
    return sxl_json_set(description, key, sxl_json_real(number));
  case KIND_INTEGER:
  case KIND_FLAG:
    if (id == ATTR_APERTURE_ALONG) {
      return SXL_OK; /* Xsuite has no name for it, so choices.c keeps it in a note. */
    }
    return sxl_json_set(description, key, json_object_new_int64((int64_t)number));
  case KIND_CHOICE:
    if (id == ATTR_DISCRETISATION ||
        (id == ATTR_DRIFT_MODEL && (element->type->traits & SLICE) && !is_exact_slice(element)) ||
        (id == ATTR_LONGITUDINAL_MODE && number == LONGITUDINAL_ADAPTIVE) ||
        (id == ATTR_KICK_PLANE && number == KICK_NOWHERE)) {
      return SXL_OK; /* Xsuite has no name for it. */
    }
    return sxl_json_set(description, key, json_object_new_string(sxl_choice_name(id, number)));
  case KIND_TEXT:
    return sxl_json_set(description, key, json_object_new_string(sxl_text_of(element, id)));
  case KIND_NAME:
    return sxl_json_set(description, key, json_object_new_string(sxl_linked(element, id)->name));
  case KIND_ARRAY:
    break;
  }
  const struct sxl_array array = sxl_array(element, id);
  if (array.count == 0) {
    return SXL_OK;
  }
  /* A value for both ends of a map is written bare. */
  if (attribute->longest == 2 && array.count == 1) {
    return sxl_json_set(description, key, sxl_json_real(array.values[0]));
  }
  json_object *list = json_object_new_array();
  SXL_TRY(sxl_json_set(description, key, list));
  return write_nested(list, array, attribute->rank);
}

/* Leaves only the keys that do not restate an attribute. */
static void strip(json_object *description, const struct sxl_type *type) {
  json_object_object_foreach (description, key, value) {
    (void)value;
    const enum sxl_meaning meaning = sxl_spelling_of(type, key).meaning;
    if ((meaning != INERT && meaning != RADIATION) || strcmp(key, "_order") == 0) {
      json_object_object_del(description, key);
    }
  }
}

static bool line_holds(json_object *line, const char *name) {
  json_object *names = sxl_json_get_typed(line, "element_names", json_type_array);
  bool holds = false;
  for (size_t i = 0; !holds && names != NULL && i < json_object_array_length(names); ++i) {
    holds = sxl_json_is_text(json_object_array_get_idx(names, i), name);
  }
  return holds;
}

/* Only what our line uses was read, so a name that looked free may be another line's. */
static int32_t check_name_is_free(const struct sxl_document *document, const char *name) {
  json_object *lines = sxl_json_get_typed(document->environment, "lines", json_type_object);
  if (lines == NULL || json_object_object_length(lines) == 1 ||
      sxl_json_get(document->elements, name) == NULL) {
    return SXL_OK;
  }
  json_object_object_foreach (lines, line_name, line) {
    SXL_CHECK(line == document->line || !line_holds(line, name), SXL_ERROR_ARGUMENT,
              "the new element '%s' would replace the one of that name in the line '%s'", name,
              line_name);
  }
  json_object_object_foreach (document->elements, child_name, child) {
    SXL_CHECK(!sxl_json_is_text(sxl_json_get(child, "parent_name"), name), SXL_ERROR_ARGUMENT,
              "the new element '%s' would replace the parent of '%s'", name, child_name);
  }
  return SXL_OK;
}

/* Describes a Marker or an exact Drift for Xsuite, and moves on to our own description in it. */
static int32_t write_stand_in(json_object **description, const struct sxl_element *element,
                              bool as_drift) {
  strip(*description, element->type);
  SXL_TRY(sxl_json_set(*description, "__class__",
                       json_object_new_string(as_drift ? "Drift" : "Marker")));
  json_object *extra = NULL;
  SXL_TRY(sxl_json_branch(*description, "extra", &extra));
  if (as_drift) {
    SXL_TRY(sxl_json_set(*description, "length", sxl_json_real(sxl_element_length(element))));
    SXL_TRY(sxl_json_set(*description, "model", json_object_new_string("exact")));
  }
  return sxl_json_branch(extra, OUR_KEY, description);
}

int32_t sxl_write_element(const struct sxl_document *document, const struct sxl_element *element) {
  /* Xtrack 0.119 reads an omitted shift as NaN, though its older releases wrote such files; and
   * it cannot read a DipoleFringe or a ThinSolenoid. */
  const bool is_shift = element->type->id == TYPE_XYShift;
  const bool is_unreadable =
      is_shift || element->type->id == TYPE_DipoleFringe || element->type->id == TYPE_ThinSolenoid;
  const bool as_drift = is_exact_slice(element);
  if (!is_unreadable && !as_drift && !sxl_is_edited(element, ATTR_END)) {
    return SXL_OK;
  }
  if (!element->from_file) {
    SXL_TRY(check_name_is_free(document, element->name));
    SXL_TRY(sxl_json_set(document->elements, element->name, json_object_new_object()));
  }
  json_object *description = NULL;
  SXL_TRY(sxl_json_branch(document->elements, element->name, &description));
  if (as_drift || (element->type->traits & OURS)) {
    SXL_TRY(write_stand_in(&description, element, as_drift));
  } else if (json_object_is_type(sxl_json_get(description, "extra"), json_type_object)) {
    json_object_object_del(sxl_json_get(description, "extra"), OUR_KEY);
  }
  strip(description, element->type);
  SXL_TRY(sxl_json_set(description, "__class__", json_object_new_string(element->type->name)));
  /* Xsuite's monitor has no defaults. */
  const bool in_full = is_shift || (element->type->traits & MONITOR);
  for (const enum sxl_attribute_id *id = element->type->attributes; *id != ATTR_END; ++id) {
    SXL_TRY(in_full || sxl_is_set(element, *id) ? write_attribute(description, element, *id)
                                                : SXL_OK);
  }
  SXL_TRY(sxl_write_magnet_form(description, element));
  SXL_TRY(sxl_write_monitor(description, element));
  return sxl_write_beam_field(description, element);
}
