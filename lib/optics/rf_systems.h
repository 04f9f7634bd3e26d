/* The accelerating waves of a ring, whatever elements hold them. */
#ifndef SXL_OPTICS_RF_SYSTEMS_H
#define SXL_OPTICS_RF_SYSTEMS_H

#include "lattice/elements.h"

struct sxl_rf_systems {
  double voltage;           /* The sum of the peaks. If it is 0, so is the rest. */
  double longest, shortest; /* Wavelengths, in metres of zeta. */

  /* The wave with the most voltage in one element. */
  const struct sxl_element *main;
  double frequency, harmonic; /* The second is per turn of the reference, and need not be whole. */

  /* What zeta gains in a turn on the orbit that keeps step with that wave. Only a wave whose phase
   * runs on from turn to turn can make it other than 0. */
  double drift;
  const struct sxl_element *stray; /* One whose wave does not keep that step, or NULL. */
};

struct sxl_rf_systems sxl_find_rf_systems(const sxl_elements *line);

static inline bool sxl_has_harmonics(const struct sxl_rf_systems *rf) {
  return rf->longest > 1.001 * rf->shortest;
}

/* NULL if the element is neither a cavity nor one of its kicks. */
const struct sxl_element *sxl_cavity_of(const struct sxl_element *element, double *weight);

/* These change a line that is the caller's own. The second prepares it to be repeated. */
int32_t sxl_remove_voltages(sxl_elements *line);
int32_t sxl_multiply_harmonics(sxl_elements *line, double factor);

#endif
