/* The synchrotron radiation integrals of a range (Helm et al., IEEE Trans. Nucl. Sci. 20 (1973)
 * 900), by mode. */
#ifndef SXL_OPTICS_RADIATION_INTEGRALS_H
#define SXL_OPTICS_RADIATION_INTEGRALS_H

#include "optics/rows.h"

struct sxl_radiation_integrals {
  double i1[PLANE_ZETA], i2, i3, i4[PLANE_ZETA], i5[PLANE_ZETA];
};

int32_t sxl_integrate_radiation(const struct sxl_passage *passage, const struct sxl_rows *rows,
                                struct sxl_radiation_integrals *integrals);

#endif
