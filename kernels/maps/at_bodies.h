/* The magnet bodies of the Accelerator Toolbox that no other op reproduces. */
#ifndef SXL_KERNELS_MAPS_AT_BODIES_H
#define SXL_KERNELS_MAPS_AT_BODIES_H

#include "kernels/maps/frames.h"
#include "kernels/maps/thick.h"

/* The operands of a linear body. Fields are multiplied by the ray's response. */
enum {
  AT_LINEAR_LENGTH = 1,
  AT_LINEAR_FOCUSING_X,
  AT_LINEAR_FOCUSING_Y,
  AT_LINEAR_FORCE, /* Horizontal, and the same for every particle. */
  AT_LINEAR_DIPOLE,
  AT_LINEAR_CURVATURE,
  AT_LINEAR_SOLENOID, /* ks / 2. If it is not 0, the body has no other field. */
  /* Three flags for the ways in which AT's path length departs from the integral. */
  AT_LINEAR_NEGATES_X,
  AT_LINEAR_NEGATES_Y,
  AT_LINEAR_CROSSES,
  AT_LINEAR_WORDS
};

/* The term in position^2 of twice the excess path through a focusing body. */
INLINE real excess_of_offset(real position, real focusing, scalar length) {
  const struct stumpff c = stumpff(focusing * (length * length));
  const real pull = focusing * position;
  return 0.5 * length * length * length * pull * pull * FMA(c.c1, c.c2, c.c3);
}

INLINE void cross_linear_magnet(struct ray *r, op_pointer op) {
  const scalar length = op[AT_LINEAR_LENGTH].number;
  const real focusing_x = op[AT_LINEAR_FOCUSING_X].number * r->response;
  const real focusing_y = op[AT_LINEAR_FOCUSING_Y].number * r->response;
  if (op[AT_LINEAR_NEGATES_X].number != 0.0) {
    r->excess_path = FMA(-2.0, excess_of_offset(r->x, focusing_x, length), r->excess_path);
  }
  if (op[AT_LINEAR_NEGATES_Y].number != 0.0) {
    r->excess_path = FMA(-2.0, excess_of_offset(r->y, focusing_y, length), r->excess_path);
  }
  if (op[AT_LINEAR_CROSSES].number != 0.0) {
    /* x u stands where the vertical motion has y v. */
    const real sine = length * stumpff(focusing_y * (length * length)).c1;
    r->excess_path = FMA(focusing_y * sine * sine, FMA(r->y, r->v, -(r->x * r->u)), r->excess_path);
  }
  const real force = FMA(-op[AT_LINEAR_DIPOLE].number, r->response, op[AT_LINEAR_FORCE].number);
  r->excess_path +=
      oscillate(&r->x, &r->u, focusing_x, force, op[AT_LINEAR_CURVATURE].number, length) +
      oscillate(&r->y, &r->v, focusing_y, SPLAT(0.0), 0.0, length);
}

/* In the Larmor frame, which turns about the axis, a paraxial solenoid is a round lens. */
INLINE void cross_linear_solenoid(struct ray *r, op_pointer op) {
  const scalar length = op[AT_LINEAR_LENGTH].number;
  const real rate = op[AT_LINEAR_SOLENOID].number * r->response;
  const real turning = 2.0 * length * rate * FMA(r->u, r->y, -(r->v * r->x));
  const real steady = length * rate * rate * FMA(r->x, r->x, r->y * r->y);
  r->excess_path += FMA(length, FMA(r->u, r->u, r->v * r->v), steady + turning);
  oscillate(&r->x, &r->u, rate * rate, SPLAT(0.0), 0.0, length);
  oscillate(&r->y, &r->v, rate * rate, SPLAT(0.0), 0.0, length);
  const struct phasor larmor = sxl_phasor(rate * length);
  rotate_ray(r, larmor.cos, larmor.sin);
}

INLINE void op_at_linear(struct ray *rays, real *loss_codes, op_pointer op) {
  (void)loss_codes;
  EACH_WAY (w) {
    if (op[AT_LINEAR_SOLENOID].number != 0.0) {
      cross_linear_solenoid(&rays[w], op);
    } else {
      cross_linear_magnet(&rays[w], op);
    }
  }
}

/* The operands of an edge of the second order, by the names of Brown's coefficients (SLAC-75). */
enum { AT_R21, AT_R43, AT_T111, AT_T133, AT_T211, AT_T233, AT_T413, AT_BROWN_WORDS };

/* The operands of the second-order bend, which are followed by `count` coefficients as in a
 * multipole. One step is its drifts and kicks in the order 0, 0, 1, 1, 1, 0, 0. With no steps,
 * the op is a part of a bend: kick 0, and then drift 0. */
enum {
  AT_E2_STEPS = 2,
  AT_E2_DRIFTS,
  AT_E2_KICKS = AT_E2_DRIFTS + 2,
  AT_E2_CURVATURE = AT_E2_KICKS + 2,
  AT_E2_SCALING,
  /* What curvature adds to the field, beyond a term in x: these are h k1, h k2 and that of y^3. */
  AT_E2_GRADIENT,
  AT_E2_SEXTUPOLE,
  AT_E2_CUBIC,
  AT_E2_YY, /* Terms in y^2 and x y^2 that only the radiating pass method has. */
  AT_E2_XYY,
  AT_E2_ENTRY,
  AT_E2_EXIT = AT_E2_ENTRY + AT_BROWN_WORDS,
  AT_E2_TERMS = AT_E2_EXIT + AT_BROWN_WORDS
};

INLINE void cross_second_order_edge(struct ray *rays, const real *responses, op_pointer edge) {
  const scalar t111 = edge[AT_T111].number;
  const scalar t133 = edge[AT_T133].number;
  EACH_WAY (w) {
    const struct ray r = rays[w];
    const real yy = r.y * r.y;
    const real kick_x =
        FMA(FMA(edge[AT_T211].number, r.x, edge[AT_R21].number), r.x, edge[AT_T233].number * yy);
    const real kick_y = FMA(2.0 * edge[AT_T413].number, r.x, edge[AT_R43].number) * r.y;
    rays[w].x += FMA(t111 * r.x, r.x, t133 * yy);
    rays[w].y = FMA(-2.0 * t111 * r.x, r.y, r.y);
    rays[w].u += FMA(responses[w], kick_x, 2.0 * t111 * FMA(r.y, r.v, -(r.x * r.u)));
    rays[w].v += FMA(responses[w], kick_y, 2.0 * FMA(t111 * r.x, r.v, -(t133 * r.u * r.y)));
  }
}

/* A drift under (1 + h x) (px^2 + py^2) / 2, as a series that stops where AT's does. */
INLINE void drift_to_second_order(struct ray *rays, const real *momenta, scalar length, scalar h) {
  const scalar half_angle = 0.5 * h * length;
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    const real path = FMA(h * length, r->x, length);
    const real vv = r->v * r->v;
    const real transverse = FMA(r->u, r->u, vv);
    r->x = FMA(path, r->u, FMA(0.5 * half_angle * length, FMA(r->u, r->u, -vv), r->x));
    r->y = FMA(path * r->v, FMA(half_angle * momenta[w], r->u, 1.0), r->y);
    r->u = FMA(-half_angle, transverse, r->u);
    r->excess_path = FMA(path, transverse, r->excess_path);
  }
}

INLINE void kick_to_second_order(struct ray *rays, const real *responses, scalar length,
                                 op_pointer op) {
  const scalar h = op[AT_E2_CURVATURE].number;
  const scalar gradient = op[AT_E2_GRADIENT].number;
  const scalar sextupole = op[AT_E2_SEXTUPOLE].number;
  struct complex_lanes field;
  multipole_field(rays, op + AT_E2_TERMS, op->op.count, 0, &field);
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    const real yy = r->y * r->y;
    const real mixed = (4.0 / 3.0) * sextupole * r->x;
    const real along_x = FMA(FMA(FMA(sextupole, r->x, gradient), r->x, h * h), r->x, h);
    const real more = FMA(op[AT_E2_XYY].number, r->x, op[AT_E2_YY].number);
    const real by = FMA(more - (mixed + 0.5 * gradient), yy, along_x + field.re[w]);
    const real bx =
        FMA(FMA(mixed + gradient, r->x, op[AT_E2_CUBIC].number * yy), r->y, field.im[w]);
    r->u = FMA(length, FMA(-responses[w], by, h), r->u);
    r->v = FMA(length * responses[w], bx, r->v);
    r->excess_path = FMA(2.0 * h * length, r->x, r->excess_path);
  }
}

/* A whole bend, with the terms of the second order that matter at a small radius. */
INLINE void op_at_second_order_bend(struct ray *rays, real *loss_codes, op_pointer op) {
  (void)loss_codes;
  const scalar h = op[AT_E2_CURVATURE].number;
  real responses[SXL_WAYS];
  real momenta[SXL_WAYS];
  EACH_WAY (w) {
    responses[w] = op[AT_E2_SCALING].number * rays[w].response;
    momenta[w] = 1.0 / responses[w];
  }
  cross_second_order_edge(rays, responses, op + AT_E2_ENTRY);
  if (op[AT_E2_STEPS].number == 0.0) {
    kick_to_second_order(rays, responses, op[AT_E2_KICKS].number, op);
    drift_to_second_order(rays, momenta, op[AT_E2_DRIFTS].number, h);
  }
  for (int steps = (int)op[AT_E2_STEPS].number; steps > 0; --steps) {
    for (int stage = 0; stage < 3; ++stage) {
      drift_to_second_order(rays, momenta, op[AT_E2_DRIFTS + (stage > 0)].number, h);
      kick_to_second_order(rays, responses, op[AT_E2_KICKS + (stage == 1)].number, op);
    }
    drift_to_second_order(rays, momenta, op[AT_E2_DRIFTS].number, h);
  }
  cross_second_order_edge(rays, responses, op + AT_E2_EXIT);
}

#endif
