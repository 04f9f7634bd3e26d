/* Static fields that change along s. Their transverse part is not that of a multipole, so these ops
 * find the curvature that a slice radiates with, and leave its square in `scratch`. */
#ifndef SXL_KERNELS_MAPS_VARYING_FIELDS_H
#define SXL_KERNELS_MAPS_VARYING_FIELDS_H

#include "kernels/maps/thin.h"

struct flux_density {
  real x, y, s;
};

/* The square of the cross product of the field with the direction (u, v). */
INLINE real square_across(struct flux_density b, real u, real v) {
  const real forward = root(FMA(-u, u, FMA(-v, v, 1.0)));
  const real along_x = FMA(v, b.s, -(forward * b.y));
  const real along_y = FMA(-u, b.s, forward * b.x);
  const real along_s = FMA(u, b.y, -(v * b.x));
  return FMA(along_x, along_x, FMA(along_y, along_y, along_s * along_s));
}

/* The operands of a Boris kick; `count` is the number of them all. */
enum {
  BORIS_HALF_STEP,
  BORIS_SCALE, /* The speed of light, times the factor on the field in tesla. */
  BORIS_RADIATES,
  BORIS_ORDERS, /* The number of the coefficients that follow. */
  BORIS_TERMS   /* Coefficients as in a multipole, for each metre; and then the field in tesla. */
};

/* A field is a polynomial in x and y. It has a row for each power of y, from the highest down. A
 * row is the number of its terms, and then Bx, By and Bs for each power of x, likewise. */
enum { FIELD_TERM_X, FIELD_TERM_Y, FIELD_TERM_S, FIELD_TERM_WORDS };

INLINE void polynomial_field(const struct ray *rays, op_pointer word, op_pointer end,
                             struct flux_density *fields) {
  const struct flux_density none = {SPLAT(0.0), SPLAT(0.0), SPLAT(0.0)};
  EACH_WAY (w) {
    fields[w] = none;
  }
  while (word != end) {
    struct flux_density rows[SXL_WAYS];
    EACH_WAY (w) {
      rows[w] = none;
    }
    const op_pointer row_end = word + 1 + (int)(FIELD_TERM_WORDS * word->number);
    for (++word; word != row_end; word += FIELD_TERM_WORDS) {
      EACH_WAY (w) {
        rows[w].x = FMA(rows[w].x, rays[w].x, word[FIELD_TERM_X].number);
        rows[w].y = FMA(rows[w].y, rays[w].x, word[FIELD_TERM_Y].number);
        rows[w].s = FMA(rows[w].s, rays[w].x, word[FIELD_TERM_S].number);
      }
    }
    EACH_WAY (w) {
      fields[w].x = FMA(fields[w].x, rays[w].y, rows[w].x);
      fields[w].y = FMA(fields[w].y, rays[w].y, rows[w].y);
      fields[w].s = FMA(fields[w].s, rays[w].y, rows[w].s);
    }
  }
}

/* The middle of a step of the spatial Boris method (Stoltz, Cary, Penn and Wurtele, Phys. Rev. ST
 * Accel. Beams 5 (2002) 094001). The rotation about Bs is a Cayley transform, and half of the
 * transverse field's kick comes on each side of it. The momenta are kinetic. */
INLINE void op_boris_kick(struct ray *rays, struct batch *batch, op_pointer op) {
  const op_pointer k = op + 1;
  const int orders = (int)k[BORIS_ORDERS].number;
  struct complex_lanes multipole;
  multipole_field(rays, k + BORIS_TERMS, orders, 0, &multipole);
  struct flux_density fields[SXL_WAYS];
  polynomial_field(rays, k + (int)(BORIS_TERMS + 2 * orders), k + op->op.count, fields);
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    struct particle *p = &batch->particles[w];
    const real per_tesla = k[BORIS_SCALE].number * batch->q0 / p->now[FIELD_P0C];
    const struct flux_density b = {FMA(per_tesla, fields[w].x, multipole.im[w]),
                                   FMA(per_tesla, fields[w].y, multipole.re[w]),
                                   per_tesla * fields[w].s};
    const real weight = k[BORIS_HALF_STEP].number * r->response;
    const real u = FMA(-weight, b.y, r->u);
    const real v = FMA(weight, b.x, r->v);
    const real tangent = weight * b.s / root(FMA(-u, u, FMA(-v, v, 1.0)));
    const real sine = 2.0 * tangent / FMA(tangent, tangent, 1.0);
    const real new_u = FMA(-weight, b.y, FMA(sine, FMA(-tangent, u, v), u));
    const real new_v = FMA(weight, b.x, FMA(-sine, FMA(tangent, v, u), v));
    if (k[BORIS_RADIATES].number != 0.0) {
      p->scratch =
          r->response * r->response * square_across(b, 0.5 * (r->u + new_u), 0.5 * (r->v + new_v));
    }
    r->u = new_u;
    r->v = new_v;
  }
}

/* The operands for a slice of a solenoid whose field changes. */
enum {
  RAMP_START, /* ks / 2, as the particle enters the slice. */
  RAMP_MEAN,  /* ks / 2, as it is tracked. */
  RAMP_SLOPE, /* The derivative of ks / 2 by s. */
  RAMP_X0,
  RAMP_Y0,
  RAMP_TERMS /* `count` coefficients as in a multipole, for each metre. */
};

/* Follows a slice. The field, with its radial part -r (dks / ds) / 2, is taken midway between the
 * ends, as is the kinetic momentum. */
INLINE void op_ramp_curvature(struct ray *rays, struct batch *batch, op_pointer op) {
  const op_pointer k = op + 1;
  const scalar x0 = k[RAMP_X0].number;
  const scalar y0 = k[RAMP_Y0].number;
  struct ray middles[SXL_WAYS];
  EACH_WAY (w) {
    middles[w] = rays[w];
    middles[w].x = 0.5 * (rays[w].x + batch->particles[w].now[FIELD_X]);
    middles[w].y = 0.5 * (rays[w].y + batch->particles[w].now[FIELD_Y]);
  }
  struct complex_lanes multipole;
  multipole_field(middles, k + RAMP_TERMS, op->op.count, 0, &multipole);
  EACH_WAY (w) {
    const struct ray *r = &rays[w];
    struct particle *p = &batch->particles[w];
    const real before = k[RAMP_START].number * r->response;
    const real after = k[RAMP_MEAN].number * r->response;
    const real u = FMA(before, p->now[FIELD_Y] - y0, p->settled_u) + FMA(after, r->y - y0, r->u);
    const real v = FMA(before, x0 - p->now[FIELD_X], p->settled_v) + FMA(after, x0 - r->x, r->v);
    const struct flux_density b = {FMA(k[RAMP_SLOPE].number, x0 - middles[w].x, multipole.im[w]),
                                   FMA(k[RAMP_SLOPE].number, y0 - middles[w].y, multipole.re[w]),
                                   SPLAT(2.0 * k[RAMP_MEAN].number)};
    p->scratch = r->response * r->response * square_across(b, 0.5 * u, 0.5 * v);
  }
}

#endif
