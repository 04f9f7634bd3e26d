/* What the lowering of space charge and of beam-beam share, and what files need of them. */
#ifndef SXL_COMPILER_ELEMENTS_GAUSSIAN_BEAMS_H
#define SXL_COMPILER_ELEMENTS_GAUSSIAN_BEAMS_H

#include "compiler/ops/shared_tables.h"
#include "kernels/math/maths.h"

/* The field of a line charge times the distance, in volts, for one elementary charge a metre. */
#define LINE_CHARGE_VOLTS (XSUITE_ELEMENTARY_CHARGE / (TWO_PI * XSUITE_PERMITTIVITY))

/* Fourth powers of sizes must not underflow. */
#define SMALLEST_BEAM_SIZE 1e-30

extern const struct sxl_table_format sxl_line_density_format;

/* A q-Gaussian of unit area is sqrt(decay) / norm * exp_q(-decay z^2). */
struct sxl_bunch_profile {
  double decay, norm;
  double reach; /* The density is 0 for |z| > reach, which may be infinite. */
};

struct sxl_bunch_profile sxl_bunch_profile_of(double sigma, double q);

/* Scales the strength among the operands of space charge for a q-Gaussian, and sets its decay. */
void sxl_write_bunch_length(double *k, double sigma, double q);

/* The arrays of a BeamBeamBiGaussian3D, in the order of their attributes. */
enum {
  STRONG_CENTRE,
  STRONG_11 = 6,
  STRONG_12,
  STRONG_13,
  STRONG_14,
  STRONG_22,
  STRONG_23,
  STRONG_24,
  STRONG_33,
  STRONG_34,
  STRONG_44,
  STRONG_ARRAYS
};

/* Gives the STRONG_ARRAYS values of one slice, in the boosted frame. */
int32_t sxl_boosted_slice(const struct sxl_element *lens, int64_t slice, double *values);

#endif
