/* The values that start with rad_int_: the radiation integrals, and the beam that they give. */
#ifndef SXL_OPTICS_RADIATION_SUMMARY_H
#define SXL_OPTICS_RADIATION_SUMMARY_H

#include "optics/work.h"

/* `original` is the user's line, whose RF gives the bunch length. It must not be locked. */
int32_t sxl_add_radiation_summary(const struct sxl_optics_work *work, const sxl_elements *original);

#endif
