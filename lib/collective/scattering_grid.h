/* An integral around the ring costs more than a turn of a small beam. So a kick interpolates it on
 * a fixed grid of gamma and of the ratios of the variances, whose nodes are computed as the beam
 * comes near them. The result depends on the beam alone, and not on which nodes are at hand. */
#ifndef SXL_COLLECTIVE_SCATTERING_GRID_H
#define SXL_COLLECTIVE_SCATTERING_GRID_H

#include "collective/scattering_rates.h"

enum { GRID_AXES = 3, KEPT_NODES = 256 };

struct sxl_scattering_node {
  int64_t table, revision, at[GRID_AXES];
  struct sxl_scattering_means means;
};

/* A zeroed grid is empty. */
struct sxl_scattering_grid {
  int64_t computed;
  struct sxl_scattering_node nodes[KEPT_NODES];
};

/* `tables` holds the element's samples. The beam's variances must be positive. */
struct sxl_scattering_means sxl_interpolate_scattering(struct sxl_scattering_grid *grid,
                                                       const struct sxl_scattering *element,
                                                       const double *tables,
                                                       const struct sxl_scattering_beam *beam);

#endif
