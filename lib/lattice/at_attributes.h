/* Which attributes of an ATElement act, by its pass method. */
#ifndef SXL_LATTICE_AT_ATTRIBUTES_H
#define SXL_LATTICE_AT_ATTRIBUTES_H

#include "lattice/element.h"

/* These functions take any element, but act only on an ATElement. */

bool sxl_at_reads(const struct sxl_element *element, enum sxl_attribute_id id);

/* Whether the element stands for a stretch of machine, by a matrix or by its tunes. */
bool sxl_is_at_map(const struct sxl_element *element);

/* Whether the attribute is K, and stands for PolynomB[1], as it does in all but a solenoid. */
bool sxl_is_at_gradient(const struct sxl_element *element, enum sxl_attribute_id id);

/* Fails if the element has been given a pass method that does not read the attribute. */
int32_t sxl_check_at_reads(const struct sxl_element *element, enum sxl_attribute_id id);

/* Lets an entry of PolynomB or PolynomA act, by raising MaxOrder to it. */
int32_t sxl_admit_at_order(struct sxl_element *element, enum sxl_attribute_id id, int64_t order);

#endif
