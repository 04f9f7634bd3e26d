/* The normal modes of a beam, from its covariance alone. */
#ifndef SXL_TRACKING_RECORDS_BEAM_MODES_H
#define SXL_TRACKING_RECORDS_BEAM_MODES_H

#include "kernels/interface/fields.h"

#include <stdbool.h>

enum { SXL_BEAM_MODES = SXL_PHASE_SPACE / 2 };

/* The covariance is the sum over the modes of emittance * shape (Wolski, Phys. Rev. ST Accel. Beams
 * 9, 024001). A shape holds the mode's beta, -alpha and gamma. */
struct sxl_beam_mode {
  double emittance;
  double shape[SXL_PHASE_SPACE][SXL_PHASE_SPACE];
};

struct sxl_beam_covariance {
  double at[SXL_PHASE_SPACE][SXL_PHASE_SPACE]; /* Of x, px, y, py, zeta and pzeta. */
  double mean[SXL_PHASE_SPACE];                /* It bounds the covariance's rounding. */
};

/* Finds the horizontal, vertical and longitudinal modes. Gives false if the beam does not fill all
 * six dimensions. */
bool sxl_find_beam_modes(const struct sxl_beam_covariance *covariance,
                         struct sxl_beam_mode modes[SXL_BEAM_MODES]);

#endif
