/* Exact drifts in a frame that turns. */
#ifndef SXL_KERNELS_MAPS_POLAR_H
#define SXL_KERNELS_MAPS_POLAR_H

#include "kernels/math/maths.h"
#include "kernels/state/particle.h"

/* An arc of the reference orbit: the cosine and sine of its angle, and the advance and the sagitta
 * of its end. With the last two 0, it is a rotation about the vertical axis. */
enum { ARC_COS, ARC_SIN, ARC_ADVANCE, ARC_SAGITTA, ARC_WORDS };

/* The operands of the polar drifts, which end with `count` stages. No stage takes a ray's u further
 * from its first value than SWING + |ANGLE - response KICK|. */
enum { POLAR_SWING, POLAR_ANGLE, POLAR_KICK, POLAR_STAGES };

/* A stage is an arc, and then the dipole kick k0l. */
enum { STAGE_K0L = ARC_WORDS, STAGE_WORDS };

/* A ray in a frame that lies further along an arc, before the ray reaches that frame's plane. */
struct approach {
  real x, u, forward, distance;
};

/* forward = sqrt(1 - u^2 - v^2) */
INLINE struct approach turn_frame(const struct ray *r, real forward, op_pointer arc) {
  const scalar cos = arc[ARC_COS].number;
  const scalar sin = arc[ARC_SIN].number;
  struct approach a;
  a.u = FMA(cos, r->u, sin * forward);
  a.forward = FMA(cos, forward, -(sin * r->u));
  a.x = FMA(cos, r->x, -arc[ARC_SAGITTA].number);
  a.distance = FMA(sin, r->x, arc[ARC_ADVANCE].number);
  return a;
}

/* Up to this angle from the axis, the binomial series of the root of 1 - t and of its inverse, with
 * t = u^2 + v^2, leave out less than a quarter of an ulp. They are much faster than a root and a
 * division. The root is 1 + t shortfall(t). */
#define PARAXIAL_ANGLE 0.025
CONSTANT double shortfall_series[] = {-5.0 / 128, -1.0 / 16, -1.0 / 8, -1.0 / 2};
CONSTANT double secant_series[] = {35.0 / 128, 5.0 / 16, 3.0 / 8, 1.0 / 2, 1.0};

enum steep_rays { NONE_STEEP, SOME_STEEP, ALL_STEEP };

/* Each ray takes the series or not by its own angle, so that none depends on its neighbours. */
INLINE void pass_stages(struct ray *rays, op_pointer op, int known, const mask *steep,
                        enum steep_rays which) {
  op_pointer stage = op + 2 + POLAR_STAGES;
  real vertical[SXL_WAYS];
  real path[SXL_WAYS];
  EACH_WAY (w) {
    vertical[w] = rays[w].v * rays[w].v;
    path[w] = SPLAT(0.0);
  }
  REPEAT(known, count_of(op, known), {
    EACH_WAY (w) {
      struct ray *r = &rays[w];
      const real transverse = FMA(r->u, r->u, vertical[w]);
      const real forward = which != NONE_STEEP ? root(1.0 - transverse) : SPLAT(1.0);
      const struct approach a = turn_frame(r, forward, stage);
      real u = a.u;
      real distance = a.distance;
      real secant = SPLAT(1.0);
      if (which != ALL_STEEP) {
        /* Each stage waits for the last one's u, so the series comes last in the sum. */
        u = FMA(stage[ARC_SIN].number * transverse, POLYNOMIAL(transverse, shortfall_series),
                FMA(stage[ARC_COS].number, r->u, stage[ARC_SIN].number));
        secant = POLYNOMIAL(FMA(u, u, vertical[w]), secant_series);
      }
      if (which != NONE_STEEP) {
        u = CHOOSE(steep[w], a.u, u);
        distance = CHOOSE(steep[w], a.distance / a.forward, distance);
        secant = CHOOSE(steep[w], 1.0, secant);
      }
      r->x = FMA(u * distance, secant, a.x);
      r->u = FMA(-stage[STAGE_K0L].number, r->response, u);
      path[w] = FMA(distance, secant, path[w]);
    }
    stage += STAGE_WORDS;
  })
  EACH_WAY (w) {
    rays[w].y = FMA(rays[w].v, path[w], rays[w].y);
    rays[w].excess_path = FMA(2.0, path[w] - op[1].number, rays[w].excess_path);
  }
}

/* Each stage is an exact drift in a frame that turns, and then a dipole kick. */
INLINE void op_polar_drifts(struct ray *rays, op_pointer op, int known) {
  const op_pointer k = op + 2;
  const scalar headroom = PARAXIAL_ANGLE - k[POLAR_SWING].number;
  mask steep[SXL_WAYS];
  EACH_WAY (w) {
    const struct ray *r = &rays[w];
    const real mismatch = FMA(-k[POLAR_KICK].number, r->response, k[POLAR_ANGLE].number);
    steep[w] = LESS(headroom, magnitude(r->u) + magnitude(r->v) + magnitude(mismatch));
  }
  mask some_steep = steep[0];
  EACH_WAY (w) {
    some_steep |= steep[w];
  }
#ifdef SXL_TAPES
  /* On a tape the root and the division are right to any order, and shorter than the series. */
  const mask all = 1;
  struct ray exact = rays[0];
  pass_stages(&exact, op, 0, &all, ALL_STEEP);
  rays[0] = (struct ray){VALUE_OF(rays->x), VALUE_OF(rays->u),           VALUE_OF(rays->y),
                         VALUE_OF(rays->v), VALUE_OF(rays->excess_path), VALUE_OF(rays->response)};
#endif
  if (ANY_LANE(some_steep)) {
    pass_stages(rays, op, 0, steep, SOME_STEEP);
  } else {
    pass_stages(rays, op, known, steep, NONE_STEEP);
  }
#ifdef SXL_TAPES
  exact.x = DIFFERENTIATED_AS(rays->x, exact.x);
  exact.u = DIFFERENTIATED_AS(rays->u, exact.u);
  exact.y = DIFFERENTIATED_AS(rays->y, exact.y);
  exact.excess_path = DIFFERENTIATED_AS(rays->excess_path, exact.excess_path);
  rays[0] = exact;
#endif
}

#endif
