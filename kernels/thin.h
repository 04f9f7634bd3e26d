/* Drifts and thin magnets. The comment on an op lists its operands. */
#ifndef SXL_KERNELS_THIN_H
#define SXL_KERNELS_THIN_H

#include "particle.h"

struct complex_lanes {
  real re[SXL_WAYS], im[SXL_WAYS];
};

INLINE void drift(struct ray *rays, double length) {
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    r->x = FMA(length, r->u, r->x);
    r->y = FMA(length, r->v, r->y);
    r->detour = FMA(length, FMA(r->u, r->u, r->v * r->v), r->detour);
  }
}

/* A polynomial in x + iy, from `terms` complex coefficients with the highest power first. */
INLINE void multipole_field(const struct ray *rays, op_pointer coefficients, int terms,
                            struct complex_lanes *field) {
  const op_pointer end = coefficients + terms + terms;
  EACH_WAY (w) {
    field->re[w] = SPLAT(coefficients[0].number);
    field->im[w] = SPLAT(coefficients[1].number);
  }
  for (coefficients += 2; coefficients != end; coefficients += 2) {
    const double normal = coefficients[0].number;
    const double skew = coefficients[1].number;
    EACH_WAY (w) {
      const real re = field->re[w];
      const real im = field->im[w];
      field->re[w] = FMA(re, rays[w].x, FMA(-im, rays[w].y, normal));
      field->im[w] = FMA(im, rays[w].x, FMA(re, rays[w].y, skew));
    }
  }
}

/* Turns the reference by an angle, against the dipole kick `field`. */
INLINE void turn_reference(struct ray *r, real field, op_pointer operands) {
  const double angle = operands[0].number;
  const double twice_angle = operands[1].number;
  const double weak_focusing = operands[2].number;
  r->u += FMA(-r->response, FMA(weak_focusing, r->x, field), angle);
  r->detour = FMA(twice_angle, r->x, r->detour);
}

/* length */
INLINE void op_drift(struct ray *rays, real *verdicts, op_pointer op) {
  (void)verdicts;
  drift(rays, op[1].number);
}

/* length, angle, 2 angle, k0l h, k0l */
INLINE void op_thin_bend(struct ray *rays, real *verdicts, op_pointer op) {
  (void)verdicts;
  drift(rays, op[1].number);
  EACH_WAY (w) {
    turn_reference(&rays[w], SPLAT(op[5].number), op + 2);
  }
}

/* length, k1l */
INLINE void op_thin_quadrupole(struct ray *rays, real *verdicts, op_pointer op) {
  (void)verdicts;
  drift(rays, op[1].number);
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    const real strength = op[2].number * r->response;
    r->u = FMA(-strength, r->x, r->u);
    r->v = FMA(strength, r->y, r->v);
  }
}

/* length, k2l */
INLINE void op_thin_sextupole(struct ray *rays, real *verdicts, op_pointer op) {
  (void)verdicts;
  drift(rays, op[1].number);
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    const real strength = op[2].number * r->response;
    r->u = FMA(-0.5 * strength, FMA(r->x, r->x, -(r->y * r->y)), r->u);
    r->v = FMA(strength, r->x * r->y, r->v);
  }
}

/* length, and `count` coefficients (knl + i ksl) / n! */
INLINE void op_multipole(struct ray *rays, real *verdicts, op_pointer op) {
  (void)verdicts;
  const int terms = op->op.count;
  struct complex_lanes field;
  drift(rays, op[1].number);
  multipole_field(rays, op + 2, terms, &field);
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    r->u = FMA(-r->response, field.re[w], r->u);
    r->v = FMA(r->response, field.im[w], r->v);
  }
}

/* length, angle, 2 angle, k0l h, and `count` coefficients */
INLINE void op_curved_multipole(struct ray *rays, real *verdicts, op_pointer op) {
  (void)verdicts;
  const int terms = op->op.count;
  struct complex_lanes field;
  drift(rays, op[1].number);
  multipole_field(rays, op + 5, terms, &field);
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    turn_reference(r, field.re[w], op + 2);
    r->v = FMA(r->response, field.im[w], r->v);
  }
}

/* k1l h. The term of a quadrupole's field that a curved frame adds. */
INLINE void op_curved_gradient(struct ray *rays, real *verdicts, op_pointer op) {
  (void)verdicts;
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    const real strength = op[1].number * r->response;
    r->u = FMA(strength, FMA(0.5 * r->y, r->y, -(r->x * r->x)), r->u);
    r->v = FMA(strength, r->x * r->y, r->v);
  }
}

/* length, r21, r43 */
INLINE void op_linear_edge(struct ray *rays, real *verdicts, op_pointer op) {
  (void)verdicts;
  drift(rays, op[1].number);
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    r->u = FMA(op[2].number * r->response, r->x, r->u);
    r->v = FMA(op[3].number * r->response, r->y, r->v);
  }
}

/* length */
INLINE void op_exact_drift(struct ray *rays, real *verdicts, op_pointer op) {
  (void)verdicts;
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    const real transverse = FMA(r->u, r->u, r->v * r->v);
    const real forward = root(1.0 - transverse);
    /* length (1 / forward - 1), without the cancellation. */
    const real excess = op[1].number * transverse / FMA(forward, forward, forward);
    const real path = op[1].number + excess;
    r->x = FMA(path, r->u, r->x);
    r->y = FMA(path, r->v, r->y);
    r->detour = FMA(2.0, excess, r->detour);
  }
}

#endif
