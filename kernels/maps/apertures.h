/* Tests of position and momentum. A test only sets a loss code, and the end of the step acts on
 * that code. A point on the boundary survives, except that a polygon's boundary is half-open. NaN
 * passes every test, and is caught at the end of the step. */
#ifndef SXL_KERNELS_MAPS_APERTURES_H
#define SXL_KERNELS_MAPS_APERTURES_H

#include "kernels/maps/thin.h"

INLINE mask outside_interval(real value, op_pointer bounds) {
  return LESS(value, bounds[0].number) | LESS(bounds[1].number, value);
}

/* An ellipse with the semi-axes a and b is given by a^2, b^2 and a^2 b^2. */
enum { SHAPE_AA, SHAPE_BB, SHAPE_AABB };

INLINE mask outside_ellipse(real x, real y, op_pointer shape) {
  return LESS(shape[SHAPE_AABB].number,
              FMA(x * x, shape[SHAPE_BB].number, y * y * shape[SHAPE_AA].number));
}

enum { RECTANGLE_LOSS_CODE, RECTANGLE_MIN_X, RECTANGLE_MAX_X, RECTANGLE_MIN_Y, RECTANGLE_MAX_Y };

/* A drift, and then a rectangular aperture. */
INLINE void op_rectangle(struct ray *rays, real *loss_codes, op_pointer op) {
  const op_pointer k = op + 2;
  drift(rays, op[1].number);
  EACH_WAY (w) {
    const mask outside = outside_interval(rays[w].x, k + RECTANGLE_MIN_X) |
                         outside_interval(rays[w].y, k + RECTANGLE_MIN_Y);
    mark_lost(&loss_codes[w], outside, k[RECTANGLE_LOSS_CODE].number);
  }
}

enum { ELLIPSE_LOSS_CODE, ELLIPSE_SHAPE };

/* A drift, and then an elliptical aperture. */
INLINE void op_ellipse(struct ray *rays, real *loss_codes, op_pointer op) {
  const op_pointer k = op + 2;
  drift(rays, op[1].number);
  EACH_WAY (w) {
    mark_lost(&loss_codes[w], outside_ellipse(rays[w].x, rays[w].y, k + ELLIPSE_SHAPE),
              k[ELLIPSE_LOSS_CODE].number);
  }
}

/* The bounds are those of the rectangle that the centres of the four ellipses span. */
enum {
  CORNERS_LOSS_CODE,
  CORNERS_MIN_X,
  CORNERS_MAX_X,
  CORNERS_MIN_Y,
  CORNERS_MAX_Y,
  CORNERS_SHAPE
};

/* Rounds off the corners of a rectangular aperture. */
INLINE void op_corners(struct ray *rays, real *loss_codes, op_pointer op) {
  const op_pointer k = op + 1;
  EACH_WAY (w) {
    const real dx =
        larger(k[CORNERS_MIN_X].number - rays[w].x, rays[w].x - k[CORNERS_MAX_X].number);
    const real dy =
        larger(k[CORNERS_MIN_Y].number - rays[w].y, rays[w].y - k[CORNERS_MAX_Y].number);
    const mask in_corner = LESS(0.0, dx) & LESS(0.0, dy);
    mark_lost(&loss_codes[w], in_corner & outside_ellipse(dx, dy, k + CORNERS_SHAPE),
              k[CORNERS_LOSS_CODE].number);
  }
}

/* The test of the global limit has the first two operands, and that of its margin all four. */
enum { LIMIT_LOSS_CODE, LIMIT_BOUND, LIMIT_REACH, LIMIT_MARGIN };

/* A drift, and then a test of |x| and |y| against the global limit. */
INLINE void op_global_limit(struct ray *rays, real *loss_codes, op_pointer op) {
  const op_pointer k = op + 2;
  drift(rays, op[1].number);
  EACH_WAY (w) {
    const scalar limit = k[LIMIT_BOUND].number;
    const mask outside = LESS(limit, magnitude(rays[w].x)) | LESS(limit, magnitude(rays[w].y));
    mark_lost(&loss_codes[w], outside, k[LIMIT_LOSS_CODE].number);
  }
}

/* This code lies above that of every true loss, and below that of a particle that has passed every
 * test. */
#define LOSS_CODE_RECHECK 0x1p62

/* A drift, and then one test that stands for those of the global limit behind several elements.
 * A particle with |x| + reach |u| > margin may have passed the limit in those elements, and is
 * flagged for a recheck. */
INLINE void op_limit_margin(struct ray *rays, real *loss_codes, op_pointer op) {
  const op_pointer k = op + 2;
  drift(rays, op[1].number);
  EACH_WAY (w) {
    const real x = magnitude(rays[w].x);
    const real y = magnitude(rays[w].y);
    const mask is_near =
        LESS(k[LIMIT_MARGIN].number, FMA(k[LIMIT_REACH].number, magnitude(rays[w].u), x)) |
        LESS(k[LIMIT_MARGIN].number, FMA(k[LIMIT_REACH].number, magnitude(rays[w].v), y));
    /* In a GPU's small jobs, a branch takes longer than the tests. */
    if ((SXL_STAGED && SXL_WAYS == 1) || ANY_LANE(is_near)) {
      mark_lost(&loss_codes[w], is_near, LOSS_CODE_RECHECK);
      mark_lost(&loss_codes[w], LESS(k[LIMIT_BOUND].number, x) | LESS(k[LIMIT_BOUND].number, y),
                k[LIMIT_LOSS_CODE].number);
    }
  }
}

enum { CUT_LOSS_CODE, CUT_MIN_ZETA, CUT_MAX_ZETA, CUT_MIN_PZETA, CUT_MAX_PZETA };

INLINE void map_longitudinal_limit(struct particle *p, const struct call *call) {
  const op_pointer k = call->operands;
  const mask outside = outside_interval(p->now[FIELD_ZETA], k + CUT_MIN_ZETA) |
                       outside_interval(ptau_of(p) / p->beta0, k + CUT_MIN_PZETA);
  mark_lost(call->loss_code, outside, k[CUT_LOSS_CODE].number);
}

/* The operands of a polygon, which end with `count` edges. A large polygon takes several ops. */
enum {
  POLYGON_LOSS_CODE, /* Infinite in all but the polygon's last op. */
  POLYGON_IS_FIRST,
  POLYGON_INNER_RADIUS_SQUARED, /* Of a circle about the origin that lies inside, or -1. */
  POLYGON_EDGES
};

/* An edge is x and y at its start, y at its end, and dx / dy. */
enum { POLYGON_EDGE_X, POLYGON_EDGE_Y, POLYGON_EDGE_END_Y, POLYGON_EDGE_SLOPE, POLYGON_EDGE_WORDS };

/* The even-odd rule: a point is inside if the half-line from it towards +x crosses an odd number
 * of edges. The sign of `parity` flips at each crossing, and `scratch` carries it to the next op.
 */
OUTLINE void op_polygon(struct batch *batch, op_pointer op) {
  const op_pointer k = op + 1;
  const op_pointer end = k + POLYGON_EDGES + (int)(POLYGON_EDGE_WORDS * op->op.count);
  for (int w = 0; w < SXL_WAYS; ++w) {
    const real x = batch->rays[w].x;
    const real y = batch->rays[w].y;
    const mask needs_test = LESS(k[POLYGON_INNER_RADIUS_SQUARED].number, FMA(x, x, y * y));
    if (!ANY_LANE(needs_test)) {
      continue;
    }
    real parity = k[POLYGON_IS_FIRST].number != 0.0 ? SPLAT(1.0) : batch->particles[w].scratch;
    for (op_pointer edge = k + POLYGON_EDGES; edge != end; edge += POLYGON_EDGE_WORDS) {
      const mask spans =
          LESS(y, edge[POLYGON_EDGE_Y].number) ^ LESS(y, edge[POLYGON_EDGE_END_Y].number);
      const real crossing = FMA(y - edge[POLYGON_EDGE_Y].number, edge[POLYGON_EDGE_SLOPE].number,
                                edge[POLYGON_EDGE_X].number);
      parity = CHOOSE(spans & LESS(x, crossing), -parity, parity);
    }
    batch->particles[w].scratch = parity;
    mark_lost(&batch->loss_codes[w], needs_test & LESS(0.0, parity), k[POLYGON_LOSS_CODE].number);
  }
}

#endif
