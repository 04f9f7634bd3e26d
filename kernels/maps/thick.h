/* The bodies of thick magnets. No map divides by a strength or a curvature. */
#ifndef SXL_KERNELS_MAPS_THICK_H
#define SXL_KERNELS_MAPS_THICK_H

#include "kernels/maps/polar.h"
#include "kernels/math/oscillator.h"
#include "kernels/state/particle.h"

INLINE real atan_over_argument(real t) {
  const real square = t * t;
  const real ratio =
      SERIES_OF(FMA(square, POLYNOMIAL(square, atan_fit), 1.0), exact_atan_ratio(square));
  const mask beyond_fit = LESS(0.4375, magnitude(t));
  return ANY_LANE(beyond_fit) ? CHOOSE(beyond_fit, sxl_atan2(t, SPLAT(1.0)) / t, ratio) : ratio;
}

/* The operands of a sector are an arc and the field. */
enum { SECTOR_K0 = ARC_WORDS };

/* The exact helix in a uniform vertical field, up to the plane of a frame that has turned: a sector
 * bend, a straight bend or a wedge. */
INLINE void op_sector(struct ray *rays, real *loss_codes, op_pointer op) {
  (void)loss_codes;
  const op_pointer k = op + 2;
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    const real planar = FMA(-r->v, r->v, 1.0);
    const struct approach a = turn_frame(r, root(FMA(-r->u, r->u, planar)), k);
    const real bending = k[SECTOR_K0].number * r->response;
    r->u = FMA(-bending, a.distance, a.u);
    /* bending * reach is the tangent of half the angle that the particle turns through. */
    const real reach = a.distance / (a.forward + root(FMA(-r->u, r->u, planar)));
    const real path = 2.0 * reach * atan_over_argument(bending * reach);
    r->x = FMA(reach, a.u + r->u, a.x);
    r->y = FMA(r->v, path, r->y);
    r->excess_path = FMA(2.0, path - op[1].number, r->excess_path);
  }
}

/* Advances one plane under x'' = force - focusing x. Returns twice the excess path: the integral of
 * x'^2 + 2 h x. */
INLINE real oscillate(real *position, real *slope, real focusing, real force, scalar h,
                      scalar length) {
  const struct stumpff c = stumpff(focusing * (length * length));
  const real sine = length * c.c1;
  const real versine = length * length * c.c2;
  const real cubic = length * length * length * c.c3;
  const real x = *position;
  const real u = *slope;
  const real pull = FMA(-focusing, x, force);
  *position = FMA(pull, versine, FMA(u, sine, x));
  *slope = FMA(pull, sine, u * c.c0);

  const real area = FMA(pull, cubic, FMA(u, versine, length * x));
  const real squares = FMA(pull * pull, FMA(sine, versine, cubic), u * u * FMA(c.c0, sine, length));
  return FMA(2.0 * h, area, FMA(pull * u, sine * sine, 0.5 * squares));
}

enum { MATRIX_K0, MATRIX_K1, MATRIX_CURVATURE };

/* A combined-function magnet, with the Hamiltonian expanded to second order. */
INLINE void op_matrix(struct ray *rays, real *loss_codes, op_pointer op) {
  (void)loss_codes;
  const op_pointer k = op + 2;
  const scalar length = op[1].number;
  const scalar h = k[MATRIX_CURVATURE].number;
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    const real bending = k[MATRIX_K0].number * r->response;
    const real gradient = k[MATRIX_K1].number * r->response;
    r->excess_path += oscillate(&r->x, &r->u, FMA(h, bending, gradient), h - bending, h, length) +
                      oscillate(&r->y, &r->v, -gradient, SPLAT(0.0), 0.0, length);
  }
}

/* The exact helix about a longitudinal field. The operand after the length is ks / 2. The momenta
 * stay canonical, which accounts for the hard edges. */
INLINE void op_solenoid(struct ray *rays, real *loss_codes, op_pointer op) {
  (void)loss_codes;
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    const real strength = op[2].number * r->response;
    const real kinetic_u = FMA(strength, r->y, r->u);
    const real kinetic_v = FMA(-strength, r->x, r->v);
    const real transverse = FMA(kinetic_u, kinetic_u, kinetic_v * kinetic_v);
    const real forward = root(1.0 - transverse);
    const real excess = op[1].number * transverse / FMA(forward, forward, forward);
    const real path = op[1].number + excess;
    const real larmor = strength * path;
    const struct stumpff c = stumpff(larmor * larmor);

    /* The chord of the helix lies along the kinetic momentum, turned by the Larmor angle. */
    const real sin = larmor * c.c1;
    const real dx = path * c.c1 * FMA(c.c0, kinetic_u, sin * kinetic_v);
    const real dy = path * c.c1 * FMA(c.c0, kinetic_v, -(sin * kinetic_u));
    r->x += dx;
    r->y += dy;
    r->u = FMA(strength, dy, r->u);
    r->v = FMA(-strength, dx, r->v);
    r->excess_path = FMA(2.0, excess, r->excess_path);
  }
}

#endif
