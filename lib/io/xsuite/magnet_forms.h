/* Magnets whose form in Xsuite's files is not just their type and their attributes. */
#ifndef SXL_IO_XSUITE_MAGNET_FORMS_H
#define SXL_IO_XSUITE_MAGNET_FORMS_H

#include "io/xsuite/json.h"
#include "lattice/element.h"

/* The type that a description of the class stands for; NULL if there is none. For a class that
 * stands in for one of ours, this removes the keys that only that class has. */
const struct sxl_type *sxl_type_of_class(const char *class, json_object *description);

/* For an element of a class that we lack, a Marker or a DriftExact if it is no more than that;
 * otherwise NULL. */
const struct sxl_type *sxl_type_if_switched_off(const char *class, json_object *description);

/* Whether a key restates a default that release 0.1 did not store. Storing it would change the
 * digest of the line. */
bool sxl_is_unstored_zero(const struct sxl_type *type, enum sxl_attribute_id id,
                          json_object *value);

static inline bool sxl_is_spline(enum sxl_attribute_id id) {
  return id == ATTR_SPLINE_BS || id == ATTR_SPLINE_BX || id == ATTR_SPLINE_BY;
}

/* Reads one quartic, or a list of them in which null is 0. */
int32_t sxl_read_spline(struct sxl_element *element, enum sxl_attribute_id id, json_object *value);

/* Brings a description that holds the element's attributes into the form that Xsuite reads. */
int32_t sxl_write_magnet_form(json_object *description, const struct sxl_element *element);

#endif
