/* Drifts and thin magnets. */
#ifndef SXL_KERNELS_MAPS_THIN_H
#define SXL_KERNELS_MAPS_THIN_H

#include "kernels/state/particle.h"

struct complex_lanes {
  real re[SXL_WAYS], im[SXL_WAYS];
};

INLINE void drift(struct ray *rays, scalar length) {
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    r->x = FMA(length, r->u, r->x);
    r->y = FMA(length, r->v, r->y);
    r->excess_path = FMA(length, FMA(r->u, r->u, r->v * r->v), r->excess_path);
  }
}

INLINE void multiply_add(struct complex_lanes *sum, const struct ray *rays, op_pointer term) {
  const scalar normal = term[0].number;
  const scalar skew = term[1].number;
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

INLINE void op_drift(struct ray *rays, real *loss_codes, op_pointer op) {
  (void)loss_codes;
  drift(rays, op[1].number);
}

/* A drift, and then a thin multipole. The operands are `count` coefficients (knl + i ksl) / n!. */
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

/* The operands of a thin magnet that turns the reference. */
enum {
  BEND_ANGLE,
  BEND_TWICE_ANGLE,
  BEND_WEAK_FOCUSING, /* k0l h */
  BEND_TERMS /* `count` coefficients as in a multipole; or, for op_thin_bend(), k0l alone. */
};

/* A drift, and then a thin multipole that turns the reference. */
INLINE void op_curved_multipole(struct ray *rays, op_pointer op, int known) {
  const op_pointer k = op + 2;
  struct complex_lanes field;
  drift(rays, op[1].number);
  multipole_field(rays, k + BEND_TERMS, count_of(op, known), known, &field);
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    r->u += FMA(-r->response, FMA(k[BEND_WEAK_FOCUSING].number, r->x, field.re[w]),
                k[BEND_ANGLE].number);
    r->excess_path = FMA(k[BEND_TWICE_ANGLE].number, r->x, r->excess_path);
    r->v = FMA(r->response, field.im[w], r->v);
  }
}

/* The coefficients of 1, x, x^2 and y^2 in the kick of -px, and of y and x y in that of py. */
enum { CURVED_PX_1, CURVED_PX_X, CURVED_PX_XX, CURVED_PX_YY, CURVED_PY_Y, CURVED_PY_XY };

/* A normal field up to a sextupole, in a curved frame. */
INLINE void op_curved_kick(struct ray *rays, real *loss_codes, op_pointer op) {
  (void)loss_codes;
  const op_pointer k = op + 1;
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    const real even = FMA(k[CURVED_PX_YY].number * r->y, r->y, k[CURVED_PX_1].number);
    r->u = FMA(-r->response,
               FMA(FMA(k[CURVED_PX_XX].number, r->x, k[CURVED_PX_X].number), r->x, even), r->u);
    r->v = FMA(r->response, FMA(k[CURVED_PY_XY].number, r->x, k[CURVED_PY_Y].number) * r->y, r->v);
  }
}

enum { LINEAR_EDGE_R21, LINEAR_EDGE_R43 };

/* A drift, and then a thin lens with these two elements of its matrix. */
INLINE void op_linear_edge(struct ray *rays, real *loss_codes, op_pointer op) {
  (void)loss_codes;
  const op_pointer k = op + 2;
  drift(rays, op[1].number);
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    r->u = FMA(k[LINEAR_EDGE_R21].number * r->response, r->x, r->u);
    r->v = FMA(k[LINEAR_EDGE_R43].number * r->response, r->y, r->v);
  }
}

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
