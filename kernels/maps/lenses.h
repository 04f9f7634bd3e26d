/* Thin lenses whose fields are not polynomials. */
#ifndef SXL_KERNELS_MAPS_LENSES_H
#define SXL_KERNELS_MAPS_LENSES_H

#include "kernels/math/maths.h"
#include "kernels/state/particle.h"

INLINE void kick(struct particle *p, real strength, real along_x, real along_y) {
  p->now[FIELD_PX] = FMA(strength, along_x, p->now[FIELD_PX]);
  p->now[FIELD_PY] = FMA(strength, along_y, p->now[FIELD_PY]);
}

/* The wire has the length L_phy, and its field is integrated over the length L_int. */
enum {
  WIRE_STRENGTH, /* In volt square metres. */
  WIRE_X,
  WIRE_Y,
  WIRE_SUM_SQUARED,       /* (L_int + L_phy)^2 */
  WIRE_DIFFERENCE_SQUARED /* (L_int - L_phy)^2 */
};

INLINE void map_wire(struct particle *p, const struct call *call) {
  const op_pointer k = call->operands;
  const real dx = p->now[FIELD_X] - k[WIRE_X].number;
  const real dy = p->now[FIELD_Y] - k[WIRE_Y].number;
  const real square = FMA(dx, dx, dy * dy);
  const real reach = root(FMA(4.0, square, k[WIRE_SUM_SQUARED].number)) +
                     root(FMA(4.0, square, k[WIRE_DIFFERENCE_SQUARED].number));
  kick(p, -call->q0 * k[WIRE_STRENGTH].number * p->chi / (p->now[FIELD_P0C] * square * reach), dx,
       dy);
}

/* The operands of a hollow electron lens. They end with the enclosed fraction of the current, as a
 * polynomial in the radius in mm, highest power first. With no polynomial, the ring is uniform. */
enum {
  ELENS_STRENGTH, /* In volt metres. */
  ELENS_BETA,     /* Of the electrons. */
  ELENS_INNER_RADIUS,
  ELENS_OUTER_RADIUS,
  ELENS_HOLLOW_KICK_X, /* The kicks inside the inner radius. */
  ELENS_HOLLOW_KICK_Y,
  ELENS_PROFILE
};

INLINE void map_electron_lens(struct particle *p, const struct call *call) {
  const op_pointer k = call->operands;
  const scalar inner = k[ELENS_INNER_RADIUS].number;
  const scalar outer = k[ELENS_OUTER_RADIUS].number;
  const real x = p->now[FIELD_X];
  const real y = p->now[FIELD_Y];
  const real square = FMA(x, x, y * y);
  const real radius = root(square);
  real enclosed = SPLAT(0.0);
  for (int term = ELENS_PROFILE; term < call->count; ++term) {
    enclosed = FMA(enclosed, 1e3 * radius, k[term].number);
  }
  if (call->count == ELENS_PROFILE) {
    enclosed = (square - inner * inner) / (outer * outer - inner * inner);
  }
  enclosed = CHOOSE(LESS(outer, radius), 1.0, enclosed);

  const real speeds = k[ELENS_BETA].number * p->beta0 / p->slowness;
  const real strength = -call->q0 * k[ELENS_STRENGTH].number * enclosed * (1.0 + speeds) *
                        p->momentum / (p->now[FIELD_P0C] * speeds * square);
  const mask hollow = opposite(LESS(inner, radius));
  real kick_x = CHOOSE(hollow, k[ELENS_HOLLOW_KICK_X].number, strength * x);
  real kick_y = CHOOSE(hollow, k[ELENS_HOLLOW_KICK_Y].number, strength * y);
#ifdef SXL_DERIVATIVES
  if (call->count == ELENS_PROFILE && inner == 0.0) {
    /* A solid beam is a linear lens, whose strength above is 0 / 0 on the axis. */
    const real linear = -call->q0 * k[ELENS_STRENGTH].number * (1.0 + speeds) * p->momentum /
                        (p->now[FIELD_P0C] * speeds * (outer * outer));
    kick_x = DIFFERENTIATED_AS(kick_x, CHOOSE(LESS(outer, radius), kick_x, linear * x));
    kick_y = DIFFERENTIATED_AS(kick_y, CHOOSE(LESS(outer, radius), kick_y, linear * y));
  }
#endif
  kick(p, p->chi, kick_x, kick_y);
}

enum {
  NONLINEAR_LENS_STRENGTH, /* knll / cnll */
  NONLINEAR_LENS_SCALE     /* 1 / cnll */
};

/* Danilov and Nagaitsev's potential is Re f(z), for z = (x + iy) / cnll and
 *
 *   f = z asin(z) / sqrt(1 - z^2)        f' = (z + asin(z) / sqrt(1 - z^2)) / (1 - z^2)
 */
INLINE void map_nonlinear_lens(struct particle *p, const struct call *call) {
  const op_pointer k = call->operands;
  const real x = k[NONLINEAR_LENS_SCALE].number * p->now[FIELD_X];
  const real y = k[NONLINEAR_LENS_SCALE].number * p->now[FIELD_Y];
  const real gap_re = FMA(1.0 - x, 1.0 + x, y * y);
  const real gap_im = -2.0 * x * y;
  const real gap_square = FMA(gap_re, gap_re, gap_im * gap_im);
  const real gap = root(gap_square);

  const real major = root(0.5 * (gap + magnitude(gap_re)));
  const real minor = 0.5 * gap_im / major;
  const mask outside = LESS(gap_re, 0.0);
  const real root_re = CHOOSE(outside, magnitude(minor), major);
  const real root_im = CHOOSE(outside, CHOOSE(LESS(gap_im, 0.0), -major, major), minor);

  /* asin(z) = -i log(sqrt(1 - z^2) + i z) */
  const real turned_re = root_re - y;
  const real turned_im = root_im + x;
  const real asin_re = sxl_atan2(turned_im, turned_re);
  const real asin_im = -0.5 * sxl_log(FMA(turned_re, turned_re, turned_im * turned_im));
  const real sum_re = x + FMA(asin_re, root_re, asin_im * root_im) / gap;
  const real sum_im = y + FMA(asin_im, root_re, -(asin_re * root_im)) / gap;
  kick(p, k[NONLINEAR_LENS_STRENGTH].number * p->chi / gap_square,
       -FMA(sum_re, gap_re, sum_im * gap_im), FMA(sum_im, gap_re, -(sum_re * gap_im)));
}

#endif
