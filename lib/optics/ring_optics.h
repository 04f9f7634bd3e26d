/* The periodic optics of a ring, or of a range of it. */
#ifndef SXL_OPTICS_RING_OPTICS_H
#define SXL_OPTICS_RING_OPTICS_H

#include "optics/rf_potential.h"
#include "optics/work.h"

/* Fills the rows, and adds the ring's values. `well` is as for sxl_solve_optics(). */
int32_t sxl_add_ring(const struct sxl_optics_work *work, struct sxl_well *well);

#endif
