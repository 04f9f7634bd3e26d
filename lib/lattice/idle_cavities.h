/* Cavities of the Accelerator Toolbox that are off, but keep their settings. The caller holds the
 * line's lock. */
#ifndef SXL_LATTICE_IDLE_CAVITIES_H
#define SXL_LATTICE_IDLE_CAVITIES_H

#include "lattice/elements.h"

static inline bool sxl_is_idle_cavity(const struct sxl_element *element) {
  return sxl_number(element, ATTR_AT_ACTIVE) == 0.0;
}

/* Whether the line would have RF if its idle cavities were on, and has no other voltage. */
bool sxl_has_idle_rf(const sxl_elements *line);

/* The caller must update the line's revision. */
int32_t sxl_activate_cavities(sxl_elements *line);

#endif
