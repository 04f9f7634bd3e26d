/* The Taylor coefficients of the functions that a tape has nodes for. */
#ifndef SXL_DERIVATIVES_EXPANSIONS_HPP
#define SXL_DERIVATIVES_EXPANSIONS_HPP

#include "derivatives/plain.hpp"

extern "C" {
#include "derivatives/tape.h"
}

namespace plain {

/* The terms of a power series beyond the coefficient's own, which are enough at any order up to 40
 * for the arguments that the maps give. */
enum { FURTHER_TERMS = 96 };

/* Expands the sum of a(n) x^n, where a(0) = first and a(n) = ratio(n) a(n - 1). */
template <class Ratio>
INLINE void expand_power_series(double first, Ratio ratio, real at, int order, int further,
                                real *f) {
  for (int k = 0; k <= order; ++k) {
    real sum = splat(1.0);
    for (int n = further; n > 0; --n) {
      sum = 1.0 + sum * at * (ratio(n + k) * (n + k) / n);
    }
    f[k] = first * sum;
    first *= ratio(k + 1);
  }
}

INLINE void expand_wave(real value, real slope, int order, real *f) {
  for (int k = 0; k <= order; ++k) {
    f[k] = k == 0 ? value : k == 1 ? slope : f[k - 2] * (-1.0 / (k * (k - 1)));
  }
}

/* The coefficients d of the derivative follow from (1 + x^2) d = 1. */
INLINE void expand_atan(real at, int order, real *f) {
  const real scale = 1.0 / (1.0 + at * at);
  real d = scale;
  real before = splat(0.0);
  f[0] = sxl_atan2(at, splat(1.0));
  for (int k = 1; k <= order; ++k) {
    f[k] = d / (double)k;
    const real next = -scale * (2.0 * at * d + before);
    before = d;
    d = next;
  }
}

OPERATOR void expand(enum sxl_node_kind kind, real at, int order, real *f,
                     int further = FURTHER_TERMS) {
  switch (kind) {
  case NODE_ROOT:
    f[0] = square_root(at);
    for (int k = 1; k <= order; ++k) {
      f[k] = f[k - 1] * ((1.5 - k) / k) / at;
    }
    return;
  case NODE_EXP:
    f[0] = sxl_exp(at);
    for (int k = 1; k <= order; ++k) {
      f[k] = f[k - 1] * (1.0 / k);
    }
    return;
  case NODE_LOG:
    f[0] = sxl_log(at);
    for (int k = 1; k <= order; ++k) {
      f[k] = (k == 1 ? splat(1.0) : f[k - 1] * ((1.0 - k) / k)) / at;
    }
    return;
  case NODE_SIN:
    return expand_wave(sxl_phasor(at).sin, sxl_phasor(at).cos, order, f);
  case NODE_COS:
    return expand_wave(sxl_phasor(at).cos, -sxl_phasor(at).sin, order, f);
  case NODE_ATAN:
    return expand_atan(at, order, f);
  case NODE_ATAN_RATIO:
    return expand_power_series(
        1.0, [](int n) { return (1.0 - 2 * n) / (2 * n + 1); }, at, order, further, f);
  default:
    const int index = kind - NODE_STUMPFF_0;
    return expand_power_series(
        index < 2 ? 1.0 : 1.0 / (index * (index - 1)),
        [index](int n) { return -1.0 / ((2 * n + index) * (2 * n + index - 1)); }, at, order,
        further, f);
  }
}

} // namespace plain

#endif
