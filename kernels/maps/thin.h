/* Drifts and thin magnets. The comment on an op lists its operands. */
#ifndef SXL_KERNELS_MAPS_THIN_H
#define SXL_KERNELS_MAPS_THIN_H

#include "kernels/state/particle.h"

struct complex_lanes {
  real re[SXL_WAYS], im[SXL_WAYS];
};

INLINE void drift(struct ray *rays, double length) {
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    r->x = FMA(length, r->u, r->x);
    r->y = FMA(length, r->v, r->y);
    r->excess_path = FMA(length, FMA(r->u, r->u, r->v * r->v), r->excess_path);
  }
}

INLINE void multiply_add(struct complex_lanes *sum, const struct ray *rays, op_pointer term) {
  const double normal = term[0].number;
  const double skew = term[1].number;
  EACH_WAY (w) {
    const real re = sum->re[w];
    const real im = sum->im[w];
    sum->re[w] = FMA(re, rays[w].x, FMA(-im, rays[w].y, normal));
    sum->im[w] = FMA(im, rays[w].x, FMA(re, rays[w].y, skew));
  }
}

/* A polynomial in x + iy, from `terms` complex coefficients with the highest power first. `known`
 * is not 0 if their number is a constant. */
INLINE void multipole_field(const struct ray *rays, op_pointer term, int terms, int known,
                            struct complex_lanes *field) {
  EACH_WAY (w) {
    field->re[w] = SPLAT(term[0].number);
    field->im[w] = SPLAT(term[1].number);
  }
  if ((terms & 1) == 0) {
    term += 2;
    multiply_add(field, rays, term);
  }
  if (terms > 2) {
    REPEAT(known, (terms - 1) >> 1, {
      multiply_add(field, rays, term + 2);
      term += 4;
      multiply_add(field, rays, term);
    })
  }
}

/* length */
INLINE void op_drift(struct ray *rays, real *loss_codes, op_pointer op) {
  (void)loss_codes;
  drift(rays, op[1].number);
}

/* length, and `count` coefficients (knl + i ksl) / n! */
INLINE void op_multipole(struct ray *rays, op_pointer op, int known) {
  struct complex_lanes field;
  if (op[1].integer != 0) { /* Field errors often stand right behind their magnet. */
    drift(rays, op[1].number);
  }
  multipole_field(rays, op + 2, count_of(op, known), known, &field);
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    r->u = FMA(-r->response, field.re[w], r->u);
    r->v = FMA(r->response, field.im[w], r->v);
  }
}

/* length, angle, 2 angle, k0l h, and `count` coefficients */
INLINE void op_curved_multipole(struct ray *rays, op_pointer op, int known) {
  struct complex_lanes field;
  drift(rays, op[1].number);
  multipole_field(rays, op + 5, count_of(op, known), known, &field);
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    r->u += FMA(-r->response, FMA(op[4].number, r->x, field.re[w]), op[2].number);
    r->excess_path = FMA(op[3].number, r->x, r->excess_path);
    r->v = FMA(r->response, field.im[w], r->v);
  }
}

/* The coefficients of 1, x, x^2 and y^2 in the horizontal kick, and of y and xy in the vertical
 * one: a normal field up to a sextupole, in a curved frame. */
INLINE void op_curved_kick(struct ray *rays, real *loss_codes, op_pointer op) {
  (void)loss_codes;
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    const real even = FMA(op[4].number * r->y, r->y, op[1].number);
    r->u = FMA(-r->response, FMA(FMA(op[3].number, r->x, op[2].number), r->x, even), r->u);
    r->v = FMA(r->response, FMA(op[6].number, r->x, op[5].number) * r->y, r->v);
  }
}

/* length, r21, r43 */
INLINE void op_linear_edge(struct ray *rays, real *loss_codes, op_pointer op) {
  (void)loss_codes;
  drift(rays, op[1].number);
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    r->u = FMA(op[2].number * r->response, r->x, r->u);
    r->v = FMA(op[3].number * r->response, r->y, r->v);
  }
}

/* length */
INLINE void op_exact_drift(struct ray *rays, real *loss_codes, op_pointer op) {
  (void)loss_codes;
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    const real transverse = FMA(r->u, r->u, r->v * r->v);
    const real forward = root(1.0 - transverse);
    /* length (1 / forward - 1), without the cancellation. */
    const real excess = op[1].number * transverse / FMA(forward, forward, forward);
    const real path = op[1].number + excess;
    r->x = FMA(path, r->u, r->x);
    r->y = FMA(path, r->v, r->y);
    r->excess_path = FMA(2.0, excess, r->excess_path);
  }
}

#endif
