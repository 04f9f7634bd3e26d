#include "lattice/at_aliases.h"

#include "base/options.h"
#include "lattice/at_alignment.h"
#include "lattice/at_attributes.h"

int sxl_at_order_of(enum sxl_attribute_id id) {
  return id >= ATTR_AT_K0 && id <= ATTR_AT_K3     ? (int)(id - ATTR_AT_K0)
         : id >= ATTR_AT_K1S && id <= ATTR_AT_K3S ? (int)(id - ATTR_AT_K1S) + 1
                                                  : -1;
}

/* Xsuite's k0 includes the field that bends the reference, and AT's PolynomB[0] does not. */
static double bending_field(const struct sxl_element *element, enum sxl_attribute_id id) {
  const double length = sxl_number(element, ATTR_LENGTH);
  const bool bends = id == ATTR_AT_K0 && sxl_at_reads(element, ATTR_AT_ANGLE) && length != 0.0;
  return bends ? sxl_number(element, ATTR_AT_ANGLE) / length : 0.0;
}

/* The strength that an entry of the alias's polynomial gives, which is 0 unless it acts. */
static double strength_of(const struct sxl_element *element, enum sxl_attribute_id id, int order) {
  const enum sxl_attribute_id polynomial = sxl_at_roles[id].stored;
  const bool acts = sxl_at_reads(element, ATTR_AT_MAX_ORDER)
                        ? order <= sxl_number(element, ATTR_AT_MAX_ORDER)
                        : order == 1 && sxl_at_reads(element, polynomial);
  return acts ? sxl_factorial(order) * sxl_entry(sxl_array(element, polynomial), order) : 0.0;
}

double sxl_at_alias_number(const struct sxl_element *element, enum sxl_attribute_id id) {
  if (!sxl_at_reads(element, id)) {
    return 0.0;
  }
  if (sxl_is_at_alignment(id)) {
    return sxl_at_alignment(element, id);
  }
  const int order = sxl_at_order_of(id);
  return order >= 0 ? strength_of(element, id, order) + bending_field(element, id)
                    : sxl_number(element, sxl_at_roles[id].stored);
}

int32_t sxl_set_at_alias_number(struct sxl_element *element, enum sxl_attribute_id id,
                                double value) {
  const struct sxl_attribute *alias = &sxl_attributes[id];
  SXL_TRY(sxl_check_range(alias->name, value, alias->minimum, alias->maximum, false));
  if (value == sxl_at_alias_number(element, id)) {
    return SXL_OK;
  }
  SXL_TRY(sxl_check_at_reads(element, id));
  if (sxl_is_at_alignment(id)) {
    return sxl_set_at_alignment(element, id, value);
  }
  const enum sxl_attribute_id stored = sxl_at_roles[id].stored;
  const int order = sxl_at_order_of(id);
  if (order < 0) {
    return sxl_element_set_number(element, stored, value);
  }
  SXL_TRY(sxl_admit_at_order(element, stored, order));
  return sxl_element_set_entry(element, stored, order,
                               (value - bending_field(element, id)) / sxl_factorial(order));
}

/* The part of knl[0] or ksl[0] that KickAngle gives. */
static double steering_of(const struct sxl_element *element, enum sxl_attribute_id id) {
  const struct sxl_array angles = sxl_array(element, ATTR_AT_KICK_ANGLE);
  return id == ATTR_AT_KNL ? -sxl_entry(angles, 0) : sxl_entry(angles, 1);
}

struct sxl_array sxl_at_alias_array(const struct sxl_element *element, enum sxl_attribute_id id,
                                    double *values) {
  if (!sxl_at_reads(element, id)) {
    return (struct sxl_array){values, 0};
  }
  const enum sxl_attribute_id stored = sxl_at_roles[id].stored;
  const int64_t count = sxl_at_reads(element, stored) ? sxl_array(element, stored).count : 0;
  values[0] = strength_of(element, id, 0) + steering_of(element, id);
  for (int order = 1; order < count; ++order) {
    values[order] = strength_of(element, id, order);
  }
  return (struct sxl_array){values, count > 0 ? count : 1};
}

static int32_t steer(struct sxl_element *element, enum sxl_attribute_id id, double strength) {
  const struct sxl_array old = sxl_array(element, ATTR_AT_KICK_ANGLE);
  const double angles[] = {id == ATTR_AT_KNL ? 0.0 - strength : sxl_entry(old, 0),
                           id == ATTR_AT_KSL ? strength : sxl_entry(old, 1)};
  return sxl_element_set_array(element, ATTR_AT_KICK_ANGLE, (struct sxl_array){angles, 2});
}

int32_t sxl_set_at_alias_array(struct sxl_element *element, enum sxl_attribute_id id,
                               struct sxl_array array) {
  const char *name = sxl_attributes[id].name;
  const enum sxl_attribute_id stored = sxl_at_roles[id].stored;
  SXL_CHECK(array.count >= 0 && array.count <= SXL_MAX_TERMS, SXL_ERROR_ARGUMENT,
            "%s has %" PRId64 " entries, but may have 0 to %d", name, array.count, SXL_MAX_TERMS);
  double values[SXL_MAX_TERMS] = {0};
  int highest = -1;
  for (int order = 0; order < array.count; ++order) {
    SXL_TRY(sxl_check_range(name, array.values[order], -1e60, 1e60, false));
    values[order] = array.values[order] / sxl_factorial(order);
    highest = values[order] != 0.0 ? order : highest;
  }
  if (!sxl_at_reads(element, id) && highest < 0) {
    return SXL_OK;
  }
  SXL_TRY(sxl_check_at_reads(element, id));
  if (sxl_choice(element, ATTR_AT_METHOD) == AT_Corrector) {
    SXL_CHECK(highest < 1, SXL_ERROR_ARGUMENT,
              "%s[%d] would have no effect, since a corrector has only a dipole", name, highest);
    return steer(element, id, values[0]);
  }
  values[0] -= steering_of(element, id);
  for (int order = 0; order <= highest; ++order) {
    SXL_TRY(values[order] != 0.0 ? sxl_admit_at_order(element, stored, order) : SXL_OK);
  }
  return sxl_element_set_array(element, stored,
                               (struct sxl_array){values, array.count > 0 ? array.count : 1});
}
