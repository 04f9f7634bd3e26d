/* The fringes of a dipole with straight poles, in the frame of its body. */
#ifndef SXL_KERNELS_MAPS_STRAIGHT_FRINGES_H
#define SXL_KERNELS_MAPS_STRAIGHT_FRINGES_H

#include "kernels/math/maths.h"
#include "kernels/state/particle.h"

enum { SLOPE_FRINGE_DIPOLE, SLOPE_FRINGE_QUADRUPOLE, SLOPE_FRINGE_SEXTUPOLE };

/* A kick of dy/ds alone, as in elegant. It is not symplectic. */
INLINE void op_slope_fringe(struct ray *rays, real *loss_codes, op_pointer op) {
  (void)loss_codes;
  const op_pointer k = op + 1;
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    const real secant = 1.0 / root(1.0 - FMA(r->u, r->u, r->v * r->v));
    const real field =
        FMA(k[SLOPE_FRINGE_SEXTUPOLE].number, FMA(r->x, r->x, -(r->y * r->y)),
            FMA(k[SLOPE_FRINGE_QUADRUPOLE].number, r->x, k[SLOPE_FRINGE_DIPOLE].number));
    const real slope_x = r->u * secant;
    const real slope_y = FMA(-r->response * field, r->y, r->v * secant);
    const real cosine = 1.0 / root(FMA(slope_x, slope_x, FMA(slope_y, slope_y, 1.0)));
    r->u = slope_x * cosine;
    r->v = slope_y * cosine;
  }
}

/* A soft fringe is the exact flow of four generators in turn, after Lindberg and Borland, "Fringe
 * field maps for symplectic models of general Cartesian dipoles" (2023). With
 * w = u - SINE, and each times the response r, they are
 *
 *   SQUEEZE (x w - y v) + SHIFT w - KICK x - LENS_X x^2 / 2 - (LENS_Y + r SOFTENING) y^2 / 2,
 *   XXX x^3 / 3 - XYV x y v,
 *   -WYY w y^2 / 2 - XYY x y^2,
 *   XXW x^2 w.
 *
 * The path grows by the integral of u dx + v dy along each flow, and by the term in r^2. */
enum {
  SOFT_SINE,
  SOFT_SQUEEZE,
  SOFT_SHIFT,
  SOFT_KICK,
  SOFT_LENS_X,
  SOFT_LENS_Y,
  SOFT_SOFTENING,
  SOFT_XXX,
  SOFT_XYV,
  SOFT_WYY,
  SOFT_XYY,
  SOFT_XXW,
  SOFT_WORDS
};

/* The series of (exp(z) - 1 - z - z^2 / 2) / z^3. It is good to rounding for |z| < 0.1. */
CONSTANT double exp_remainder_series[] = {1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880,
                                          1.0 / 40320,    1.0 / 5040,    1.0 / 720,
                                          1.0 / 120,      1.0 / 24,      1.0 / 6};

/* exp(z), and what is left of it after one, two and three terms, over as many powers of z. */
struct exp_remainders {
  real whole, first, second, third;
};

INLINE struct exp_remainders exp_remainders_of(real z) {
  struct exp_remainders e;
  e.third = POLYNOMIAL(z, exp_remainder_series);
  e.second = FMA(z, e.third, 0.5);
  e.first = FMA(z, e.second, 1.0);
  e.whole = FMA(z, e.first, 1.0);
  return e;
}

/* Both flows take a ray that has w in place of u, and give their integral of w dx + v dy. */
INLINE real flow_of_quadratic_terms(struct ray *r, op_pointer k) {
  const real squeeze = r->response * k[SOFT_SQUEEZE].number;
  const real kick = r->response * k[SOFT_KICK].number;
  const real lens_x = r->response * k[SOFT_LENS_X].number;
  const real softening = r->response * r->response * k[SOFT_SOFTENING].number;
  const real lens_y = FMA(r->response, k[SOFT_LENS_Y].number, softening);
  const struct exp_remainders once = exp_remainders_of(squeeze);
  const struct exp_remainders twice = exp_remainders_of(2.0 * squeeze);
  const real shrink = 1.0 / once.whole;
  const real speed = FMA(squeeze, r->x, r->response * k[SOFT_SHIFT].number);

  /* These are means over the flow: of x - x0, of the growth of x^2, and of (y / y0)^2. */
  const real travel = speed * once.second;
  const real spread =
      FMA(2.0 * r->x, travel, speed * speed * FMA(4.0, twice.third, -2.0 * once.third));
  const real height = twice.first * shrink * shrink;
  const real vertical = FMA(lens_y, height - 1.0, -(softening * height));
  const real action = FMA(speed, r->u, FMA(kick, travel, -(squeeze * r->y * r->v))) +
                      0.5 * FMA(lens_x, spread, vertical * r->y * r->y);

  const real step = speed * once.first;
  r->u = shrink * FMA(once.first, FMA(lens_x, FMA(0.5, step, r->x), kick), r->u);
  r->v = once.whole * FMA(lens_y * height, r->y, r->v);
  r->x += step;
  r->y *= shrink;
  return action;
}

INLINE real flow_of_cubic_terms(struct ray *r, op_pointer k) {
  const real xyv = r->response * k[SOFT_XYV].number;
  const real product = r->y * r->v;
  const real growth = sxl_exp(xyv * r->x);
  real action = -xyv * r->x * product;
  r->u += FMA(xyv, product, -(r->response * k[SOFT_XXX].number * r->x * r->x));
  r->y = r->y / growth;
  r->v *= growth;

  const real wyy = r->response * k[SOFT_WYY].number;
  const real xyy = r->response * k[SOFT_XYY].number;
  const real square = r->y * r->y;
  const real step = -0.5 * wyy * square;
  action = FMA(step, FMA(0.5 * xyy, square, r->u), action);
  r->v = FMA(r->y, FMA(wyy, r->u, 2.0 * xyy * r->x), r->v);
  r->u = FMA(xyy, square, r->u);
  r->x += step;

  const real share = r->response * k[SOFT_XXW].number * r->x;
  const real rest = 1.0 - share;
  action = FMA(share * r->x, r->u, action);
  r->x = r->x / rest;
  r->u *= rest * rest;
  return action;
}

INLINE void op_soft_fringe(struct ray *rays, real *loss_codes, op_pointer op) {
  (void)loss_codes;
  const op_pointer k = op + 1;
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    const real start = r->x;
    r->u -= k[SOFT_SINE].number;
    real path = flow_of_quadratic_terms(r, k);
    path += flow_of_cubic_terms(r, k);
    r->u += k[SOFT_SINE].number;
    r->excess_path = FMA(2.0, FMA(k[SOFT_SINE].number, r->x - start, path), r->excess_path);
  }
}

#endif
