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
  AT_LINEAR_FRINGE_CUBIC,  /* The step in k1, over 6. */
  AT_LINEAR_FRINGE_STRETCH /* The relative growth of x. */
};

/* Forest and Milutinovic's hard edge (NIM A 269, 474), as two cubic shears along the diagonals;
 * and then the stretch that a soft edge gives. Neither changes the path. */
INLINE void op_at_linear_fringe(struct ray *rays, real *loss_codes, op_pointer op) {
  (void)loss_codes;
  const op_pointer k = op + 1;
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    /* The diagonal coordinates a and b are sqrt(2) times too large, which halves the strength. */
    const real cubic = 0.5 * k[AT_LINEAR_FRINGE_CUBIC].number * r->response;
    const real b = r->y - r->x;
    const real da = -cubic * b * b * b;
    const real db_slope = 3.0 * cubic * b * b * (r->u + r->v);
    const real a = r->x + r->y + da;
    const real db = -cubic * a * a * a;
    const real da_slope = 3.0 * cubic * a * a * (r->v - r->u + db_slope);
    const real growth = FMA(k[AT_LINEAR_FRINGE_STRETCH].number, r->response, 1.0);
    r->x = FMA(0.5, da - db, r->x) * growth;
    r->y = FMA(0.5, da + db, r->y) / growth;
    r->u = FMA(0.5, da_slope - db_slope, r->u) / growth;
    r->v = FMA(0.5, da_slope + db_slope, r->v) * growth;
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
