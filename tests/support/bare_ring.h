/* A ring to place space charge in. */
#ifndef SXL_TESTS_BARE_RING_H
#define SXL_TESTS_BARE_RING_H

#include "support/gaussian.h"

/* A FODO ring of 80 m with no dispersion, and a model "sc" that has no place. */
static inline sxl_elements *bare_ring(void) {
  sxl_elements *ring = line_of("Marker start");
  for (int cell = 0; cell < 10; ++cell) {
    add(ring, "Multipole knl=0,0.3; Drift length=4 model=expanded; Multipole knl=0,-0.3; "
              "DriftExact length=4");
  }
  OK(sxl_elements_define(ring, "SpaceChargeBiGaussian", "sc"));
  change(ring, "sc number_of_particles=1e8 sigma_z=0.1");
  OK(sxl_elements_set_reference(ring, PROTONS->p0c, PROTONS->mass0, PROTONS->q0));
  return ring;
}

#endif
