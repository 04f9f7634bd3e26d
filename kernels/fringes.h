/* Hard-edge fringe fields, after Forest, "Beam Dynamics: A New Attitude and Framework" (1998). Both
 * maps come from generating functions, and so are symplectic. */
#ifndef SXL_KERNELS_FRINGES_H
#define SXL_KERNELS_FRINGES_H

#include "maths.h"
#include "particle.h"

/* The step in k0, 2 fint hgap, and the coefficient of the quartic term. The generating function is
 * G y^2 / 2 + quartic k0^2 y^4, where G = k0 tan(angle) depends on the slopes a and c and on pz. */
INLINE op_pointer op_dipole_fringe(struct ray *rays, real *verdicts, op_pointer op) {
  (void)verdicts;
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    const real step = op[1].number * r->response;
    const real secant = 1.0 / root(1.0 - FMA(r->u, r->u, r->v * r->v));
    const real a = r->u * secant;
    const real c = r->v * secant;

    /* angle = atan(tilt) - extent * shape */
    const real tilt_a = 1.0 / FMA(c, c, 1.0);
    const real tilt = a * tilt_a;
    const real tilt_c = -2.0 * c * tilt * tilt_a;
    const real atan_slope = 1.0 / FMA(tilt, tilt, 1.0);
    const real spread = FMA(c, c, 2.0);
    const real shape = FMA(a * a, spread, 1.0) * atan_slope;
    const real shape_a = 2.0 * atan_slope * FMA(a, spread, -(shape * tilt * tilt_a));
    const real shape_c = 2.0 * atan_slope * FMA(a * a, c, -(shape * tilt * tilt_c));
    const real extent = op[2].number * step * secant;
    const struct phasor back = sxl_phasor(extent * shape);
    const real tangent = FMA(tilt, back.cos, -back.sin) / FMA(tilt, back.sin, back.cos);

    const real scale = step * FMA(tangent, tangent, 1.0);
    const real g_a = scale * FMA(atan_slope, tilt_a, -(extent * shape_a));
    const real g_c = scale * FMA(atan_slope, tilt_c, -(extent * shape_c));
    const real g_forward = scale * extent * shape * secant;
    /* Through a = u / pz and c = v / pz, all that acts by way of pz. */
    const real through_forward = FMA(secant, FMA(g_a, a, g_c * c), -g_forward);
    const real g_u = FMA(g_a, secant, through_forward * a);
    const real g_v = FMA(g_c, secant, through_forward * c);

    const real y = 2.0 * r->y / (1.0 + root(FMA(-2.0 * g_v, r->y, 1.0)));
    const real square = y * y;
    const real quartic = op[3].number * step * step * square;
    r->x = FMA(0.5 * g_u, square, r->x);
    r->y = y;
    r->v = FMA(-y, FMA(step, tangent, 4.0 * quartic), r->v);
    r->detour = FMA(square, FMA(through_forward, secant, 2.0 * quartic), r->detour);
  }
  return op + 4;
}

struct complex_real {
  real re, im;
};

/* sum (x + iy) + (re + i im) */
INLINE struct complex_real horner_step(struct complex_real sum, const struct ray *r, double re,
                                       double im) {
  struct complex_real next;
  next.re = FMA(sum.re, r->x, FMA(-sum.im, r->y, re));
  next.im = FMA(sum.im, r->x, FMA(sum.re, r->y, im));
  return next;
}

/* `count` terms from the highest order n down: the complex coefficient c = -(step in kn + i ks) /
 * (4 (n + 2) n!), then n + 1 and (n + 3) / (n + 1). With P = sum c z^(n+1), and Q the same sum
 * weighted by the last operand, the particle moves by -(x Re P + y Im Q, y Re P - x Im Q). */
INLINE op_pointer op_multipole_fringe(struct ray *rays, real *verdicts, op_pointer op) {
  (void)verdicts;
  const op_pointer end = op + 1 + (int)(4 * op->op.count);
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    struct complex_real p = {SPLAT(0.0), SPLAT(0.0)};
    struct complex_real q = p;
    struct complex_real dp = p;
    struct complex_real dq = p;
    for (op_pointer term = op + 1; term != end; term += 4) {
      const double re = term[0].number;
      const double im = term[1].number;
      const double power = term[2].number;
      p = horner_step(p, r, re, im);
      q = horner_step(q, r, term[3].number * re, term[3].number * im);
      dp = horner_step(dp, r, power * re, power * im);
      dq = horner_step(dq, r, (power + 2.0) * re, (power + 2.0) * im);
    }
    p = horner_step(p, r, 0.0, 0.0);
    q = horner_step(q, r, 0.0, 0.0);

    const real dx = -r->response * FMA(r->x, p.re, r->y * q.im);
    const real dy = -r->response * FMA(r->y, p.re, -(r->x * q.im));
    const real xx = FMA(-r->response, FMA(r->x, dp.re, FMA(r->y, dq.im, p.re)), 1.0);
    const real xy = -r->response * FMA(-r->x, dp.im, FMA(r->y, dq.re, q.im));
    const real yx = -r->response * FMA(r->y, dp.re, -FMA(r->x, dq.im, q.im));
    const real yy = FMA(-r->response, FMA(-r->y, dp.im, FMA(-r->x, dq.re, p.re)), 1.0);

    /* The momenta go with the inverse transpose of that point transformation's Jacobian. */
    const real inverse = 1.0 / FMA(xx, yy, -(xy * yx));
    const real u = inverse * FMA(yy, r->u, -(yx * r->v));
    r->v = inverse * FMA(xx, r->v, -(xy * r->u));
    r->u = u;
    r->x += dx;
    r->y += dy;
    r->detour = FMA(2.0, FMA(r->u, dx, r->v * dy), r->detour);
  }
  return end;
}

#endif
