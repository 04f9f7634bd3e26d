/* The balance of damping and excitation in a ring that radiates, or has noise. */
#ifndef SXL_OPTICS_EQUILIBRIUM_H
#define SXL_OPTICS_EQUILIBRIUM_H

#include "optics/closed_orbit.h"

struct sxl_equilibrium {
  bool exists;                   /* Otherwise nothing radiates, and the rest is not set. */
  double energy_loss;            /* In eV a turn. */
  double relative_loss;          /* The sum of each loss over the energy that it was taken from. */
  double decrements[SXL_PLANES]; /* Of the logarithm of each mode's amplitude, in a turn. */
  double emittances[SXL_PLANES];
};

/* For an orbit in 6-D. It adds an element to the probes' line, so it is their last use. */
int32_t sxl_find_equilibrium(const struct sxl_probes *probes, const struct sxl_closed_orbit *orbit,
                             struct sxl_equilibrium *equilibrium);

#endif
