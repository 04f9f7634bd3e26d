/* What the lowering of space charge and of beam-beam share, and what files need of them. */
#ifndef SXL_COMPILER_ELEMENTS_GAUSSIAN_BEAMS_H
#define SXL_COMPILER_ELEMENTS_GAUSSIAN_BEAMS_H

#include "compiler/ops/shared_tables.h"
#include "kernels/maps/space_charge.h"

/* The field of a line charge times the distance, in volts, for one elementary charge a metre. */
#define LINE_CHARGE_VOLTS (XSUITE_ELEMENTARY_CHARGE / (TWO_PI * XSUITE_PERMITTIVITY))

extern const struct sxl_table_format sxl_line_density_format;

struct sxl_bunch_shape sxl_bunch_shape_of(double q);

/* A q-Gaussian's density is 0 for |z| beyond this, which may be infinite. */
double sxl_bunch_reach(double sigma, double q);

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
