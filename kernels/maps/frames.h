/* Changes of the reference frame. */
#ifndef SXL_KERNELS_MAPS_FRAMES_H
#define SXL_KERNELS_MAPS_FRAMES_H

#include "kernels/maps/thin.h"

/* length, dx, dy */
INLINE void op_shift(struct ray *rays, real *loss_codes, op_pointer op) {
  (void)loss_codes;
  drift(rays, op[1].number);
  EACH_WAY (w) {
    rays[w].x -= op[2].number;
    rays[w].y -= op[3].number;
  }
}

INLINE void rotate_pair(real *a, real *b, double cos, double sin) {
  const real old_a = *a;
  *a = FMA(cos, old_a, sin * *b);
  *b = FMA(cos, *b, -(sin * old_a));
}

/* length, cos, sin */
INLINE void op_roll(struct ray *rays, real *loss_codes, op_pointer op) {
  (void)loss_codes;
  drift(rays, op[1].number);
  EACH_WAY (w) {
    rotate_pair(&rays[w].x, &rays[w].y, op[2].number, op[3].number);
    rotate_pair(&rays[w].u, &rays[w].v, op[2].number, op[3].number);
  }
}

#endif
