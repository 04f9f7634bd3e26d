/* Xsuite's names for the strengths, the angles and the alignment of an ATElement. */
#ifndef SXL_LATTICE_AT_ALIASES_H
#define SXL_LATTICE_AT_ALIASES_H

#include "base/factorial.h"
#include "lattice/element.h"

static inline bool sxl_is_at_alias(enum sxl_attribute_id id) {
  return sxl_at_roles[id].stored != ATTR_END;
}

/* The n of the aliases from k0 to k3s, which stand for n! times entry n of a polynomial; or -1. */
int sxl_at_order_of(enum sxl_attribute_id id);

/* An alias that the pass method does not read is 0, or empty. */
double sxl_at_alias_number(const struct sxl_element *element, enum sxl_attribute_id id);

/* `values` has room for SXL_MAX_TERMS entries. */
struct sxl_array sxl_at_alias_array(const struct sxl_element *element, enum sxl_attribute_id id,
                                    double *values);

int32_t sxl_set_at_alias_number(struct sxl_element *element, enum sxl_attribute_id id,
                                double value);
int32_t sxl_set_at_alias_array(struct sxl_element *element, enum sxl_attribute_id id,
                               struct sxl_array array);

#endif
