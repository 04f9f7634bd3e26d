/* How the closed orbit and the tunes change with momentum. */
#ifndef SXL_OPTICS_OFF_MOMENTUM_H
#define SXL_OPTICS_OFF_MOMENTUM_H

#include "optics/closed_orbit.h"

struct sxl_off_momentum {
  double slip;                     /* d zeta / d pzeta, over one turn. */
  double chromaticity[PLANE_ZETA]; /* d tune / d delta. */
};

int32_t sxl_find_off_momentum(const struct sxl_probes *probes, const struct sxl_closed_orbit *orbit,
                              struct sxl_off_momentum *result);

#endif
