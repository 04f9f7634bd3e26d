/* The damping partition numbers of a ring that radiates too weakly for its one-turn matrix to show
 * them. They do not depend on the energy, so they are found at a higher one. */
#ifndef SXL_OPTICS_PARTITION_H
#define SXL_OPTICS_PARTITION_H

#include "optics/passage.h"

/* Gives NaN unless the passage's ring has such a weak loss, and an equilibrium at that energy. */
int32_t sxl_find_weak_partition(const struct sxl_passage *passage, double numbers[SXL_PLANES]);

#endif
