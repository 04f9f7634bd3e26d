/* The transverse field of a Gaussian beam, after Bassetti and Erskine (CERN-ISR-TH/80-06). It is
 * the gradient of a potential that far away is log(r). One formula serves flat and round beams. */
#ifndef SXL_KERNELS_MAPS_GAUSSIAN_FIELD_H
#define SXL_KERNELS_MAPS_GAUSSIAN_FIELD_H

#include "kernels/math/faddeeva.h"
#include "kernels/math/maths.h"
#include "kernels/state/particle.h"

struct transverse {
  real x, y;
};

struct symmetric {
  real xx, xy, yy;
};

/* The sizes along the principal axes, and the direction of the major one. */
struct gaussian {
  struct phasor tilt;
  real major, minor, inverse_major, inverse_minor;
  real reach; /* As faddeeva_pair() takes it. */
};

/* Finds the principal axes from the covariance. Sizes that differ by less than `round_within` are
 * replaced by their mean. */
INLINE struct gaussian gaussian_of(struct symmetric covariance, scalar round_within) {
  const real difference = covariance.xx - covariance.yy;
  const real coupling = 2.0 * covariance.xy;
  const real spread = root(FMA(difference, difference, coupling * coupling));
  const real largest = 0.5 * (covariance.xx + covariance.yy + spread);
  const real determinant = FMA(covariance.xx, covariance.yy, -(covariance.xy * covariance.xy));
  const real major = root(largest);
  const real minor = root(determinant / largest);
  const mask is_round = LESS(major - minor, round_within) | LESS(major, minor);

  struct gaussian beam;
  beam.major = CHOOSE(is_round, 0.5 * (major + minor), major);
  beam.minor = CHOOSE(is_round, beam.major, minor);
  const real inverse_area = 1.0 / (beam.major * beam.minor);
  beam.inverse_major = beam.minor * inverse_area;
  beam.inverse_minor = beam.major * inverse_area;
  beam.reach = FADDEEVA_REACH * root(2.0 * (beam.major - beam.minor) * (beam.major + beam.minor));

  const real along = CHOOSE(EQUAL(spread, 0.0), 1.0, spread + magnitude(difference));
  const real tangent = coupling / along;
  const real near_axis = 1.0 / root(FMA(tangent, tangent, 1.0));
  const mask tall = LESS(difference, 0.0);
  beam.tilt.cos = CHOOSE(tall, tangent * near_axis, near_axis);
  beam.tilt.sin = CHOOSE(tall, near_axis, tangent * near_axis);
  return beam;
}

INLINE struct transverse turned(struct transverse a, real cos, real sin) {
  const struct transverse b = {FMA(cos, a.x, -(sin * a.y)), FMA(sin, a.x, cos * a.y)};
  return b;
}

/* The field and its derivatives, along the principal axes. */
struct gaussian_field {
  struct transverse field;
  struct symmetric gradient;
};

/* The two terms of the full formula cancel at the centre. Within this square of the distance, in
 * sigmas, a series takes over; they meet to 2e-13 of the greatest field. */
#define GAUSSIAN_CORE 2e-5

/* `at` is in sigmas. The series leaves out gradient.yy. */
INLINE void use_core_series(const struct gaussian *beam, struct transverse at, mask inside,
                            struct gaussian_field *result) {
  const real inverse_sum = 1.0 / (beam->major + beam->minor);
  const real major = 0.5 * beam->major * inverse_sum;
  const real minor = 0.5 * beam->minor * inverse_sum;
  const real xx = at.x * at.x;
  const real yy = at.y * at.y;
  const real bend_x = xx * (0.5 + major);
  const real bend_y = yy * (0.5 + minor);
  const real flat_x = inverse_sum * FMA(-yy, minor, 1.0);
  const real flat_y = inverse_sum * FMA(-xx, major, 1.0);
  const real third = inverse_sum * (1.0 / 3.0);
  result->field.x = CHOOSE(inside, at.x * FMA(-third, bend_x, flat_x), result->field.x);
  result->field.y = CHOOSE(inside, at.y * FMA(-third, bend_y, flat_y), result->field.y);
  result->gradient.xx =
      CHOOSE(inside, beam->inverse_major * FMA(-inverse_sum, bend_x, flat_x), result->gradient.xx);
  result->gradient.xy =
      CHOOSE(inside, -(at.x * inverse_sum) * (at.y * inverse_sum), result->gradient.xy);
}

INLINE real odd_in(real argument, real value) {
  return CHOOSE(LESS(argument, 0.0), -value, CHOOSE(EQUAL(argument, 0.0), 0.0, value));
}

/* `at` is along the principal axes. A gradient that is not read costs nothing. */
INLINE struct gaussian_field gaussian_field_at(const struct gaussian *beam, struct transverse at) {
  const struct transverse sigmas = {at.x * beam->inverse_major,
                                    magnitude(at.y) * beam->inverse_minor};
  const real square = FMA(sigmas.x, sigmas.x, sigmas.y * sigmas.y);
  const real density = sxl_exp(-0.5 * square);
  const struct complex_real t[2] = {{magnitude(at.y), -at.x},
                                    {beam->major * sigmas.y, -beam->minor * sigmas.x}};
  struct complex_real g[2];
  struct complex_real slopes[2];
  faddeeva_pair(t, beam->reach, g, slopes);

  struct gaussian_field result;
  result.field.x = FMA(-density, g[1].im, g[0].im);
  result.field.y = FMA(-density, g[1].re, g[0].re);
  const real falloff = density * beam->inverse_major;
  result.gradient.xx =
      FMA(falloff, FMA(sigmas.x, g[1].im, beam->minor * slopes[1].re), -slopes[0].re);
  result.gradient.xy =
      FMA(falloff, FMA(sigmas.x, g[1].re, -(beam->minor * slopes[1].im)), slopes[0].im);
  const mask inside = LESS(square, GAUSSIAN_CORE);
  if (ANY_LANE(inside)) {
    use_core_series(beam, sigmas, inside, &result);
  }
  result.field.y = odd_in(at.y, result.field.y);
  result.gradient.xy = odd_in(at.y, result.gradient.xy);
  result.gradient.yy = FMA(falloff, beam->inverse_minor, -result.gradient.xx); /* Gauss's law */
  return result;
}

#ifdef SXL_DERIVATIVES
/* The formula above is singular for a round beam, and its series ends early. So derivatives come
 * from an integral, which lib/derivatives defines. It takes and gives all along x and y. */
static struct gaussian_field integrate_gaussian_field(struct symmetric covariance,
                                                      struct transverse at);
static struct transverse smooth_gaussian_field(const struct gaussian *beam,
                                               const struct gaussian_field *found,
                                               struct transverse at);

INLINE struct symmetric covariance_of(const struct gaussian *beam) {
  const real narrow = beam->minor * beam->minor;
  const real excess = (beam->major - beam->minor) * (beam->major + beam->minor);
  const struct phasor tilt = beam->tilt;
  const struct symmetric covariance = {FMA(excess * tilt.cos, tilt.cos, narrow),
                                       excess * tilt.cos * tilt.sin,
                                       FMA(excess * tilt.sin, tilt.sin, narrow)};
  return covariance;
}
#endif

/* The operands that describe a beam whose shape is the same for every particle. */
enum {
  GAUSSIAN_X,
  GAUSSIAN_Y,
  GAUSSIAN_COS,
  GAUSSIAN_SIN,
  GAUSSIAN_MAJOR,
  GAUSSIAN_MINOR,
  GAUSSIAN_INVERSE_MAJOR,
  GAUSSIAN_INVERSE_MINOR,
  GAUSSIAN_REACH,
  GAUSSIAN_WORDS
};

/* Gives the same bits on the host and on a device. */
INLINE void write_gaussian(double *operands, struct transverse centre, struct symmetric covariance,
                           double round_within) {
  const struct gaussian beam = gaussian_of(covariance, round_within);
  operands[GAUSSIAN_X] = first_lane(centre.x);
  operands[GAUSSIAN_Y] = first_lane(centre.y);
  operands[GAUSSIAN_COS] = first_lane(beam.tilt.cos);
  operands[GAUSSIAN_SIN] = first_lane(beam.tilt.sin);
  operands[GAUSSIAN_MAJOR] = first_lane(beam.major);
  operands[GAUSSIAN_MINOR] = first_lane(beam.minor);
  operands[GAUSSIAN_INVERSE_MAJOR] = first_lane(beam.inverse_major);
  operands[GAUSSIAN_INVERSE_MINOR] = first_lane(beam.inverse_minor);
  operands[GAUSSIAN_REACH] = first_lane(beam.reach);
}

/* Adds `strength` times the field to the slopes. */
LONG_MAP void gaussian_kick(struct ray *ray, real strength, op_pointer k) {
  const struct gaussian beam = {{SPLAT(k[GAUSSIAN_COS].number), SPLAT(k[GAUSSIAN_SIN].number)},
                                SPLAT(k[GAUSSIAN_MAJOR].number),
                                SPLAT(k[GAUSSIAN_MINOR].number),
                                SPLAT(k[GAUSSIAN_INVERSE_MAJOR].number),
                                SPLAT(k[GAUSSIAN_INVERSE_MINOR].number),
                                SPLAT(k[GAUSSIAN_REACH].number)};
  const struct transverse offset = {ray->x - k[GAUSSIAN_X].number, ray->y - k[GAUSSIAN_Y].number};
  const struct gaussian_field found =
      gaussian_field_at(&beam, turned(offset, beam.tilt.cos, -beam.tilt.sin));
  const struct transverse field = turned(found.field, beam.tilt.cos, beam.tilt.sin);
#ifdef SXL_DERIVATIVES
  const struct transverse smooth = smooth_gaussian_field(&beam, &found, offset);
#endif
  ray->u = FMA(strength, DIFFERENTIATED_AS(field.x, smooth.x), ray->u);
  ray->v = FMA(strength, DIFFERENTIATED_AS(field.y, smooth.y), ray->v);
}

#endif
