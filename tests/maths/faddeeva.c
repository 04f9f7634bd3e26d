/* The Faddeeva function against its series, summed by MPFR. */
#include "support/support.h"

#include "kernels/math/faddeeva.h"

#include <complex.h>
#include <mpfr.h>
#include <stdio.h>

enum { BITS = 192, TERMS = 200 };

/* With w(i t) = sum (-t)^n / Gamma(1 + n / 2), this is the part of sqrt(pi) w for even or odd n. */
static void add_taylor_terms(mpfr_t sum[2], double re, double im, int odd) {
  MPFR_DECL_INIT(term_re, BITS);
  MPFR_DECL_INIT(term_im, BITS);
  MPFR_DECL_INIT(cross, BITS);
  MPFR_DECL_INIT(straight, BITS);
  mpfr_const_pi(cross, MPFR_RNDN);
  mpfr_sqrt(term_re, cross, MPFR_RNDN);
  if (odd) {
    mpfr_set_d(term_re, -2 * re, MPFR_RNDN);
  }
  mpfr_set_d(term_im, odd ? -2 * im : 0, MPFR_RNDN);
  for (int n = odd; n < 2 * TERMS; n += 2) {
    mpfr_add(sum[0], sum[0], term_re, MPFR_RNDN);
    mpfr_add(sum[1], sum[1], term_im, MPFR_RNDN);
    for (int factor = 0; factor < 2; ++factor) {
      mpfr_mul_d(cross, term_re, im, MPFR_RNDN);
      mpfr_mul_d(straight, term_im, im, MPFR_RNDN);
      mpfr_mul_d(term_re, term_re, re, MPFR_RNDN);
      mpfr_mul_d(term_im, term_im, re, MPFR_RNDN);
      mpfr_sub(term_re, term_re, straight, MPFR_RNDN);
      mpfr_add(term_im, term_im, cross, MPFR_RNDN);
    }
    mpfr_div_d(term_re, term_re, 1 + 0.5 * n, MPFR_RNDN);
    mpfr_div_d(term_im, term_im, 1 + 0.5 * n, MPFR_RNDN);
  }
}

/* sqrt(pi) w(i t), and its derivative. Beyond 7, the asymptotic series is good to 1e-19. */
static long double complex exactly(double re, double im, long double complex *slope) {
  const long double complex t = re + I * (long double)im;
  if (cabsl(t) > 7) {
    long double complex rest = 0;
    for (int n = 45; n > 0; --n) {
      rest = -(n - 0.5L) / (t * t) * (1 + rest);
    }
    *slope = 2 * rest;
    return (1 + rest) / t;
  }
  mpfr_t sum[2];
  for (int i = 0; i < 2; ++i) {
    mpfr_init2(sum[i], BITS);
    mpfr_set_zero(sum[i], 1);
  }
  add_taylor_terms(sum, re, im, 0);
  add_taylor_terms(sum, re, im, 1);
  const long double complex g = mpfr_get_ld(sum[0], MPFR_RNDN) + I * mpfr_get_ld(sum[1], MPFR_RNDN);
  mpfr_clear(sum[0]);
  mpfr_clear(sum[1]);
  *slope = 2 * (t * g - 1);
  return g;
}

static double relative_error(struct complex_real actual, long double complex expected) {
  return (double)(cabsl(actual.re + I * actual.im - expected) / cabsl(expected));
}

HOST_TEST(the_faddeeva_function_is_within_1e_12) {
  double worst[2] = {0};
  for (uint64_t i = 0; i < 1200; ++i) {
    /* Half lie on the real axis of w, where an analytic error is greatest. */
    const double size = i % 4 < 3 ? 6 * (1 + noise(i)) : pow(10, 12 * noise(i));
    const double angle = (double)PI / 2 * noise(~i);
    const struct complex_real t = {i % 2 ? size * cos(angle) : 0, i % 2 ? size * sin(angle) : size};
    struct complex_real values[2];
    struct complex_real slopes[2];
    faddeeva_pair((struct complex_real[]){t, {t.re, -t.im}}, FADDEEVA_REACH, values, slopes);
    long double complex slope = 0;
    const long double complex value = exactly(t.re, t.im, &slope);
    const double errors[2] = {relative_error(values[0], value), relative_error(slopes[0], slope)};
    context("t = %g%+gi", t.re, t.im);
    EXPECT_NEAR(errors[0], 0, 1e-12);
    EXPECT_NEAR(errors[1], 0, 1e-10);
    ck_assert(values[1].re == values[0].re && values[1].im == -values[0].im);
    worst[0] = fmax(worst[0], errors[0]);
    worst[1] = fmax(worst[1], errors[1]);
  }
  printf("Faddeeva       worst relative error: %.2g, and %.2g in its slope\n", worst[0], worst[1]);
  mpfr_free_cache();
}

HOST_TEST(the_faddeeva_function_has_its_known_values) {
  struct complex_real values[2];
  struct complex_real slopes[2];
  faddeeva_pair((struct complex_real[]){{0, -1}, {NAN, 0}}, FADDEEVA_REACH, values, slopes);
  EXPECT_NEAR(values[0].re / sqrtl(PI), 0.367879441171442, 1e-12);
  EXPECT_NEAR(values[0].im / sqrtl(PI), 0.607157705841394, 1e-12);
  ck_assert(isnan(values[1].re) && isnan(values[1].im));
}
