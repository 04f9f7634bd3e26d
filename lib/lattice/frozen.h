/* The longitudinal coordinates that a line's options hold fixed. */
#ifndef SXL_LATTICE_FROZEN_H
#define SXL_LATTICE_FROZEN_H

#include "kernels/interface/launch.h"
#include "lattice/elements.h"

/* FROZEN_ZETA, FROZEN_DELTA, both or neither. */
static inline int sxl_frozen_in(const sxl_elements *line) {
  return (line->options[LINE_FREEZE_ZETA] != 0.0 ? FROZEN_ZETA : 0) |
         (line->options[LINE_FREEZE_ENERGY] != 0.0 ? FROZEN_DELTA : 0);
}

/* Fails if the line freezes either coordinate. */
static inline int32_t sxl_check_synchrotron_motion(const sxl_elements *line) {
  SXL_CHECK(sxl_frozen_in(line) == 0, SXL_ERROR_NO_SOLUTION,
            "the line has no synchrotron motion, since its option %s is set; use 4-D, or clear "
            "that option",
            line->options[LINE_FREEZE_ENERGY] != 0.0 ? "freeze_energy" : "freeze_zeta");
  return SXL_OK;
}

#endif
