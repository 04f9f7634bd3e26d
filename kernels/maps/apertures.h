/* Tests of position and momentum. They only pass verdicts: the end of the step acts on them. A
 * point on the boundary survives, except on a polygon's, which is half-open. NaN passes, to be
 * caught there. */
#ifndef SXL_KERNELS_MAPS_APERTURES_H
#define SXL_KERNELS_MAPS_APERTURES_H

#include "kernels/maps/thin.h"

INLINE mask outside_interval(real value, op_pointer bounds) {
  return LESS(value, bounds[0].number) | LESS(bounds[1].number, value);
}

/* `shape` is a^2, b^2 and their product. */
INLINE mask outside_ellipse(real x, real y, op_pointer shape) {
  return LESS(shape[2].number, FMA(x * x, shape[1].number, y * y * shape[0].number));
}

/* length, verdict, min_x, max_x, min_y, max_y */
INLINE void op_rectangle(struct ray *rays, real *loss_codes, op_pointer op) {
  drift(rays, op[1].number);
  EACH_WAY (w) {
    const mask outside = outside_interval(rays[w].x, op + 3) | outside_interval(rays[w].y, op + 5);
    mark_lost(&loss_codes[w], outside, op[2].number);
  }
}

/* length, verdict, a^2, b^2, a^2 b^2 */
INLINE void op_ellipse(struct ray *rays, real *loss_codes, op_pointer op) {
  drift(rays, op[1].number);
  EACH_WAY (w) {
    mark_lost(&loss_codes[w], outside_ellipse(rays[w].x, rays[w].y, op + 3), op[2].number);
  }
}

/* verdict, the rectangle of the corners' centres, a^2, b^2, a^2 b^2. Rounds off a rectangle. */
INLINE void op_corners(struct ray *rays, real *loss_codes, op_pointer op) {
  EACH_WAY (w) {
    const real dx = larger(op[2].number - rays[w].x, rays[w].x - op[3].number);
    const real dy = larger(op[4].number - rays[w].y, rays[w].y - op[5].number);
    const mask in_corner = LESS(0.0, dx) & LESS(0.0, dy);
    mark_lost(&loss_codes[w], in_corner & outside_ellipse(dx, dy, op + 6), op[1].number);
  }
}

/* length, verdict, limit */
INLINE void op_global_limit(struct ray *rays, real *loss_codes, op_pointer op) {
  drift(rays, op[1].number);
  EACH_WAY (w) {
    const double limit = op[3].number;
    const mask outside = LESS(limit, magnitude(rays[w].x)) | LESS(limit, magnitude(rays[w].y));
    mark_lost(&loss_codes[w], outside, op[2].number);
  }
}

/* It lies above every true verdict, and below that of a particle that has passed every test. */
#define LOSS_CODE_RECHECK 0x1p62

/* length, verdict, limit, reach, margin. Stands for the tests of the global limit behind several
 * elements. A particle with |x| + reach |u| above the margin may have passed the limit in them. */
INLINE void op_limit_margin(struct ray *rays, real *loss_codes, op_pointer op) {
  drift(rays, op[1].number);
  EACH_WAY (w) {
    const real x = magnitude(rays[w].x);
    const real y = magnitude(rays[w].y);
    const mask is_near = LESS(op[5].number, FMA(op[4].number, magnitude(rays[w].u), x)) |
                         LESS(op[5].number, FMA(op[4].number, magnitude(rays[w].v), y));
    if (ANY_LANE(is_near)) {
      mark_lost(&loss_codes[w], is_near, LOSS_CODE_RECHECK);
      mark_lost(&loss_codes[w], LESS(op[3].number, x) | LESS(op[3].number, y), op[2].number);
    }
  }
}

/* verdict, min_zeta, max_zeta, min_pzeta, max_pzeta */
INLINE void map_longitudinal_limit(struct particle *p, const struct call *call) {
  const op_pointer k = call->operands;
  const mask outside =
      outside_interval(p->now[FIELD_ZETA], k + 1) | outside_interval(ptau_of(p) / p->beta0, k + 3);
  mark_lost(call->loss_code, outside, k[0].number);
}

/* See stream.h; an edge is x and y at its start, y at its end, and dx / dy. A point is inside if a
 * ray from it towards +x crosses an odd number of edges; `scratch` flips sign at each. */
OUTLINE void op_polygon(struct batch *batch, op_pointer op) {
  const op_pointer end = op + POLYGON_EDGES + (int)(SXL_EDGE_WORDS * op->op.count);
  for (int w = 0; w < SXL_WAYS; ++w) {
    const real x = batch->rays[w].x;
    const real y = batch->rays[w].y;
    const mask in_doubt = LESS(op[POLYGON_SAFE_SQUARE].number, FMA(x, x, y * y));
    if (!ANY_LANE(in_doubt)) {
      continue;
    }
    real parity = op[POLYGON_IS_FIRST].number != 0.0 ? SPLAT(1.0) : batch->particles[w].scratch;
    for (op_pointer edge = op + POLYGON_EDGES; edge != end; edge += SXL_EDGE_WORDS) {
      const mask spans = LESS(y, edge[1].number) ^ LESS(y, edge[2].number);
      const real crossing = FMA(y - edge[1].number, edge[3].number, edge[0].number);
      parity = CHOOSE(spans & LESS(x, crossing), -parity, parity);
    }
    batch->particles[w].scratch = parity;
    mark_lost(&batch->loss_codes[w], in_doubt & LESS(0.0, parity), op[POLYGON_LOSS_CODE].number);
  }
}

#endif
