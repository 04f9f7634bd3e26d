/* What the tests of particle-in-cell share. */
#ifndef SXL_TESTS_GRIDS_H
#define SXL_TESTS_GRIDS_H

#include "support/support.h"

/* e / (4 pi epsilon_0), in volt metres. */
#define VOLT_METRES 1.43996454687e-09L

enum { NX = 31, NY = 24, NZ = 27 };
#define USUAL_NODES "nx=31 ny=24 nz=27"

/* A 3-D element of the usual size, which spans 4 mm either way in x and y, and 8 mm in zeta. */
#define USUAL_GRID \
  "SpaceCharge3D sc length=1 solver=FFTSolver3D " USUAL_NODES \
  " x_range=-4e-3,4e-3 y_range=-4e-3,4e-3 z_range=-8e-3,8e-3"

/* Protons of uneven weight, well inside that grid. A particle depends only on its id. `ids` may be
 * NULL, for 0, 1, 2, ... */
sxl_particles *cloud_of(int64_t count, const int64_t *ids);

/* Sets a whole field. */
void set_reals(sxl_particles *beam, const char *field, const double *values);

#endif
