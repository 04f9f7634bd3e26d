/* Maps that act on the slopes dx/ds and dy/ds, as those of TRANSPORT and elegant do. They are
 * truncated series, and so are not symplectic. */
#ifndef SXL_KERNELS_MAPS_SLOPES_H
#define SXL_KERNELS_MAPS_SLOPES_H

#include "kernels/maps/transfer.h"

/* The operands of an edge. Those after the softening are of the second order. */
enum {
  SLOPE_EDGE_FIELD,
  SLOPE_EDGE_TANGENT,
  SLOPE_EDGE_FACE,
  SLOPE_EDGE_SOFTENING,
  SLOPE_EDGE_SIDE, /* 1 at the entrance and -1 at the exit; 0 for an edge of the first order. */
  SLOPE_EDGE_T211, /* Brown's coefficients, which go as the square of the response. */
  SLOPE_EDGE_T233,
  SLOPE_EDGE_T413
};

/* Brown's edge (SLAC-75), with each particle's own curvature. */
INLINE void op_slope_edge(struct ray *rays, real *loss_codes, op_pointer op) {
  (void)loss_codes;
  const op_pointer k = op + 1;
  const scalar tangent = k[SLOPE_EDGE_TANGENT].number;
  const scalar side = k[SLOPE_EDGE_SIDE].number;
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    const real x = r->x;
    const real y = r->y;
    const real secant = 1.0 / root(1.0 - FMA(r->u, r->u, r->v * r->v));
    const real a = r->u * secant;
    const real c = r->v * secant;
    const real h = k[SLOPE_EDGE_FIELD].number * r->response;
    real vertical = SPLAT(tangent);
    if (k[SLOPE_EDGE_SOFTENING].number != 0.0) {
      /* In elegant's edge of the second order, the softening grows with the momentum. */
      const real factor = side == 0.0 ? r->response : 1.0 / r->response;
      const struct phasor face =
          sxl_phasor(FMA(-k[SLOPE_EDGE_SOFTENING].number, factor, k[SLOPE_EDGE_FACE].number));
      vertical = face.sin / face.cos;
    }
    real slope_x = FMA(h * tangent, x, a);
    real slope_y = FMA(-h * vertical, y, c);
    if (side != 0.0) {
      const real stretch = side * tangent * tangent * h;
      const real bulge = FMA(side, h, stretch);
      const real square = r->response * r->response;
      const real lens = FMA(k[SLOPE_EDGE_T211].number * x, x, k[SLOPE_EDGE_T233].number * y * y);
      slope_x += FMA(square, lens, stretch * FMA(x, a, -(y * c)));
      slope_y +=
          FMA(square * k[SLOPE_EDGE_T413].number, x * y, -FMA(stretch * x, c, bulge * a * y));
      r->x = FMA(0.5, FMA(bulge * y, y, -(stretch * x * x)), x);
      r->y = FMA(stretch * x, y, y);
    }
    const real cosine = 1.0 / root(FMA(slope_x, slope_x, FMA(slope_y, slope_y, 1.0)));
    r->u = slope_x * cosine;
    r->v = slope_y * cosine;
  }
}

/* A Taylor map in x, dx/ds, y, dy/ds, the excess path length and delta. */
INLINE void map_slope_taylor(struct particle *p, const struct call *call) {
  const real px = p->now[FIELD_PX];
  const real py = p->now[FIELD_PY];
  const real forward = root(FMA(p->momentum, p->momentum, -FMA(px, px, py * py)));
  real in[SXL_PHASE_SPACE];
  in[FIELD_X] = p->now[FIELD_X];
  in[FIELD_PX] = px / forward;
  in[FIELD_Y] = p->now[FIELD_Y];
  in[FIELD_PY] = py / forward;
  in[FIELD_ZETA] = -p->now[FIELD_ZETA] / p->slowness;
  in[FIELD_DELTA] = p->now[FIELD_DELTA];
  real out[SXL_PHASE_SPACE];
  evaluate_taylor(in, call, out);

  p->now[FIELD_ZETA] = FMA(in[FIELD_ZETA] - out[FIELD_ZETA], p->slowness, p->now[FIELD_ZETA]);
  p->now[FIELD_DELTA] = out[FIELD_DELTA];
  derive_energy(p);
  const real slopes = FMA(out[FIELD_PX], out[FIELD_PX], out[FIELD_PY] * out[FIELD_PY]);
  const real new_forward = p->momentum / root(1.0 + slopes);
  p->now[FIELD_X] = out[FIELD_X];
  p->now[FIELD_PX] = out[FIELD_PX] * new_forward;
  p->now[FIELD_Y] = out[FIELD_Y];
  p->now[FIELD_PY] = out[FIELD_PY] * new_forward;
}

/* Puts the slopes in the place of px and py. With the operand -1 and not 1, it undoes that. */
INLINE void map_slopes(struct particle *p, const struct call *call) {
  const real square = FMA(p->now[FIELD_PX], p->now[FIELD_PX], p->now[FIELD_PY] * p->now[FIELD_PY]);
  const real factor = call->operands[0].number > 0.0
                          ? 1.0 / root(FMA(p->momentum, p->momentum, -square))
                          : p->momentum / root(1.0 + square);
  p->now[FIELD_PX] *= factor;
  p->now[FIELD_PY] *= factor;
}

#endif
