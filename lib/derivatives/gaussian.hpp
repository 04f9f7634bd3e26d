/* The field of a Gaussian beam with the covariance S, as an integral that is smooth in S and in the
 * position r. With M the inverse of S + q,
 *
 *   field = integral over q > 0 of M r exp(-r . M r / 2) sqrt(det M) / 2.
 *
 * The points q are constants, so the sum has the integral's derivatives to any order. */
#ifndef SXL_DERIVATIVES_GAUSSIAN_HPP
#define SXL_DERIVATIVES_GAUSSIAN_HPP

#include "derivatives/maps.hpp"

namespace {

/* Gauss and Legendre's rule of 16 points on (-1, 1): each positive point, and its weight. */
static const double legendre_rule[8][2] = {
    {0.09501250983763744, 0.1894506104550685},  {0.2816035507792589, 0.18260341504492358},
    {0.45801677765722737, 0.16915651939500254}, {0.6178762444026438, 0.14959598881657674},
    {0.755404408355003, 0.12462897125553388},   {0.8656312023878318, 0.09515851168249279},
    {0.9445750230732326, 0.062253523938647894}, {0.9894009349916499, 0.027152459411754096}};

/* Each panel but the last ends where the least eigenvalue of S + q has grown by a factor of 4. The
 * limit on their number bounds the work for a particle that is far away, or not finite. */
enum { LEGENDRE_POINTS = 16, MOST_PANELS = 64 };

OUTLINE void add_gaussian_term(struct gaussian_field *sum, const struct symmetric &covariance,
                               const struct transverse &at, plain::real q, plain::real weight) {
  const real xx = covariance.xx + q;
  const real yy = covariance.yy + q;
  const real determinant = 1.0 / FMA(xx, yy, -(covariance.xy * covariance.xy));
  const struct symmetric m = {yy * determinant, -covariance.xy * determinant, xx * determinant};
  const real x = FMA(m.xx, at.x, m.xy * at.y);
  const real y = FMA(m.xy, at.x, m.yy * at.y);
  const real density = 0.5 * weight * root(determinant) * sxl_exp(-0.5 * FMA(x, at.x, y * at.y));
  sum->field.x = FMA(density, x, sum->field.x);
  sum->field.y = FMA(density, y, sum->field.y);
  sum->gradient.xx = FMA(density, FMA(-x, x, m.xx), sum->gradient.xx);
  sum->gradient.xy = FMA(density, FMA(-x, y, m.xy), sum->gradient.xy);
  sum->gradient.yy = FMA(density, FMA(-y, y, m.yy), sum->gradient.yy);
}

static struct gaussian_field integrate_gaussian_field(struct symmetric covariance,
                                                      struct transverse at) {
  const plain::real xx = value_of(covariance.xx);
  const plain::real xy = value_of(covariance.xy);
  const plain::real yy = value_of(covariance.yy);
  const plain::real half_trace = 0.5 * (xx + yy);
  const plain::real greatest =
      half_trace + plain::square_root(0.25 * (xx - yy) * (xx - yy) + xy * xy);
  const plain::real least = (xx * yy - xy * xy) / greatest;
  const plain::real distance = value_of(at.x) * value_of(at.x) + value_of(at.y) * value_of(at.y);
  const plain::real far = 0.5 * greatest + 0.125 * distance;

  struct gaussian_field sum = {{0.0, 0.0}, {0.0, 0.0, 0.0}};
  plain::real start = least;
  for (int panel = 0; panel < MOST_PANELS && ANY_LANE(LESS(start, far)); ++panel) {
    const mask needed = LESS(start, far);
    for (int i = 0; i < LEGENDRE_POINTS; ++i) {
      const double *point = legendre_rule[i / 2];
      const double logarithm = LOG_TWO * (1.0 + (i % 2 ? point[0] : -point[0]));
      const plain::real p = start * plain::sxl_exp(plain::splat(logarithm));
      add_gaussian_term(&sum, covariance, at, p - least,
                        plain::chosen(needed, LOG_TWO * point[1] * p, plain::splat(0.0)));
    }
    start = plain::chosen(needed, 4.0 * start, start);
  }
  /* The last panel reaches to infinity, and is even in the inverse of that eigenvalue. */
  for (int i = 0; i < LEGENDRE_POINTS; ++i) {
    const double *point = legendre_rule[i / 2];
    const double part = 0.5 * (1.0 + (i % 2 ? point[0] : -point[0]));
    add_gaussian_term(&sum, covariance, at, start / part - least,
                      start * (0.5 * point[1] / (part * part)));
  }
  return sum;
}

/* Gives a field with the derivatives of the one that was `found` along the principal axes. */
static struct transverse smooth_gaussian_field(const struct gaussian *beam,
                                               const struct gaussian_field *found,
                                               struct transverse at) {
#ifdef SXL_FIXED_OPERANDS
  /* Only the position varies, so the gradient gives the first derivatives, in far less time. */
  const struct transverse along = turned(at, beam->tilt.cos, -beam->tilt.sin);
  const plain::real xy = value_of(found->gradient.xy);
  const struct transverse field = {FMA(along.x, value_of(found->gradient.xx), along.y * xy),
                                   FMA(along.y, value_of(found->gradient.yy), along.x * xy)};
  return turned(field, beam->tilt.cos, beam->tilt.sin);
#else
  (void)found;
  return integrate_gaussian_field(covariance_of(beam), at).field;
#endif
}

} // namespace

#endif
