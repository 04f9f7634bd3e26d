/* The attributes of collective elements, as their passes get them. Every struct has the same layout
 * in C and in OpenCL C. */
#ifndef SXL_KERNELS_INTERFACE_COLLECTIVES_H
#define SXL_KERNELS_INTERFACE_COLLECTIVES_H

#include "kernels/interface/fields.h"

/* A q-Gaussian of unit area is sqrt(decay) / norm * exp_q(-decay z^2), and its decay is
 * 1 / (sigma^2 spread). */
struct sxl_bunch_shape {
  double spread, norm;
};

enum { SXL_ADAPTIVE_OPERANDS = 18 };

struct sxl_adaptive {
  /* The operands of frozen space charge for one particle and one metre, but for those that are
   * taken from the beam. */
  double operands[SXL_ADAPTIVE_OPERANDS];
  double round_within;
  struct sxl_bunch_shape shape;
  int32_t density; /* That op's kind of line density. */
  int32_t follows_sizes, follows_bunch;
  int32_t points; /* Of the table at which the beam's charge is binned, or 0. */
};

struct sxl_centroid {
  double limits[SXL_PHASE_SPACE]; /* On the distance from the centroid; 0 is none. */
  int32_t in_sigmas;
  int32_t centres; /* A bit for each coordinate whose mean is taken away. */
};

#endif
