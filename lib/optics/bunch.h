/* Stationary bunches in an RF potential. */
#ifndef SXL_OPTICS_BUNCH_H
#define SXL_OPTICS_BUNCH_H

#include "kernels/auxiliary/primaries.h"
#include "optics/rf_potential.h"

/* A bunch as the kernel takes it. Its `unit`, in metres, is the rms of p in the limit of a short
 * bunch. */
struct sxl_bunch {
  double unit;
  struct sxl_bucket bucket;
  double ratios[BUCKET_NODES];
};

/* In these functions, `normalizer` is a normalising matrix of the optics in 6-D. */

/* Finds the bunch whose rms size in `field`, which is zeta or delta, is `wanted`. */
int32_t sxl_fit_bunch(const struct sxl_well *well, const struct sxl_matrix *normalizer,
                      enum sxl_field field, double wanted, struct sxl_bunch *bunch);

/* The rms size of such a bunch in zeta or delta. */
double sxl_size_of_bunch(const struct sxl_bunch *bunch, const struct sxl_matrix *normalizer,
                         enum sxl_field field);

/* The rms length of the bunch that has this energy spread at the bottom of the well, as radiation
 * leaves it. The length is NaN if the bucket cannot hold that spread. */
double sxl_bunch_length(const struct sxl_well *well, const struct sxl_matrix *normalizer,
                        double sigma_delta);

#endif
