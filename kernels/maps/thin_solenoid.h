/* A slice of a solenoid, as a thin lens. */
#ifndef SXL_KERNELS_MAPS_THIN_SOLENOID_H
#define SXL_KERNELS_MAPS_THIN_SOLENOID_H

#include "kernels/maps/frames.h"
#include "kernels/math/oscillator.h"

enum {
  THIN_SOLENOID_ANGLE,   /* ksi / 2 */
  THIN_SOLENOID_FOCUSING /* ks ksi / 4 */
};

/* With the Larmor angle a and the focusing g, a solenoid adds a (y u - x v) + g (x^2 + y^2) / 2 to
 * the Hamiltonian of an expanded drift. The two terms commute, and each is constant under both
 * flows, so their sum gives the path length. */
INLINE void op_thin_solenoid(struct ray *rays, real *loss_codes, op_pointer op) {
  (void)loss_codes;
  const op_pointer k = op + 1;
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    const real angle = k[THIN_SOLENOID_ANGLE].number * r->response;
    const real focusing = k[THIN_SOLENOID_FOCUSING].number * r->response * r->response;
    const real x = r->x;
    const real y = r->y;
    r->excess_path += FMA(focusing, FMA(x, x, y * y), 2.0 * angle * FMA(y, r->u, -(x * r->v)));

    const struct stumpff c = stumpff(angle * angle);
    r->u = FMA(-focusing, x, r->u);
    r->v = FMA(-focusing, y, r->v);
    rotate_ray(r, c.c0, angle * c.c1);
  }
}

#endif
