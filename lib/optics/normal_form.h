/* The eigenmodes of a one-turn matrix. */
#ifndef SXL_OPTICS_NORMAL_FORM_H
#define SXL_OPTICS_NORMAL_FORM_H

#include "base/error.h"
#include "optics/matrix.h"

/* Eigenvalues closer than this are equal, within the accuracy of a ring's matrix. */
#define SXL_MODE_RESOLUTION 1e-9

/* Finds W such that W^-1 turn W rotates each of the first `planes` planes on its own; in the others
 * W is the identity. Each mode takes the place of the plane that holds most of it. A matrix that is
 * unstable, or lets an amplitude grow by more than the fraction `most_growth`, gives
 * SXL_ERROR_NO_SOLUTION, with a message that names the planes. */
int32_t sxl_normal_form(const struct sxl_matrix *turn, int planes, double most_growth,
                        struct sxl_matrix *normalizer);

/* The derivative of the normaliser, where that of the one-turn matrix is `slope`. */
struct sxl_matrix sxl_change_of_modes(const struct sxl_matrix *turn, const struct sxl_matrix *slope,
                                      const struct sxl_matrix *normalizer, int planes);

/* What a matrix does within one mode, in normalised coordinates. */
struct sxl_block sxl_block_of_mode(const struct sxl_matrix *matrix,
                                   const struct sxl_matrix *normalizer, int mode);

/* The area in phase space of a mode's unit square. It is 1 if the normaliser is symplectic. */
static inline double sxl_area_of_mode(const struct sxl_matrix *normalizer, int mode, int planes) {
  double area = 0.0;
  for (int plane = 0; plane < planes; ++plane) {
    area += sxl_determinant(sxl_get_block(normalizer, plane, mode));
  }
  return area;
}

#endif
