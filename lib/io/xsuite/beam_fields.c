#include "io/xsuite/beam_fields.h"

#include "base/memory.h"
#include "compiler/elements/gaussian_beams.h"

#include <string.h>

#define PROFILE_KEY "longitudinal_profile"
#define PROFILE_CLASS "LongitudinalProfileQGaussian"

/* Xsuite takes a q this close to 1 for 1, unless the file says otherwise. */
#define Q_TOLERANCE 1e-6

/* A key of a nested object. ATTR_END marks one that sets no attribute. */
struct member {
  const char *key;
  enum sxl_attribute_id id;
};

static const struct member map_members[] = {{"mean_x", ATTR_MEAN_X},
                                            {"mean_y", ATTR_MEAN_Y},
                                            {"sigma_x", ATTR_SIGMA_X},
                                            {"sigma_y", ATTR_SIGMA_Y},
                                            {"min_sigma_diff", ATTR_MIN_SIGMA_DIFF},
                                            {"_updatable", ATTR_END},
                                            {0}};

static const struct member profile_members[] = {{"number_of_particles", ATTR_NUMBER_OF_PARTICLES},
                                                {"_sigma_z", ATTR_SIGMA_Z},
                                                {"_z0", ATTR_Z0},
                                                {"_q_param", ATTR_Q_PARAMETER},
                                                {"_support_min", ATTR_Z_MIN},
                                                {"_support_max", ATTR_Z_MAX},
                                                {"_q_tol", ATTR_END},
                                                {"_cq_param", ATTR_END},
                                                {"_beta_param", ATTR_END},
                                                {"_sqrt_beta_param", ATTR_END},
                                                {0}};

/* Xsuite leaves out the members that are 0. */
static int32_t read_member(json_object *object, const char *key, double *number) {
  json_object *value = sxl_json_get(object, key);
  *number = 0.0;
  return value != NULL ? sxl_json_number(value, key, number) : SXL_OK;
}

static int32_t read_nested(struct sxl_reader *reader, struct sxl_element *element,
                           json_object *object, const char *class, const struct member *members) {
  SXL_CHECK(json_object_is_type(object, json_type_object), SXL_ERROR_FORMAT,
            "its %s must be an object", class);
  json_object *given = sxl_json_get_typed(object, "__class__", json_type_string);
  if (given != NULL && strcmp(json_object_get_string(given), class) != 0) {
    return sxl_refuse(&reader->refusals, "class", json_object_get_string(given), element->name);
  }
  json_object_object_foreach (object, key, value) {
    (void)value;
    const struct member *member = members;
    while (member->key != NULL && strcmp(member->key, key) != 0) {
      ++member;
    }
    if (member->key == NULL && strcmp(key, "__class__") != 0) {
      SXL_TRY(sxl_refuse(&reader->refusals, "attribute", key, element->name));
    }
  }
  for (; members->id != ATTR_END; ++members) {
    double number = 0.0;
    SXL_TRY(read_member(object, members->key, &number));
    SXL_TRY(sxl_element_set_number(element, members->id, number));
  }
  return SXL_OK;
}

static double reach_of(const struct sxl_element *element) {
  return sxl_bunch_reach(sxl_number(element, ATTR_SIGMA_Z), sxl_number(element, ATTR_Q_PARAMETER));
}

/* A limit that only restates where the profile ends must not cut it once it has grown. */
static int32_t lift_limit(struct sxl_element *element, enum sxl_attribute_id id, double sign) {
  const double reach = reach_of(element);
  const double distance = sign * (sxl_number(element, id) - sxl_number(element, ATTR_Z0));
  return fabs(distance / reach - 1.0) < 1e-12
             ? sxl_element_set_number(element, id, sxl_attributes[id].initial)
             : SXL_OK;
}

static int32_t read_profile(struct sxl_reader *reader, struct sxl_element *element,
                            json_object *profile) {
  SXL_TRY(read_nested(reader, element, profile, PROFILE_CLASS, profile_members));
  double tolerance = 0.0;
  SXL_TRY(read_member(profile, "_q_tol", &tolerance));
  const double q = sxl_number(element, ATTR_Q_PARAMETER);
  if (fabs(q - 1.0) < tolerance) {
    /* Xsuite then tracks a Gaussian, whose width still follows from q. */
    const double sigma = sxl_number(element, ATTR_SIGMA_Z) * sqrt(2.5 - 1.5 * q);
    SXL_TRY(sxl_element_set_number(element, ATTR_SIGMA_Z, sigma));
    SXL_TRY(sxl_element_set_number(element, ATTR_Q_PARAMETER, 1.0));
  }
  SXL_TRY(lift_limit(element, ATTR_Z_MIN, -1.0));
  return lift_limit(element, ATTR_Z_MAX, 1.0);
}

int32_t sxl_read_beam_field(struct sxl_reader *reader, struct sxl_element *element,
                            json_object *description) {
  if (element->type->id != TYPE_SpaceChargeBiGaussian) {
    return SXL_OK;
  }
  json_object *map = sxl_json_get(description, "fieldmap");
  json_object *profile = sxl_json_get(description, PROFILE_KEY);
  if (map != NULL) {
    SXL_TRY(read_nested(reader, element, map, "BiGaussianFieldMap", map_members));
  }
  return profile != NULL ? read_profile(reader, element, profile) : SXL_OK;
}

/* Xsuite has no other profile, and refuses an element without one. */
static int32_t write_profile(json_object *description, const struct sxl_element *element) {
  const struct sxl_bunch_shape shape = sxl_bunch_shape_of(sxl_number(element, ATTR_Q_PARAMETER));
  const double decay = bunch_decay(sxl_number(element, ATTR_SIGMA_Z), shape);
  const double centre = sxl_number(element, ATTR_Z0);
  const double off_one = fabs(sxl_number(element, ATTR_Q_PARAMETER) - 1.0);
  const struct {
    const char *key;
    double value;
  } derived[] = {
      {"_support_min", fmax(sxl_number(element, ATTR_Z_MIN), centre - reach_of(element))},
      {"_support_max", fmin(sxl_number(element, ATTR_Z_MAX), centre + reach_of(element))},
      {"_q_tol", off_one > 0.0 ? fmin(off_one, Q_TOLERANCE) : Q_TOLERANCE},
      {"_cq_param", shape.norm},
      {"_beta_param", decay},
      {"_sqrt_beta_param", sqrt(decay)}};
  json_object *profile = NULL;
  SXL_TRY(sxl_json_branch(description, PROFILE_KEY, &profile));
  SXL_TRY(sxl_json_set(profile, "__class__", json_object_new_string(PROFILE_CLASS)));
  for (const struct member *member = profile_members; member->id != ATTR_END; ++member) {
    SXL_TRY(sxl_json_set(profile, member->key, sxl_json_real(sxl_number(element, member->id))));
  }
  for (int64_t i = 0; i < SXL_COUNT_OF(derived); ++i) {
    SXL_TRY(sxl_json_set(profile, derived[i].key, sxl_json_real(derived[i].value)));
  }
  return SXL_OK;
}

/* Xsuite needs every array in full, in the boosted frame. */
static int32_t write_slices(json_object *description, const struct sxl_element *lens) {
  json_object *lists[STRONG_ARRAYS];
  for (int i = 0; i < STRONG_ARRAYS; ++i) {
    json_object_object_del(description, sxl_attributes[ATTR_STRONG_X + i].name);
    lists[i] = json_object_new_array();
    SXL_TRY(sxl_json_set(description, sxl_attributes[ATTR_STRONG_X_STAR + i].name, lists[i]));
  }
  for (int64_t slice = 0; slice < sxl_array(lens, ATTR_STRONG_PARTICLES).count; ++slice) {
    double values[STRONG_ARRAYS];
    SXL_TRY(sxl_element_prefix_error(lens, sxl_boosted_slice(lens, slice, values)));
    for (int i = 0; i < STRONG_ARRAYS; ++i) {
      SXL_TRY(sxl_json_push(lists[i], sxl_json_real(values[i])));
    }
  }
  return SXL_OK;
}

int32_t sxl_write_beam_field(json_object *description, const struct sxl_element *element) {
  if (element->type->id == TYPE_BeamBeamBiGaussian3D) {
    return write_slices(description, element);
  }
  if (element->type->id != TYPE_SpaceChargeBiGaussian) {
    return SXL_OK;
  }
  /* Xsuite has no defaults for these. */
  static const enum sxl_attribute_id needed[] = {ATTR_KICK_LENGTH, ATTR_SIGMA_X, ATTR_SIGMA_Y};
  for (int64_t i = 0; i < SXL_COUNT_OF(needed); ++i) {
    SXL_TRY(sxl_json_set(description, sxl_attributes[needed[i]].name,
                         sxl_json_real(sxl_number(element, needed[i]))));
  }
  return sxl_choice(element, ATTR_PROFILE) == PROFILE_BUNCHED ? write_profile(description, element)
                                                              : SXL_OK;
}
