/* The balance of damping and excitation in a ring that radiates, or has noise. */
#ifndef SXL_OPTICS_EQUILIBRIUM_H
#define SXL_OPTICS_EQUILIBRIUM_H

#include "optics/closed_orbit.h"

/* A decrement from the one-turn matrix is good only to the rounding of that matrix's determinant.
 * That error matters if the relative loss in a turn is below this bound. */
#define SXL_WEAK_LOSS 1e-7

struct sxl_equilibrium {
  bool exists;                   /* If false, nothing radiates and the rest is not set. */
  double energy_loss;            /* In eV a turn. */
  double relative_loss;          /* The sum of loss / energy over a turn. */
  double decrements[SXL_PLANES]; /* -d ln(amplitude) / d turn, for each mode. */
  double emittances[SXL_PLANES];
};

/* Finds the equilibrium about an orbit in 6-D. Partition numbers that are not NaN give the
 * decrements of a ring with a weak loss. */
int32_t sxl_find_equilibrium(const struct sxl_passage *passage,
                             const struct sxl_closed_orbit *orbit,
                             const double partition[SXL_PLANES],
                             struct sxl_equilibrium *equilibrium);

static inline double sxl_partition_number(const struct sxl_equilibrium *equilibrium, int mode) {
  const double loss = equilibrium->relative_loss;
  return loss != 0.0 ? 2.0 * equilibrium->decrements[mode] / loss : NAN;
}

#endif
