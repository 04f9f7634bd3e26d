/* The growth rates of intrabeam scattering in a ring, and its steady state with radiation. */
#ifndef SXL_OPTICS_SCATTERING_H
#define SXL_OPTICS_SCATTERING_H

#include "optics/work.h"

/* Adds the single values that start with ibs_. `sizes` are as sxl_complete_sizes() gives them, and
 * become those of the beam that the rates are for. */
int32_t sxl_add_scattering(const struct sxl_optics_work *work, const sxl_elements *original,
                           double sizes[SXL_PLANES]);

#endif
