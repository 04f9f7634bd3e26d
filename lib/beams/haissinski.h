/* The RF potential as a bunch's own longitudinal wakes distort it: J. Haissinski, Nuovo Cimento B
 * 18, 72 (1973). */
#ifndef SXL_BEAMS_HAISSINSKI_H
#define SXL_BEAMS_HAISSINSKI_H

#include "lattice/elements.h"
#include "optics/rf_potential.h"

struct sxl_charged_bunch {
  struct sxl_reference reference;
  double charge; /* In reference charges, times the chi of its particles. */
  double unit;   /* As in struct sxl_bunch. */
  int64_t bunches;
  double spacing; /* Of the slots, if there are several bunches. */
  bool has_gaps;
};

/* Replaces the well by the one in which the bunch is stationary. Its bottom lies at the zeta
 * `shift` of the old one. The line must not be locked. */
int32_t sxl_distort_well(const sxl_elements *line, const struct sxl_charged_bunch *bunch,
                         struct sxl_well *well, double *shift);

#endif
