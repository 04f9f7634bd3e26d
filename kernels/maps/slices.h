/* Thin magnets of one order. Each op is `count` equal slices, which share their dispatch and all
 * that depends on the particle's energy. Its operands end with the lengths of the drifts before the
 * second slice and the later ones. How slices are grouped into ops changes no bit. */
#ifndef SXL_KERNELS_MAPS_SLICES_H
#define SXL_KERNELS_MAPS_SLICES_H

#include "kernels/maps/thin.h"
#include "kernels/math/complex_real.h"

struct slices {
  scalar length;
  op_pointer later;
};

INLINE struct slices slices_of(op_pointer op, int operands) {
  const struct slices slices = {op[1].number, op + 1 + operands};
  return slices;
}

/* Each length is read a slice ahead. After the last, that is the next op's head. */
INLINE scalar take_length(struct slices *slices) {
  const scalar length = slices->length;
  slices->length = (slices->later++)->number;
  return length;
}

/* The operands of kernels/maps/thin.h follow the length of the first drift and a vertical length.
 * Bends leave the vertical plane a drift, so the first op of a row of bends makes that drift for
 * the whole row. */
INLINE void op_thin_bend(struct ray *rays, op_pointer op, int known) {
  const op_pointer k = op + 3;
  const scalar twice_angle = k[BEND_TWICE_ANGLE].number;
  real mismatch[SXL_WAYS];
  real focusing[SXL_WAYS];
  EACH_WAY (w) {
    struct ray *r = &rays[w];
    r->y = FMA(op[2].number, r->v, r->y);
    r->excess_path = FMA(op[2].number, r->v * r->v, r->excess_path);
    mismatch[w] = FMA(-k[BEND_TERMS].number, r->response, k[BEND_ANGLE].number);
    focusing[w] = k[BEND_WEAK_FOCUSING].number * r->response;
  }
  struct slices slices = slices_of(op, 2 + BEND_TERMS + 1);
  REPEAT(known, count_of(op, known), {
    const scalar length = take_length(&slices);
    EACH_WAY (w) {
      struct ray *r = &rays[w];
      r->x = FMA(length, r->u, r->x);
      r->excess_path = FMA(twice_angle, r->x, FMA(length, r->u * r->u, r->excess_path));
      r->u += FMA(-focusing[w], r->x, mismatch[w]);
    }
  })
}

INLINE struct complex_real complex_square(struct complex_real z) {
  return complex_of(FMA(z.re, z.re, -(z.im * z.im)), (z.re + z.re) * z.im);
}

/* (x + iy)^order, for a constant order from 1 to 4. */
INLINE struct complex_real power_of_position(const struct ray *r, int order) {
  const struct complex_real z = {r->x, r->y};
  if (order == 3) {
    const real xx = z.re * z.re;
    const real yy = z.im * z.im;
    return complex_of(z.re * FMA(-3.0, yy, xx), z.im * FMA(3.0, xx, -yy));
  }
  return order == 1 ? z : complex_square(order == 2 ? z : complex_square(z));
}

/* The operand after the length of the first drift is knl / n!. */
INLINE void pass_normal_slices(struct ray *rays, op_pointer op, int known, int order) {
  real strengths[SXL_WAYS];
  EACH_WAY (w) {
    strengths[w] = op[2].number * rays[w].response;
  }
  struct slices slices = slices_of(op, 2);
  REPEAT(known, count_of(op, known), {
    drift(rays, take_length(&slices));
    EACH_WAY (w) {
      struct ray *r = &rays[w];
      const struct complex_real field = power_of_position(r, order);
      r->u = FMA(-strengths[w], field.re, r->u);
      r->v = FMA(strengths[w], field.im, r->v);
    }
  })
}

INLINE void op_thin_quadrupole(struct ray *rays, op_pointer op, int known) {
  pass_normal_slices(rays, op, known, 1);
}

INLINE void op_thin_sextupole(struct ray *rays, op_pointer op, int known) {
  pass_normal_slices(rays, op, known, 2);
}

INLINE void op_thin_octupole(struct ray *rays, op_pointer op, int known) {
  pass_normal_slices(rays, op, known, 3);
}

INLINE void op_thin_decapole(struct ray *rays, op_pointer op, int known) {
  pass_normal_slices(rays, op, known, 4);
}

#endif
