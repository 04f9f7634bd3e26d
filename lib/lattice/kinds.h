/* What a physicist calls an element: its kind, and its family. */
#ifndef SXL_LATTICE_KINDS_H
#define SXL_LATTICE_KINDS_H

#include "base/near_names.h"
#include "lattice/elements.h"

/* The name of the element's type; but for one of the Accelerator Toolbox, that of what it is, such
 * as "Quadrupole". The string is static. */
const char *sxl_kind_of(const struct sxl_element *element);

/* The length of the family's name, which is the element's less any endings such as ":2". */
size_t sxl_family_length(const char *name);

bool sxl_is_of_family(const struct sxl_element *element, const char *family);

/* Considers an element's name, and its family's. */
void sxl_consider_element(struct sxl_near_names *near, const char *name);

/* The first element of a family that was defined, or NULL. */
const struct sxl_element *sxl_family_member(const sxl_elements *elements, const char *family);

#endif
