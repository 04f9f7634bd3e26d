/* The kernel of a curve: the wake that a slice of the duration dt leaves in one that follows it by
 * the time t. It is either a sample of the wake, with the conventions of Xwakes at its ends, or the
 * wake's average with a quadratic B-spline. That is centred, so an inductance takes no energy. */
#ifndef SXL_KERNELS_WAKES_CURVES_H
#define SXL_KERNELS_WAKES_CURVES_H

#include "kernels/wakes/plan.h"

/* Falls from 1 at x = 1/2 to 0 at x = 1, with two continuous derivatives. */
INLINE double fading_at(double x) {
  const double u = x < 0.5 ? 0.0 : x > 1.0 ? 1.0 : 2.0 * x - 1.0;
  return 1.0 - u * u * u * (10.0 - u * (15.0 - 6.0 * u));
}

/* ---- Walls ---------------------------------------------------------------------------------- */

/* t^(-3/2) along the beam, and t^(-1/2) across it. */
INLINE double wall_wake(int is_longitudinal, double t) {
  return t > 0.0 ? 1.0 / (sqrt(t) * (is_longitudinal ? t : 1.0)) : 0.0;
}

/* For t^(-3/2) this is Hadamard's finite part, which gives the impedance of the wall. */
INLINE double wall_third_integral(int is_longitudinal, double x) {
  return x > 0.0 ? x * sqrt(x) * (is_longitudinal ? -8.0 / 3.0 : 8.0 / 15.0 * x) : 0.0;
}

/* A spline of this width, in rise times, gives a point charge half of W(0) = Z0 c L / (pi b^2). */
#define NARROWEST_SPLINE 0.554597

/* The formulas diverge where the true wake is still rising, as in Bane and Sands, SLAC-PUB-95-7074.
 * So the spline has a least width, and a bunch whose slices last less than that feels the start of
 * the true transverse wake, which is linear. */
INLINE double wall_kernel(int is_longitudinal, int is_smooth, double rise_time, double t, double dt,
                          int32_t slices) {
  if (!is_smooth) {
    return wall_wake(is_longitudinal, fabs(t) < 0.01 * dt ? 0.01 * dt : t);
  }
  const double narrowest = NARROWEST_SPLINE * rise_time;
  if (!is_longitudinal && slices * dt < narrowest && t < slices * dt) {
    return t > 0.0 ? 2.0 * sqrt(TWO_PI / rise_time) * t / rise_time : 0.0;
  }
  dt = dt > narrowest ? dt : narrowest;
  const double x = t / dt;
  /* Far away, the differences would cancel. The spline has the variance 1/4. */
  if (x > 64.0) {
    return wall_wake(is_longitudinal, t) * (1.0 + (is_longitudinal ? 15.0 : 3.0) / (32.0 * x * x));
  }
  return wall_wake(is_longitudinal, dt) * (wall_third_integral(is_longitudinal, x + 1.5) -
                                           3.0 * wall_third_integral(is_longitudinal, x + 0.5) +
                                           3.0 * wall_third_integral(is_longitudinal, x - 0.5) -
                                           wall_third_integral(is_longitudinal, x - 1.5));
}

/* ---- Tables --------------------------------------------------------------------------------- */

/* The last piece that starts no later than t, or else the first. */
INLINE int64_t piece_at(GLOBAL const double *times, int64_t points, double t) {
  int64_t piece = 0;
  for (int64_t end = points - 1; end - piece > 1;) {
    const int64_t middle = (piece + end) / 2;
    piece = times[middle] <= t ? middle : piece;
    end = times[middle] <= t ? end : middle;
  }
  return piece;
}

INLINE double sampled_table(GLOBAL const double *times, int64_t points, double t, double dt) {
  GLOBAL const double *values = times + points;
  if (fabs(t - times[points - 1]) < 0.5 * dt) {
    return 0.5 * values[points - 1];
  }
  if (fabs(t - times[0]) < 0.5 * dt) {
    return 0.5 * values[0];
  }
  if (t < times[0] || t > times[points - 1]) {
    return 0.0;
  }
  const int64_t i = piece_at(times, points, t);
  return values[i] + (values[i + 1] - values[i]) * ((t - times[i]) / (times[i + 1] - times[i]));
}

INLINE double quadratic_spline(double x) {
  return fabs(x) < 0.5 ? 0.75 - x * x : 0.5 * (1.5 - fabs(x)) * (1.5 - fabs(x));
}

/* Between the points of the table and the knots of the spline the integrand is a cubic, for which
 * Gauss's rule of two points is exact. */
INLINE double averaged_table(GLOBAL const double *times, int64_t points, double t, double dt) {
  GLOBAL const double *values = times + points;
  double sum = 0.0;
  double from = -1.5;
  for (int64_t i = piece_at(times, points, t - 1.5 * dt); from < 1.5 && i + 1 < points;) {
    const double start = (times[i] - t) / dt;
    const double end = (times[i + 1] - t) / dt;
    from = start > from ? start : from;
    const double knot = from < -0.5 ? -0.5 : from < 0.5 ? 0.5 : 1.5;
    const double to = end < knot ? end : knot;
    if (to > from) {
      const double slope = (values[i + 1] - values[i]) / (end - start);
      for (int side = -1; side <= 1; side += 2) {
        const double x = 0.5 * (from + to) + side * 0.28867513459481288225 * (to - from);
        sum += 0.5 * (to - from) * quadratic_spline(x) * (values[i] + slope * (x - start));
      }
      from = to;
    }
    i += !(end > knot);
  }
  return sum;
}

/* ---- Spectra -------------------------------------------------------------------------------- */

/* 2 Re of the integral of S(f) exp(2 pi i f t) df, where S fades out before the highest frequency
 * that the slices hold. Filon's rule is exact where S is linear. */
INLINE double spectrum_kernel(GLOBAL const double *frequencies, int64_t points, double t,
                              double dt) {
  GLOBAL const double *re = frequencies + points;
  GLOBAL const double *im = re + points;
  const double highest = 0.5 / dt;
  double sum = 0.0;
  double from = 0.0;
  for (int64_t i = 0; from < highest && i + 1 < points;) {
    const double step = from < 0.5 * highest ? 0.5 * highest : from + highest / 128.0;
    const double to = frequencies[i + 1] < step ? frequencies[i + 1] : step;
    const double length = frequencies[i + 1] - frequencies[i];
    const double parts[2] = {(from - frequencies[i]) / length, (to - frequencies[i]) / length};
    const double fading[2] = {fading_at(from / highest), fading_at(to / highest)};
    double ends[2][2];
    UNROLLED for (int end = 0; end < 2; ++end) {
      ends[end][0] = fading[end] * (re[i] + parts[end] * (re[i + 1] - re[i]));
      ends[end][1] = fading[end] * (im[i] + parts[end] * (im[i + 1] - im[i]));
    }
    const double cycles = 0.5 * (to - from) * t;
    const double a = TWO_PI * cycles;
    double even = 1.0 - a * a / 6.0 * (1.0 - a * a / 20.0);
    double odd = a / 3.0 * (1.0 - a * a / 10.0 * (1.0 - a * a / 28.0));
    if (fabs(a) > 0.03) {
      const struct unit_phasor across = unit_phasor_of(cycles);
      even = across.sin / a;
      odd = (even - across.cos) / a;
    }
    const struct unit_phasor middle = unit_phasor_of(0.5 * (from + to) * t);
    sum += (to - from) *
           (middle.cos * (even * (ends[0][0] + ends[1][0]) - odd * (ends[1][1] - ends[0][1])) -
            middle.sin * (even * (ends[0][1] + ends[1][1]) + odd * (ends[1][0] - ends[0][0])));
    from = to;
    i += !(frequencies[i + 1] > step);
  }
  return sum;
}

/* ---- Any curve ------------------------------------------------------------------------------ */

OUTLINE double curve_kernel(GLOBAL const double *table, GLOBAL const double *curve, int is_smooth,
                            double t, double dt, int32_t slices) {
  const int shape = (int)curve[CURVE_SHAPE];
  const int64_t points = (int64_t)curve[CURVE_POINTS];
  GLOBAL const double *abscissae = table + (int64_t)curve[CURVE_START];
  if (shape == CURVE_SPECTRUM) {
    return spectrum_kernel(abscissae, points, t, dt);
  }
  if (shape == CURVE_TABLE) {
    return is_smooth ? averaged_table(abscissae, points, t, dt)
                     : sampled_table(abscissae, points, t, dt);
  }
  return wall_kernel(shape == CURVE_LONGITUDINAL_WALL, is_smooth, abscissae[0], t, dt, slices);
}

INLINE GLOBAL const double *curve_in(const struct sxl_wake *wake, const struct worker *worker,
                                     int64_t number) {
  return wake_table(wake, worker) + (int64_t)wake->resonators * RESONATOR_WORDS +
         number * CURVE_WORDS;
}

INLINE double kernel_at(const struct sxl_wake *wake, const struct wake_plan *plan,
                        const struct worker *worker, int64_t number, double distance) {
  GLOBAL const double *curve = curve_in(wake, worker, number);
  const double fading = wake->taper_length > 0.0 ? fading_at(distance / wake->taper_length) : 1.0;
  return fading * curve[TERM_FACTOR] *
         curve_kernel(wake_table(wake, worker), curve, wake->is_smooth, distance / plan->speed,
                      plan->grid.width / plan->speed, wake->slices);
}

#endif
