/* Lays the grid of a SpaceCharge3D over the particles at its barrier. */
#ifndef SXL_COLLECTIVE_PIC_GRID_H
#define SXL_COLLECTIVE_PIC_GRID_H

#include "collective/kind.h"

static inline bool sxl_follows_beam(const struct sxl_pic *pic) {
  return pic->fits[0] || pic->fits[1] || pic->fits[2];
}

/* Gives `pic` a range along each axis that lacks one, and decides whether zeta wraps. The call
 * fails if too much of the charge lies outside. Nothing but the present beam bears on the
 * result. */
int32_t sxl_lay_grid(const struct sxl_barrier *barrier, const struct sxl_population *population,
                     struct sxl_pic *pic);

#endif
