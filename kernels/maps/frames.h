/* Changes of the reference frame. */
#ifndef SXL_KERNELS_MAPS_FRAMES_H
#define SXL_KERNELS_MAPS_FRAMES_H

#include "kernels/maps/thin.h"

enum { SHIFT_DX, SHIFT_DY };

/* A drift, and then a transverse shift of the frame. */
INLINE void op_shift(struct ray *rays, real *loss_codes, op_pointer op) {
  (void)loss_codes;
  const op_pointer k = op + 2;
  drift(rays, op[1].number);
  EACH_WAY (w) {
    rays[w].x -= k[SHIFT_DX].number;
    rays[w].y -= k[SHIFT_DY].number;
  }
}

INLINE void rotate_pair(real *a, real *b, real cos, real sin) {
  const real old_a = *a;
  *a = FMA(cos, old_a, sin * *b);
  *b = FMA(cos, *b, -(sin * old_a));
}

INLINE void rotate_ray(struct ray *r, real cos, real sin) {
  rotate_pair(&r->x, &r->y, cos, sin);
  rotate_pair(&r->u, &r->v, cos, sin);
}

enum { ROLL_COS, ROLL_SIN };

/* A drift, and then a roll of the frame. */
INLINE void op_roll(struct ray *rays, real *loss_codes, op_pointer op) {
  (void)loss_codes;
  const op_pointer k = op + 2;
  drift(rays, op[1].number);
  EACH_WAY (w) {
    rotate_ray(&rays[w], SPLAT(k[ROLL_COS].number), SPLAT(k[ROLL_SIN].number));
  }
}

#endif
