/* The fringe fields of the Accelerator Toolbox, where they differ from Xsuite's. */
#ifndef SXL_KERNELS_MAPS_AT_FRINGES_H
#define SXL_KERNELS_MAPS_AT_FRINGES_H

#include "kernels/maps/fringes.h"

/* The operands of a bend's edge. Each "chromatic" one is multiplied by the ray's response. */
enum {
  AT_EDGE_HORIZONTAL,
  AT_EDGE_VERTICAL,
  AT_EDGE_VERTICAL_CHROMATIC,
  AT_EDGE_ANGLE,
  AT_EDGE_ANGLE_CHROMATIC,
  AT_EDGE_ANGLE_PER_SLOPE
};

/* Brown's thin edge, with a vertical focusing that depends on the particle. */
INLINE void op_at_bend_edge(struct ray *rays, real *loss_codes, op_pointer op) {
  (void)loss_codes;
  const op_pointer k = op + 1;
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    const real angle = FMA(k[AT_EDGE_ANGLE_CHROMATIC].number, r->response, k[AT_EDGE_ANGLE].number);
    const struct phasor face = sxl_phasor(FMA(k[AT_EDGE_ANGLE_PER_SLOPE].number, r->u, angle));
    const real vertical =
        FMA(k[AT_EDGE_VERTICAL_CHROMATIC].number, r->response, k[AT_EDGE_VERTICAL].number);
    r->u = FMA(k[AT_EDGE_HORIZONTAL].number * r->response, r->x, r->u);
    r->v = FMA(-vertical * r->response * (face.sin / face.cos), r->y, r->v);
  }
}

/* Lee-Whiting's hard edge, to first order in the step in k1. The operand is that step / 12. */
INLINE void op_at_quadrupole_fringe(struct ray *rays, real *loss_codes, op_pointer op) {
  (void)loss_codes;
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    const real strength = op[1].number * r->response;
    const real xx = strength * r->x * r->x;
    const real yy = strength * r->y * r->y;
    const real dx = r->x * FMA(3.0, yy, xx);
    const real dy = -r->y * FMA(3.0, xx, yy);
    const real stretch = 3.0 * (xx + yy);
    const real shear = 6.0 * strength * r->x * r->y;
    const real u = r->u;
    r->excess_path = FMA(2.0, FMA(u, dx, r->v * dy), r->excess_path);
    r->u += FMA(shear, r->v, -(stretch * u));
    r->v += FMA(stretch, r->v, -(shear * u));
    r->x += dx;
    r->y += dy;
  }
}

enum {
  AT_FRINGE_STEP,     /* The step in k0. */
  AT_FRINGE_SOFTENING /* The angle that a soft fringe takes off for the reference particle. */
};

INLINE void op_at_dipole_fringe(struct ray *rays, real *loss_codes, op_pointer op) {
  (void)loss_codes;
  const op_pointer k = op + 1;
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    const struct incidence i = incidence_on_face(r);
    const real spread = FMA(i.c, i.c, 2.0);
    struct softness soft;
    soft.shape = FMA(i.a * i.a, spread, 1.0);
    soft.shape_a = 2.0 * i.a * spread;
    soft.shape_c = 2.0 * i.a * i.a * i.c;
    soft.extent = k[AT_FRINGE_SOFTENING].number / (i.secant * r->response);
    soft.power = 1.0;
    cross_dipole_fringe(r, i, soft, k[AT_FRINGE_STEP].number * r->response, 0.0);
  }
}

#endif
