/* Weak-strong beam-beam: a thin lens in 4-D, and in 6-D the sliced map of Hirata (Phys. Rev. Lett.
 * 74, 2228), with the coupling of Leunissen, Schmidt and Ripken (Phys. Rev. ST-AB 3, 124002). */
#ifndef SXL_KERNELS_MAPS_BEAM_BEAM_H
#define SXL_KERNELS_MAPS_BEAM_BEAM_H

#include "kernels/maps/gaussian_field.h"
#include "kernels/maps/thin.h"

/* The operands in 4-D, after the length of the leading drift. */
enum {
  BEAM_BEAM_STRENGTH, /* In volt metres. */
  BEAM_BEAM_SPEED,
  BEAM_BEAM_SUBTRACT_PX,
  BEAM_BEAM_SUBTRACT_PY,
  BEAM_BEAM_BEAM,
  BEAM_BEAM_WORDS = BEAM_BEAM_BEAM + GAUSSIAN_WORDS
};

INLINE void op_beam_beam(struct ray *rays, const struct batch *batch, op_pointer op) {
  const op_pointer k = op + 2;
  const scalar strength = k[BEAM_BEAM_STRENGTH].number * batch->q0;
  const scalar speed = k[BEAM_BEAM_SPEED].number;
  real strengths[SXL_WAYS];
  drift(rays, op[1].number);
  EACH_WAY (w) {
    const struct particle *p = &batch->particles[w];
    struct ray *r = &rays[w];
    strengths[w] = strength * r->response * FMA(speed, p->beta0, 1.0) /
                   (p->now[FIELD_P0C] * (speed + p->beta0));
    r->u = FMA(-k[BEAM_BEAM_SUBTRACT_PX].number, r->response, r->u);
    r->v = FMA(-k[BEAM_BEAM_SUBTRACT_PY].number, r->response, r->v);
  }
  EACH_WAY (w) {
    gaussian_kick(&rays[w], strengths[w], k + BEAM_BEAM_BEAM);
  }
}

/* The operands in 6-D, which are followed by SLICE_WORDS for each slice. */
enum {
  COLLISION_ORIGIN,                                        /* In x, px, y, py, zeta and pzeta. */
  COLLISION_SUBTRACT = COLLISION_ORIGIN + SXL_PHASE_SPACE, /* Likewise. */
  COLLISION_COS = COLLISION_SUBTRACT + SXL_PHASE_SPACE,    /* Of half the crossing angle. */
  COLLISION_SIN,
  COLLISION_SECANT,
  COLLISION_PLANE_X, /* The direction of the crossing plane. */
  COLLISION_PLANE_Y,
  COLLISION_ROUND_WITHIN,
  COLLISION_SINGULAR,
  COLLISION_SLICES
};

/* A slice is in the boosted frame. Each covariance is a quadratic in s, constant first. */
enum {
  SLICE_CENTRE, /* x, px, y, py and zeta */
  SLICE_STRENGTH = SLICE_CENTRE + FIELD_DELTA,
  SLICE_XX,
  SLICE_XY = SLICE_XX + 3,
  SLICE_YY = SLICE_XY + 3,
  SLICE_WORDS = SLICE_YY + 3
};

struct crossing {
  scalar cos, sin, secant, plane_x, plane_y;
};

/* Below, v is a point of phase space with pzeta in the place of delta. */

/* The amount by which the total momentum exceeds its longitudinal part. */
INLINE real momentum_deficit(const real *v) {
  const real total = 1.0 + v[FIELD_DELTA];
  const real square = FMA(v[FIELD_PX], v[FIELD_PX], v[FIELD_PY] * v[FIELD_PY]);
  return square / (total + root(FMA(total, total, -square)));
}

INLINE real in_plane(struct crossing c, real x, real y) {
  return FMA(c.plane_x, x, c.plane_y * y);
}

/* Boosts into the frame where the beams meet head on. */
INLINE void boost(real *v, struct crossing c) {
  const scalar tangent = c.sin * c.secant;
  const real deficit = momentum_deficit(v);
  const real sideways = tangent * deficit;
  v[FIELD_DELTA] = FMA(tangent, sideways - in_plane(c, v[FIELD_PX], v[FIELD_PY]), v[FIELD_DELTA]);
  v[FIELD_PX] = c.secant * FMA(-c.plane_x, sideways, v[FIELD_PX]);
  v[FIELD_PY] = c.secant * FMA(-c.plane_y, sideways, v[FIELD_PY]);

  const real boosted_deficit = c.secant * c.secant * deficit;
  const real flight =
      c.sin * in_plane(c, v[FIELD_X], v[FIELD_Y]) / (1.0 + (v[FIELD_DELTA] - boosted_deficit));
  const real tilt = tangent * v[FIELD_ZETA];
  v[FIELD_X] += FMA(flight, v[FIELD_PX], c.plane_x * tilt);
  v[FIELD_Y] += FMA(flight, v[FIELD_PY], c.plane_y * tilt);
  v[FIELD_ZETA] = FMA(-flight, boosted_deficit, c.secant * v[FIELD_ZETA]);
}

INLINE void undo_boost(real *v, struct crossing c) {
  const scalar tangent = c.sin * c.secant;
  const real deficit = momentum_deficit(v);
  const real along = in_plane(c, v[FIELD_PX], v[FIELD_PY]);
  const real forward = 1.0 + FMA(c.sin, along, FMA(-c.cos * c.cos, deficit, v[FIELD_DELTA]));
  const real flight =
      c.sin * FMA(-c.sin, v[FIELD_ZETA], in_plane(c, v[FIELD_X], v[FIELD_Y])) / forward;
  v[FIELD_ZETA] = c.cos * FMA(flight, deficit, v[FIELD_ZETA]);
  const real tilt = tangent * v[FIELD_ZETA];
  v[FIELD_X] -= FMA(flight, v[FIELD_PX], c.plane_x * tilt);
  v[FIELD_Y] -= FMA(flight, v[FIELD_PY], c.plane_y * tilt);

  const real sideways = c.sin * deficit;
  v[FIELD_DELTA] = FMA(c.sin, along, v[FIELD_DELTA]);
  v[FIELD_PX] = c.cos * FMA(c.plane_x, sideways, v[FIELD_PX]);
  v[FIELD_PY] = c.cos * FMA(c.plane_y, sideways, v[FIELD_PY]);
}

INLINE real quadratic(op_pointer k, real s) {
  return FMA(FMA(k[2].number, s, k[1].number), s, k[0].number);
}

INLINE real quadratic_slope(op_pointer k, real s) {
  return FMA(2.0 * k[2].number, s, k[1].number);
}

/* How the potential changes with s, as the slice changes shape. A Gaussian obeys the heat equation,
 * so that is half the contraction of the field's gradient with the covariance's slope. This needs
 * no derivative of the principal axes, which is singular where the slice is round. */
INLINE real potential_slope(struct symmetric gradient, struct phasor tilt, op_pointer slice,
                            real s) {
  const real xx = quadratic_slope(slice + SLICE_XX, s);
  const real yy = quadratic_slope(slice + SLICE_YY, s);
  struct transverse shear = {0.5 * (gradient.xx - gradient.yy), gradient.xy};
  shear = turned(turned(shear, tilt.cos, tilt.sin), tilt.cos, tilt.sin);
  return FMA(shear.y, quadratic_slope(slice + SLICE_XY, s),
             0.5 * FMA(shear.x, xx - yy, 0.5 * (gradient.xx + gradient.yy) * (xx + yy)));
}

/* Xsuite makes a slice round where the squared difference of its principal variances is below
 * `singular`. Here that needs them within 1% of their mean too, or nanometre beams would be made
 * round. */
INLINE struct symmetric covariance_at(op_pointer slice, real s, scalar singular) {
  struct symmetric c = {quadratic(slice + SLICE_XX, s), quadratic(slice + SLICE_XY, s),
                        quadratic(slice + SLICE_YY, s)};
  const real mean = 0.5 * (c.xx + c.yy);
  const real square = FMA(c.xx - mean, c.xx - mean, c.xy * c.xy);
  const mask is_round = LESS(square, 0.25 * singular) & LESS(square, 1e-4 * mean * mean);
  c.xx = CHOOSE(is_round, mean, c.xx);
  c.yy = CHOOSE(is_round, mean, c.yy);
  c.xy = CHOOSE(is_round, 0.0, c.xy);
  return c;
}

#ifdef SXL_DERIVATIVES
/* A slice that is made round still changes its shape as its covariance does. */
INLINE struct gaussian_field smooth_slice_field(const struct gaussian *beam, op_pointer slice,
                                                real s, struct transverse offset) {
  const struct symmetric c = covariance_of(beam);
  const struct symmetric covariance = {DIFFERENTIATED_AS(c.xx, quadratic(slice + SLICE_XX, s)),
                                       DIFFERENTIATED_AS(c.xy, quadratic(slice + SLICE_XY, s)),
                                       DIFFERENTIATED_AS(c.yy, quadratic(slice + SLICE_YY, s))};
  return integrate_gaussian_field(covariance, offset);
}
#endif

/* `response` is the kick for each volt of the field's integral. */
INLINE void collide_with_slice(real *v, real response, op_pointer k, op_pointer slice) {
  const op_pointer centre = slice + SLICE_CENTRE;
  const real s = 0.5 * (v[FIELD_ZETA] - centre[FIELD_ZETA].number);
  const struct gaussian beam = gaussian_of(covariance_at(slice, s, k[COLLISION_SINGULAR].number),
                                           k[COLLISION_ROUND_WITHIN].number);
  const real px = v[FIELD_PX] - centre[FIELD_PX].number;
  const real py = v[FIELD_PY] - centre[FIELD_PY].number;
  const struct transverse offset = {FMA(s, px, v[FIELD_X] - centre[FIELD_X].number),
                                    FMA(s, py, v[FIELD_Y] - centre[FIELD_Y].number)};
  const struct gaussian_field found =
      gaussian_field_at(&beam, turned(offset, beam.tilt.cos, -beam.tilt.sin));

  const real strength = response * slice[SLICE_STRENGTH].number;
  struct transverse kick = turned(found.field, strength * beam.tilt.cos, strength * beam.tilt.sin);
  real slope = potential_slope(found.gradient, beam.tilt, slice, s);
#ifdef SXL_DERIVATIVES
  const struct gaussian_field smooth = smooth_slice_field(&beam, slice, s, offset);
  const struct phasor upright = {SPLAT(1.0), SPLAT(0.0)};
  kick.x = DIFFERENTIATED_AS(kick.x, strength * smooth.field.x);
  kick.y = DIFFERENTIATED_AS(kick.y, strength * smooth.field.y);
  slope = DIFFERENTIATED_AS(slope, potential_slope(smooth.gradient, upright, slice, s));
#endif
  const real work = FMA(kick.x, FMA(0.5, kick.x, px), kick.y * FMA(0.5, kick.y, py));
  v[FIELD_DELTA] += 0.5 * FMA(strength, slope, work);
  v[FIELD_X] = FMA(-s, kick.x, v[FIELD_X]);
  v[FIELD_Y] = FMA(-s, kick.y, v[FIELD_Y]);
  v[FIELD_PX] += kick.x;
  v[FIELD_PY] += kick.y;
}

INLINE void map_collision(struct particle *p, const struct call *call) {
  const op_pointer k = call->operands;
  const struct crossing crossing = {k[COLLISION_COS].number, k[COLLISION_SIN].number,
                                    k[COLLISION_SECANT].number, k[COLLISION_PLANE_X].number,
                                    k[COLLISION_PLANE_Y].number};
  const real pzeta = p->now[FIELD_DELTA] * (2.0 + p->now[FIELD_DELTA]) / (1.0 + p->energy);
  const real response = call->q0 * p->chi / p->now[FIELD_P0C];
  real v[SXL_PHASE_SPACE];
  UNROLLED for (int i = 0; i < SXL_PHASE_SPACE; ++i) {
    v[i] = (i == FIELD_DELTA ? pzeta : p->now[i]) - k[COLLISION_ORIGIN + i].number;
  }
  boost(v, crossing);
  for (int slice = COLLISION_SLICES; slice < call->count; slice += SLICE_WORDS) {
    collide_with_slice(v, response, k, k + slice);
  }
  undo_boost(v, crossing);
  UNROLLED for (int i = 0; i < SXL_PHASE_SPACE; ++i) {
    v[i] = FMA(-p->chi, k[COLLISION_SUBTRACT + i].number, v[i]) + k[COLLISION_ORIGIN + i].number;
  }
  UNROLLED for (int i = 0; i < FIELD_DELTA; ++i) {
    p->now[i] = v[i];
  }
  add_ptau(p, p->beta0 * (v[FIELD_DELTA] - pzeta));
}

#endif
