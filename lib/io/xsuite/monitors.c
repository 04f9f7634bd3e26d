#include "io/xsuite/monitors.h"

#include "base/memory.h"
#include "base/name_list.h"
#include "base/text.h"
#include "compiler/elements/statistics.h"

#include <string.h>

/* Xsuite makes a MultiElementMonitor only from a whole record, with these coordinates and s. */
enum { RECORDED_COORDINATES = SXL_PHASE_SPACE + 1, MOST_SAVED_VALUES = 10000000 };

/* ---- Reading -------------------------------------------------------------------------------- */

/* A job's records start empty, so what a monitor holds is not read. */
static bool is_record(const char *key) {
  static const char *const keys[] = {"data", "_index", "sample_size"};
  return sxl_index_of(SXL_STRINGS(keys, SXL_COUNT_OF(keys)), key) < SXL_COUNT_OF(keys);
}

bool sxl_is_monitor_key(const struct sxl_element *element, const char *key) {
  switch (element->type->id) {
  case TYPE_BeamPositionMonitor:
  case TYPE_BeamSizeMonitor:
  case TYPE_BeamProfileMonitor:
  case TYPE_LastTurnsMonitor:
    return is_record(key);
  case TYPE_BeamStatsMonitor:
    return strcmp(key, "stats") == 0 || strcmp(key, "profiles") == 0;
  case TYPE_MultiElementMonitor:
    return strcmp(key, "obs_names") == 0 || is_record(key);
  default:
    return false;
  }
}

static int32_t join_names(json_object *list, const char *key, struct sxl_text *text) {
  SXL_CHECK(json_object_is_type(list, json_type_array), SXL_ERROR_FORMAT,
            "%s must be a list of names", key);
  for (size_t i = 0; i < json_object_array_length(list); ++i) {
    json_object *name = json_object_array_get_idx(list, i);
    SXL_CHECK(json_object_is_type(name, json_type_string) &&
                  strchr(json_object_get_string(name), ',') == NULL,
              SXL_ERROR_FORMAT, "%s[%zu] must be a name without a comma", key, i);
    sxl_text_append(text, "%s%s", i > 0 ? "," : "", json_object_get_string(name));
  }
  return text->status;
}

static int32_t read_profile(struct sxl_element *element, const char *key, json_object *profile) {
  int coordinate = 0;
  while (coordinate < READ_COORDINATES && strcmp(sxl_reading_name(coordinate), key) != 0) {
    ++coordinate;
  }
  SXL_CHECK(coordinate < READ_COORDINATES, SXL_ERROR_FORMAT,
            "profiles has '%.60s', which is no coordinate", key);
  json_object *range = sxl_json_get_typed(profile, "range", json_type_array);
  SXL_CHECK(range != NULL && json_object_array_length(range) == 2 &&
                json_object_object_length(profile) == 2,
            SXL_ERROR_FORMAT, "the profile of %s needs just a range of two ends, and num_bins",
            key);
  double values[3];
  SXL_TRY(sxl_json_number(json_object_array_get_idx(range, 0), "range", &values[0]));
  SXL_TRY(sxl_json_number(json_object_array_get_idx(range, 1), "range", &values[1]));
  SXL_TRY(sxl_json_number(sxl_json_get(profile, "num_bins"), "num_bins", &values[2]));
  return sxl_element_set_array(element, ATTR_PROFILE_X + coordinate, (struct sxl_array){values, 3});
}

int32_t sxl_read_monitor_key(struct sxl_element *element, const char *key, json_object *value) {
  if (value == NULL || is_record(key)) {
    return SXL_OK;
  }
  if (strcmp(key, "profiles") == 0) {
    SXL_CHECK(json_object_is_type(value, json_type_object), SXL_ERROR_FORMAT,
              "profiles must be an object, with a key for each coordinate");
    json_object_object_foreach (value, coordinate, profile) {
      SXL_TRY(read_profile(element, coordinate, profile));
    }
    return SXL_OK;
  }
  struct sxl_text text = {0};
  const enum sxl_attribute_id id = sxl_attribute_named(element->type, key);
  int32_t status = join_names(value, key, &text);
  if (status == SXL_OK) {
    /* An empty text would ask for the default statistics. */
    status = sxl_element_set_text(element, id,
                                  id == ATTR_STATS && text.length == 0 ? "num_particles"
                                                                       : sxl_text_string(&text));
  }
  free(text.data);
  return status;
}

/* ---- Writing -------------------------------------------------------------------------------- */

static int32_t add_list(json_object *description, const char *key, json_object **list) {
  *list = json_object_new_array();
  return sxl_json_set(description, key, *list);
}

static int32_t write_integers(json_object *description, const struct sxl_element *element,
                              enum sxl_attribute_id id) {
  const struct sxl_array array = sxl_array(element, id);
  json_object *list = NULL;
  SXL_TRY(array.count > 0 || id == ATTR_AT_ELEMENT_MAPPING
              ? add_list(description, sxl_attributes[id].name, &list)
              : SXL_OK);
  for (int64_t i = 0; i < array.count; ++i) {
    const double value = array.values[i];
    const bool is_whole = value == floor(value) && fabs(value) < 0x1p63;
    SXL_TRY(sxl_json_push(list,
                          is_whole ? json_object_new_int64((int64_t)value) : sxl_json_real(value)));
  }
  return SXL_OK;
}

static int32_t write_profiles(json_object *description, const struct sxl_element *element) {
  for (int coordinate = 0; coordinate < READ_COORDINATES; ++coordinate) {
    const struct sxl_array asked = sxl_array(element, ATTR_PROFILE_X + coordinate);
    if (asked.count != 3) {
      continue;
    }
    json_object_object_del(description, sxl_attributes[ATTR_PROFILE_X + coordinate].name);
    json_object *profile = NULL;
    json_object *range = NULL;
    SXL_TRY(sxl_json_branch(description, "profiles", &profile));
    SXL_TRY(sxl_json_branch(profile, sxl_reading_name(coordinate), &profile));
    SXL_TRY(add_list(profile, "range", &range));
    SXL_TRY(sxl_json_push(range, sxl_json_real(asked.values[0])));
    SXL_TRY(sxl_json_push(range, sxl_json_real(asked.values[1])));
    SXL_TRY(sxl_json_set(profile, "num_bins", sxl_json_real(asked.values[2])));
  }
  return SXL_OK;
}

static int32_t write_statistics(json_object *description, const struct sxl_element *element) {
  /* Where we have a default, Xsuite wants no value. */
  static const enum sxl_attribute_id optional[] = {ATTR_STATS_STOP, ATTR_MONITOR_SLICES,
                                                   ATTR_BUNCH_SPACING_ZETA};
  for (int i = 0; i < SXL_COUNT_OF(optional); ++i) {
    if (sxl_number(element, optional[i]) == sxl_attributes[optional[i]].initial) {
      json_object_object_del(description, sxl_attributes[optional[i]].name);
    }
  }
  struct sxl_statistics statistics;
  json_object *names = NULL;
  SXL_TRY(sxl_parse_statistics(sxl_text_of(element, ATTR_STATS), &statistics));
  SXL_TRY(add_list(description, "stats", &names));
  for (int i = 0; i < statistics.count; ++i) {
    SXL_TRY(sxl_json_push(names, json_object_new_string(statistics.items[i].name)));
  }
  SXL_TRY(write_integers(description, element, ATTR_FILLED_SLOTS));
  SXL_TRY(write_integers(description, element, ATTR_SELECTED_SLOTS));
  SXL_TRY(write_integers(description, element, ATTR_PARTICLE_ID_RANGE));
  return write_profiles(description, element);
}

/* Equal rows are one object, so a large record takes little memory until it is printed. */
static int32_t write_zeros(json_object *description, const int64_t *shape, int rank) {
  json_object *row = json_object_new_int64(0);
  int32_t status = row != NULL ? SXL_OK : sxl_json_fail_memory();
  for (int axis = rank - 1; status == SXL_OK && axis >= 0; --axis) {
    json_object *list = json_object_new_array();
    status = list != NULL ? SXL_OK : sxl_json_fail_memory();
    for (int64_t i = 0; status == SXL_OK && i < shape[axis]; ++i) {
      status = sxl_json_push(list, json_object_get(row));
    }
    json_object_put(row);
    row = list;
  }
  if (status != SXL_OK) {
    json_object_put(row);
    return status;
  }
  return sxl_json_set(description, "data", row);
}

static int32_t write_locations(json_object *description, const struct sxl_element *element) {
  json_object *names = NULL;
  SXL_TRY(add_list(description, "obs_names", &names));
  for (const char *rest = sxl_text_of(element, ATTR_OBS_NAMES); *rest != '\0';) {
    const size_t length = strcspn(rest, ",");
    SXL_TRY(sxl_json_push(names, json_object_new_string_len(rest, (int)length)));
    rest += length + (rest[length] == ',');
  }
  SXL_TRY(write_integers(description, element, ATTR_AT_ELEMENT_MAPPING));
  /* Xsuite cannot tell the shape of an empty record. */
  const double extents[] = {
      sxl_number(element, ATTR_STOP_AT_TURN) - sxl_number(element, ATTR_START_AT_TURN),
      sxl_number(element, ATTR_PART_ID_END) - sxl_number(element, ATTR_PART_ID_START),
      RECORDED_COORDINATES, (double)json_object_array_length(names)};
  int64_t shape[SXL_COUNT_OF(extents)];
  double values = 1.0;
  for (int axis = 0; axis < SXL_COUNT_OF(extents); ++axis) {
    shape[axis] = (int64_t)fmax(extents[axis], 1.0);
    values *= (double)shape[axis];
  }
  SXL_CHECK(values <= MOST_SAVED_VALUES, SXL_ERROR_UNSUPPORTED,
            "Xsuite's JSON must hold its whole record, of %.0f values, but we write at most %d; "
            "save the line as .sxl",
            values, MOST_SAVED_VALUES);
  return write_zeros(description, shape, SXL_COUNT_OF(shape));
}

int32_t sxl_write_monitor(json_object *description, const struct sxl_element *element) {
  const enum sxl_type_id type = element->type->id;
  return sxl_element_prefix_error(
      element, type == TYPE_BeamStatsMonitor      ? write_statistics(description, element)
               : type == TYPE_MultiElementMonitor ? write_locations(description, element)
                                                  : SXL_OK);
}
