/* Thin lenses whose fields are not polynomials. */
#ifndef SXL_KERNELS_MAPS_LENSES_H
#define SXL_KERNELS_MAPS_LENSES_H

#include "kernels/math/maths.h"
#include "kernels/state/particle.h"

INLINE void kick(struct particle *p, real strength, real along_x, real along_y) {
  p->now[FIELD_PX] = FMA(strength, along_x, p->now[FIELD_PX]);
  p->now[FIELD_PY] = FMA(strength, along_y, p->now[FIELD_PY]);
}

/* strength in volt square metres, x and y of the wire, and the squares of the sum and the
 * difference of its length and the length over which its field is integrated. */
INLINE void map_wire(struct particle *p, const struct call *call) {
  const op_pointer k = call->operands;
  const real dx = p->now[FIELD_X] - k[1].number;
  const real dy = p->now[FIELD_Y] - k[2].number;
  const real square = FMA(dx, dx, dy * dy);
  const real reach = root(FMA(4.0, square, k[3].number)) + root(FMA(4.0, square, k[4].number));
  kick(p, -call->q0 * k[0].number * p->chi / (p->now[FIELD_P0C] * square * reach), dx, dy);
}

/* strength in volt metres, the electrons' beta, the inner and outer radii, the kicks in x and y
 * inside the hollow, and the enclosed fraction of the current as a polynomial in the radius in mm.
 * With no polynomial, the ring is uniform. */
INLINE void map_electron_lens(struct particle *p, const struct call *call) {
  const op_pointer k = call->operands;
  const double inner = k[2].number;
  const double outer = k[3].number;
  const real x = p->now[FIELD_X];
  const real y = p->now[FIELD_Y];
  const real square = FMA(x, x, y * y);
  const real radius = root(square);
  real enclosed = SPLAT(0.0);
  for (int term = 6; term < call->count; ++term) {
    enclosed = FMA(enclosed, 1e3 * radius, k[term].number);
  }
  if (call->count == 6) {
    enclosed = (square - inner * inner) / (outer * outer - inner * inner);
  }
  enclosed = CHOOSE(LESS(outer, radius), 1.0, enclosed);

  const real speeds = k[1].number * p->beta0 / p->slowness;
  const real strength = -call->q0 * k[0].number * enclosed * (1.0 + speeds) * p->momentum /
                        (p->now[FIELD_P0C] * speeds * square);
  const mask hollow = opposite(LESS(inner, radius));
  kick(p, p->chi, CHOOSE(hollow, k[4].number, strength * x),
       CHOOSE(hollow, k[5].number, strength * y));
}

/* knll / cnll, 1 / cnll. Danilov and Nagaitsev's potential is the real part of the analytic
 * function z asin(z) / sqrt(1 - z^2), whose derivative is (z + asin(z) / sqrt(1 - z^2)) / (1 -
 * z^2). */
INLINE void map_nonlinear_lens(struct particle *p, const struct call *call) {
  const real x = call->operands[1].number * p->now[FIELD_X];
  const real y = call->operands[1].number * p->now[FIELD_Y];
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
  kick(p, call->operands[0].number * p->chi / gap_square, -FMA(sum_re, gap_re, sum_im * gap_im),
       FMA(sum_im, gap_re, -(sum_re * gap_im)));
}

#endif
