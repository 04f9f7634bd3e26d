/* Private copies of some of a buffer's elements. They can be read and changed without its lock. */
#ifndef SXL_LATTICE_SNAPSHOT_H
#define SXL_LATTICE_SNAPSHOT_H

#include "lattice/elements.h"

/* Zeroed, it is empty. */
struct sxl_shadows {
  struct sxl_element **of;              /* By the number of the original; NULL if it has none. */
  const struct sxl_element **originals; /* Those that have one. */
  int64_t count;
};

/* Finds or makes the shadow of an element of a locked buffer. Its links lead to shadows too. */
int32_t sxl_shadow(struct sxl_shadows *shadows, const sxl_elements *elements,
                   const struct sxl_element *original, struct sxl_element **shadow);

/* Whether any original has changed since a revision of its locked buffer. */
bool sxl_shadows_are_stale(const struct sxl_shadows *shadows, int64_t revision);

void sxl_shadows_free(struct sxl_shadows *shadows);

#endif
