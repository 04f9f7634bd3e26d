/* The energy and speed that follow from a particle's momentum. */
#ifndef SXL_OPTICS_KINEMATICS_H
#define SXL_OPTICS_KINEMATICS_H

#include "kernels/state/particle.h"
#include "lattice/elements.h"

/* A particle with only what follows from its energy filled in. */
static inline struct particle sxl_kinematics(double delta, double p0c, double mass0) {
  struct particle particle;
  particle.now[FIELD_DELTA] = delta;
  particle.now[FIELD_P0C] = p0c;
  derive_reference(&particle, mass0);
  return particle;
}

/* As sxl_kinematics(), for the reference at the start of a line. */
static inline struct particle sxl_kinematics_in(const sxl_elements *line, double delta) {
  return sxl_kinematics(delta, line->reference.p0c, sxl_kinematic_mass(line));
}

/* d pzeta / d delta = beta / beta0. */
static inline double sxl_pzeta_per_delta(const sxl_elements *line, double delta) {
  return 1.0 / sxl_kinematics_in(line, delta).slowness;
}

#endif
