/* What the fit of a CartesianBend finds. */
#ifndef SXL_COMPILER_ELEMENTS_CARTESIAN_BEND_H
#define SXL_COMPILER_ELEMENTS_CARTESIAN_BEND_H

#include "compiler/elements/kicks.h"
#include "lattice/element.h"

/* Distances and angles are from the axis of the body. */
struct sxl_fitted_orbit {
  double change;     /* The relative change of the strength. */
  double depth;      /* The length between the faces. */
  double offsets[2]; /* Where the orbit enters and leaves, by side. */
  double x, sine;    /* Its place and its heading at a fraction of the depth. */
  double curvature;  /* That of its path there. */
};

int32_t sxl_fit_orbit(const struct sxl_element *element, double fraction,
                      struct sxl_fitted_orbit *orbit);

/* Gives the integrated strengths of the body, with its errors, and its depth. */
int32_t sxl_straight_body(const struct sxl_element *element, double taper,
                          struct sxl_strengths *strengths, double *depth);

#endif
