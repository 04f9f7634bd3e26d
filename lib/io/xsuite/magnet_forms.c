#include "io/xsuite/magnet_forms.h"

#include "base/memory.h"

#include <string.h>

/* In the "extra" of a class that stands in for one that Xsuite cannot make: a DipoleEdge for a
 * DipoleFringe, and a Solenoid for a ThinSolenoid, which Xsuite then reads while it is off. */
#define CLASS_KEY "sixlane_class"

/* ---- Classes -------------------------------------------------------------------------------- */

/* One that has been edited in Xsuite may have become more, and then has more `own_keys`. */
static bool stands_in(json_object *description, const struct sxl_type *type, int own_keys) {
  if (!sxl_json_is_text(sxl_json_get(sxl_json_get(description, "extra"), CLASS_KEY), type->name)) {
    return false;
  }
  int others = 0;
  json_object_object_foreach (description, key, value) {
    (void)value;
    others += sxl_attribute_named(type, key) == ATTR_END;
  }
  return others == own_keys + 2; /* The class and "extra" are always there. */
}

const struct sxl_type *sxl_type_of_class(const char *class, json_object *description) {
  if (strcmp(class, "DipoleEdge") == 0) {
    const struct sxl_type *fringe = sxl_type_named("DipoleFringe");
    if (sxl_json_is_text(sxl_json_get(description, "model"), "full") &&
        stands_in(description, fringe, 1)) {
      json_object_object_del(description, "model");
      return fringe;
    }
  }
  if (strcmp(class, "Solenoid") == 0 && stands_in(description, sxl_type_named("ThinSolenoid"), 0)) {
    return sxl_type_named("ThinSolenoid");
  }
  /* Xsuite once had this name for a Bend with a gradient. */
  return sxl_type_named(strcmp(class, "CombinedFunctionMagnet") == 0 ? "Bend" : class);
}

/* Classes that we lack. One is off if its `factor` is given as 0, or if all its `strengths` are 0
 * or left out. In either case its `geometry` must be 0. */
static const struct idle_class {
  const char *class, *type, *factor, *geometry;
  const char *strengths[16];
} idle_classes[] = {
    {"TouschekMarker", "Marker", NULL, NULL, {NULL}},
    {"ElectronCooler", "Marker", NULL, NULL, {"current"}},
    {"BFieldExpansion",
     "DriftExact",
     "kscale",
     "h",
     {"k0", "k1", "k2", "k3", "k0s", "k1s", "k2s", "k3s", "knc", "ksc", "ksolc", "knl", "ksl"}}};

static bool is_off(const struct idle_class *row, json_object *description) {
  json_object *factor = row->factor != NULL ? sxl_json_get(description, row->factor) : NULL;
  bool has_field = false;
  for (const char *const *key = row->strengths; *key != NULL; ++key) {
    has_field |= !sxl_json_is_zero(sxl_json_get(description, *key));
  }
  return (!has_field || (factor != NULL && sxl_json_is_zero(factor))) &&
         (row->geometry == NULL || sxl_json_is_zero(sxl_json_get(description, row->geometry)));
}

const struct sxl_type *sxl_type_if_switched_off(const char *class, json_object *description) {
  for (int64_t i = 0; i < SXL_COUNT_OF(idle_classes); ++i) {
    if (strcmp(class, idle_classes[i].class) == 0 && is_off(&idle_classes[i], description)) {
      return sxl_type_named(idle_classes[i].type);
    }
  }
  return NULL;
}

bool sxl_is_unstored_zero(const struct sxl_type *type, enum sxl_attribute_id id,
                          json_object *value) {
  const bool is_of_multipoles =
      id == ATTR_KNL || id == ATTR_KSL || (id >= ATTR_SOLENOID_KICKS && id <= ATTR_MULT_ROT_Y);
  return type->id == TYPE_Solenoid && is_of_multipoles && sxl_json_is_zero(value);
}

static int32_t write_stand_in(json_object *description, const struct sxl_element *element,
                              const char *class) {
  SXL_TRY(sxl_json_set(description, "__class__", json_object_new_string(class)));
  json_object *extra = NULL;
  SXL_TRY(sxl_json_branch(description, "extra", &extra));
  SXL_TRY(sxl_json_set(extra, CLASS_KEY, json_object_new_string(element->type->name)));
  /* With "extra" at the end, a file that is read and saved again stays the same. */
  json_object_get(extra);
  json_object_object_del(description, "extra");
  return sxl_json_set(description, "extra", extra);
}

/* ---- Quartics ------------------------------------------------------------------------------- */

static int32_t read_quartic(json_object *quartic, const char *name, double *values) {
  static const char *const keys[SXL_SPLINE_VALUES] = {"val_start", "der_start", "val_end",
                                                      "der_end", "mean"};
  const bool is_list = json_object_is_type(quartic, json_type_array);
  SXL_CHECK(is_list ? json_object_array_length(quartic) == SXL_SPLINE_VALUES
                    : json_object_is_type(quartic, json_type_object),
            SXL_ERROR_FORMAT,
            "each quartic of %s must have val_start, der_start, val_end, der_end and mean", name);
  for (size_t i = 0; i < SXL_SPLINE_VALUES; ++i) {
    json_object *value =
        is_list ? json_object_array_get_idx(quartic, i) : sxl_json_get(quartic, keys[i]);
    SXL_CHECK(value != NULL, SXL_ERROR_FORMAT, "a quartic of %s lacks %s", name, keys[i]);
    SXL_TRY(sxl_json_number(value, name, &values[i]));
  }
  return SXL_OK;
}

int32_t sxl_read_spline(struct sxl_element *element, enum sxl_attribute_id id, json_object *value) {
  const char *name = sxl_attributes[id].name;
  const bool is_list = id != ATTR_SPLINE_BS && json_object_is_type(value, json_type_array);
  double values[SXL_SPLINE_ORDERS * SXL_SPLINE_VALUES] = {0};
  int64_t count = 0;
  for (size_t order = 0; order < (is_list ? json_object_array_length(value) : 1); ++order) {
    json_object *quartic = is_list ? json_object_array_get_idx(value, order) : value;
    if (quartic != NULL) {
      SXL_CHECK(order < SXL_SPLINE_ORDERS, SXL_ERROR_FORMAT, "%s may have at most %d quartics",
                name, SXL_SPLINE_ORDERS);
      SXL_TRY(read_quartic(quartic, name, values + order * SXL_SPLINE_VALUES));
      count = (int64_t)(order + 1) * SXL_SPLINE_VALUES;
    }
  }
  return sxl_element_set_array(element, id, (struct sxl_array){values, count});
}

/* Xsuite needs the zeros that an array leaves out at its end. */
static int32_t push_entries(json_object *list, struct sxl_array array, int64_t first,
                            int64_t count) {
  for (int64_t i = first; i < first + count; ++i) {
    SXL_TRY(sxl_json_push(list, sxl_json_real(sxl_entry(array, i))));
  }
  return SXL_OK;
}

static int32_t write_in_full(json_object *description, const struct sxl_element *element,
                             enum sxl_attribute_id id) {
  json_object *list = json_object_new_array();
  SXL_TRY(sxl_json_set(description, sxl_attributes[id].name, list));
  return push_entries(list, sxl_array(element, id), 0, sxl_attributes[id].longest);
}

static int32_t write_quartics(json_object *description, const struct sxl_element *element,
                              enum sxl_attribute_id id) {
  const struct sxl_array array = sxl_array(element, id);
  json_object *list = json_object_new_array();
  SXL_TRY(sxl_json_set(description, sxl_attributes[id].name, list));
  for (int64_t first = 0; first < array.count; first += SXL_SPLINE_VALUES) {
    json_object *quartic = json_object_new_array();
    SXL_TRY(sxl_json_push(list, quartic));
    SXL_TRY(push_entries(quartic, array, first, SXL_SPLINE_VALUES));
  }
  return SXL_OK;
}

static int32_t write_splines(json_object *description, const struct sxl_element *element) {
  SXL_TRY(write_in_full(description, element, ATTR_SPLINE_BS));
  SXL_TRY(write_quartics(description, element, ATTR_SPLINE_BX));
  SXL_TRY(write_quartics(description, element, ATTR_SPLINE_BY));
  const int64_t steps = (int64_t)sxl_number(element, ATTR_SPLINE_STEPS);
  return sxl_json_set(description, sxl_attributes[ATTR_SPLINE_STEPS].name,
                      json_object_new_int64(steps));
}

int32_t sxl_write_magnet_form(json_object *description, const struct sxl_element *element) {
  switch (element->type->id) {
  case TYPE_DipoleFringe:
    SXL_TRY(sxl_json_set(description, "model", json_object_new_string("full")));
    return write_stand_in(description, element, "DipoleEdge");
  case TYPE_ThinSolenoid:
    return write_stand_in(description, element, "Solenoid");
  case TYPE_VariableSolenoid:
    return write_in_full(description, element, ATTR_KS_PROFILE);
  case TYPE_SplineBoris:
    return write_splines(description, element);
  default:
    return SXL_OK;
  }
}
