/* Hard-edge fringe fields, after Forest, "Beam Dynamics: A New Attitude and Framework" (1998). Both
 * maps come from generating functions, and so are symplectic. */
#ifndef SXL_KERNELS_MAPS_FRINGES_H
#define SXL_KERNELS_MAPS_FRINGES_H

#include "kernels/math/complex_real.h"
#include "kernels/math/maths.h"
#include "kernels/state/particle.h"

/* How a ray meets a pole face. Its slopes are a and c; `tilt` is a / (1 + c^2). A suffix names the
 * slope that a derivative is taken by. */
struct incidence {
  real secant, a, c;
  real tilt, tilt_a, tilt_c, atan_slope;
};

INLINE struct incidence incidence_on_face(const struct ray *r) {
  struct incidence i;
  i.secant = 1.0 / root(1.0 - FMA(r->u, r->u, r->v * r->v));
  i.a = r->u * i.secant;
  i.c = r->v * i.secant;
  i.tilt_a = 1.0 / FMA(i.c, i.c, 1.0);
  i.tilt = i.a * i.tilt_a;
  i.tilt_c = -2.0 * i.c * i.tilt * i.tilt_a;
  i.atan_slope = 1.0 / FMA(i.tilt, i.tilt, 1.0);
  return i;
}

/* A soft fringe takes extent * shape off the angle of incidence. `extent` goes as pz^power. */
struct softness {
  real extent, shape, shape_a, shape_c;
  double power;
};

/* The generating function is G y^2 / 2 + quartic k0^2 y^4, where k0 is the step in the field and
 * G = k0 tan(atan(tilt) - extent * shape). */
INLINE void cross_dipole_fringe(struct ray *r, struct incidence i, struct softness soft, real step,
                                scalar quartic_coefficient) {
  const struct phasor back = sxl_phasor(soft.extent * soft.shape);
  const real tangent = FMA(i.tilt, back.cos, -back.sin) / FMA(i.tilt, back.sin, back.cos);

  const real scale = step * FMA(tangent, tangent, 1.0);
  const real g_a = scale * FMA(i.atan_slope, i.tilt_a, -(soft.extent * soft.shape_a));
  const real g_c = scale * FMA(i.atan_slope, i.tilt_c, -(soft.extent * soft.shape_c));
  const real g_forward = -soft.power * scale * soft.extent * soft.shape * i.secant;
  /* Through a = u / pz and c = v / pz, all that acts by way of pz. */
  const real through_forward = FMA(i.secant, FMA(g_a, i.a, g_c * i.c), -g_forward);
  const real g_u = FMA(g_a, i.secant, through_forward * i.a);
  const real g_v = FMA(g_c, i.secant, through_forward * i.c);

  const real y = 2.0 * r->y / (1.0 + root(FMA(-2.0 * g_v, r->y, 1.0)));
  const real square = y * y;
  const real quartic = quartic_coefficient * step * step * square;
  r->x = FMA(0.5 * g_u, square, r->x);
  r->y = y;
  r->v = FMA(-y, FMA(step, tangent, 4.0 * quartic), r->v);
  r->excess_path = FMA(square, FMA(through_forward, i.secant, 2.0 * quartic), r->excess_path);
}

enum {
  DIPOLE_FRINGE_STEP,   /* The step in k0. */
  DIPOLE_FRINGE_EXTENT, /* 2 fint hgap */
  DIPOLE_FRINGE_QUARTIC /* The coefficient of the quartic term. */
};

INLINE void op_dipole_fringe(struct ray *rays, real *loss_codes, op_pointer op) {
  (void)loss_codes;
  const op_pointer k = op + 1;
  EACH_WAY (w) {
    const real step = k[DIPOLE_FRINGE_STEP].number * rays[w].response;
    const struct incidence i = incidence_on_face(&rays[w]);
    const real spread = FMA(i.c, i.c, 2.0);
    struct softness soft;
    soft.shape = FMA(i.a * i.a, spread, 1.0) * i.atan_slope;
    soft.shape_a = 2.0 * i.atan_slope * FMA(i.a, spread, -(soft.shape * i.tilt * i.tilt_a));
    soft.shape_c = 2.0 * i.atan_slope * FMA(i.a * i.a, i.c, -(soft.shape * i.tilt * i.tilt_c));
    soft.extent = k[DIPOLE_FRINGE_EXTENT].number * step * i.secant;
    soft.power = -1.0;
    cross_dipole_fringe(&rays[w], i, soft, step, k[DIPOLE_FRINGE_QUARTIC].number);
  }
}

enum { SOFTENING_FIELD, SOFTENING_FACE, SOFTENING_TANGENT, SOFTENING_ANGLE };

/* What the extent of a fringe adds to a hard edge in SLAC-75: a vertical lens with the potential
 * k0 (tan(face - angle response) - tan(face)) y^2 / 2. */
INLINE void op_softening(struct ray *rays, real *loss_codes, op_pointer op) {
  (void)loss_codes;
  const op_pointer k = op + 1;
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    const real back = k[SOFTENING_ANGLE].number * r->response;
    const struct phasor face = sxl_phasor(k[SOFTENING_FACE].number - back);
    const real tangent = face.sin / face.cos;
    const real pull = k[SOFTENING_FIELD].number * r->response * r->y;
    r->v = FMA(pull, k[SOFTENING_TANGENT].number - tangent, r->v);
    r->excess_path = FMA(-pull * r->y, back * FMA(tangent, tangent, 1.0), r->excess_path);
  }
}

/* sum (x + iy) + (re + i im) */
INLINE struct complex_real horner_step(struct complex_real sum, const struct ray *r, scalar re,
                                       scalar im) {
  struct complex_real next;
  next.re = FMA(sum.re, r->x, FMA(-sum.im, r->y, re));
  next.im = FMA(sum.im, r->x, FMA(sum.re, r->y, im));
  return next;
}

/* The operands of a multipole's fringe are `count` terms, from the highest order n down. */
enum {
  FRINGE_TERM_RE, /* c = -(the step in kn + i ks) / (4 (n + 2) n!) */
  FRINGE_TERM_IM,
  FRINGE_TERM_POWER,  /* n + 1 */
  FRINGE_TERM_WEIGHT, /* (n + 3) / (n + 1) */
  FRINGE_TERM_WORDS
};

/* With z = x + iy, P = sum c z^(n+1) and Q = sum WEIGHT c z^(n+1), the particle moves by
 * -(x Re P + y Im Q, y Re P - x Im Q). */
INLINE void op_multipole_fringe(struct ray *rays, real *loss_codes, op_pointer op) {
  (void)loss_codes;
  const op_pointer end = op + 1 + (int)(FRINGE_TERM_WORDS * op->op.count);
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    struct complex_real p = {SPLAT(0.0), SPLAT(0.0)};
    struct complex_real q = p;
    struct complex_real dp = p;
    struct complex_real dq = p;
    for (op_pointer term = op + 1; term != end; term += FRINGE_TERM_WORDS) {
      const scalar re = term[FRINGE_TERM_RE].number;
      const scalar im = term[FRINGE_TERM_IM].number;
      const scalar power = term[FRINGE_TERM_POWER].number;
      p = horner_step(p, r, re, im);
      q = horner_step(q, r, term[FRINGE_TERM_WEIGHT].number * re,
                      term[FRINGE_TERM_WEIGHT].number * im);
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
    r->excess_path = FMA(2.0, FMA(r->u, dx, r->v * dy), r->excess_path);
  }
}

#endif
