/* Our elementary functions against MPFR. They are not exported, so this compiles them itself. */
#include "support/support.h"

#include "maths/samples.h"

#include <mpfr.h>
#include <stdio.h>

static const char *const names[FUNCTIONS] = {"sin", "cos", "sin of cycles", "cos of cycles",
                                             "exp", "log", "atan2"};

static void find_exactly(mpfr_t exact, enum function function, double a, double b) {
  MPFR_DECL_INIT(first, 53);
  MPFR_DECL_INIT(second, 53);
  mpfr_set_d(first, a, MPFR_RNDN);
  mpfr_set_d(second, b, MPFR_RNDN);
  if (function == SIN_OF_CYCLES || function == COS_OF_CYCLES) {
    /* Whole half cycles come off exactly, so that a zero is a zero. */
    const double cycles = remainder(a, 1.0) + 0.0;
    const bool is_zero = fabs(remainder(cycles, 0.5)) == (function == SIN_OF_CYCLES ? 0.0 : 0.25);
    MPFR_DECL_INIT(radians, 192);
    mpfr_const_pi(radians, MPFR_RNDN);
    mpfr_mul_d(radians, radians, 2.0 * cycles, MPFR_RNDN);
    (function == SIN_OF_CYCLES ? mpfr_sin : mpfr_cos)(exact, radians, MPFR_RNDN);
    mpfr_mul_ui(exact, exact, !is_zero, MPFR_RNDN);
  } else if (function == ATAN2) {
    mpfr_atan2(exact, first, second, MPFR_RNDN);
  } else {
    static int (*const unary[FUNCTIONS])(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t) = {
        [SIN] = mpfr_sin, [COS] = mpfr_cos, [EXP] = mpfr_exp, [LOG] = mpfr_log};
    unary[function](exact, first, MPFR_RNDN);
  }
}

static double error_in_ulp(enum function function, double a, double b, double result) {
  MPFR_DECL_INIT(exact, 64);
  find_exactly(exact, function, a, b);
  const long exponent = mpfr_zero_p(exact) ? DBL_MIN_EXP : mpfr_get_exp(exact);
  mpfr_sub_d(exact, exact, result, MPFR_RNDN);
  mpfr_mul_2si(exact, exact, DBL_MANT_DIG - (exponent > DBL_MIN_EXP ? exponent : DBL_MIN_EXP),
               MPFR_RNDN);
  return fabs(mpfr_get_d(exact, MPFR_RNDN));
}

static double *results_of(evaluator *target, enum function function,
                          const struct samples *samples) {
  double *results = scratch(SAMPLES, sizeof *results);
  target(function, samples, results);
  return results;
}

HOST_TEST(each_function_is_within_2_ulp) {
  for (int function = 0; function < FUNCTIONS; ++function) {
    const struct samples *samples = samples_for(function);
    const double *results = results_of(evaluate_portable, function, samples);
    double worst = 0.0;
    int at = 0;
    for (int i = 0; i < SAMPLES && !isnan(worst); ++i) {
      const double error = error_in_ulp(function, samples->a[i], samples->b[i], results[i]);
      if (!(error <= worst)) {
        worst = error;
        at = i;
      }
    }
    printf("%-14s worst of %d: %.3f ulp, at %a, %a\n", names[function], SAMPLES, worst,
           samples->a[at], samples->b[at]);
    context("%s", names[function]);
    EXPECT_NEAR(worst, 0, 2);
  }
  mpfr_free_cache();
}

static evaluator *backend_evaluator(void) {
  static const struct {
    const char *id;
    evaluator *evaluate;
  } sets[] = {
#ifdef HAVE_X86_KERNELS
      {"cpu:avx512", evaluate_avx512},
      {"cpu:avx2", evaluate_avx2},
#endif
#ifdef HAVE_NEON_KERNELS
      {"cpu:neon", evaluate_neon},
#endif
      {"cpu:portable", evaluate_portable}};
  for (int i = 0; i < COUNT_OF(sets); ++i) {
    if (strcmp(backend->name, sets[i].id) == 0) {
      return sets[i].evaluate;
    }
  }
  ck_assert(backend->is_opencl);
  return evaluate_opencl;
}

DEVICE_TEST(each_function_gives_the_bits_of_portable_c) {
  for (int function = 0; function < FUNCTIONS; ++function) {
    const struct samples *samples = samples_for(function);
    const double *expected = results_of(evaluate_portable, function, samples);
    const double *actual = results_of(backend_evaluator(), function, samples);
    for (int i = 0; i < SAMPLES; ++i) {
      if (to_bits(actual[i]) != to_bits(expected[i])) {
        FAIL("%s of %a, %a is %a, not %a", names[function], samples->a[i], samples->b[i], actual[i],
             expected[i]);
      }
    }
  }
}

DEVICE_TEST(outside_its_range_each_function_does_as_it_says) {
  static const struct {
    enum function function;
    double a, b, result;
  } cases[] = {{SIN, NAN, 0, NAN},
               {COS, NAN, 0, NAN},
               {SIN_OF_CYCLES, NAN, 0, NAN},
               {COS_OF_CYCLES, NAN, 0, NAN},
               {EXP, NAN, 0, NAN},
               {EXP, -708.001, 0, 0},
               {EXP, -INFINITY, 0, 0},
               {EXP, 709.001, 0, INFINITY},
               {EXP, INFINITY, 0, INFINITY},
               {LOG, NAN, 0, NAN},
               {LOG, 0, 0, NAN},
               {LOG, -1, 0, NAN},
               {LOG, 0x1p-1030, 0, NAN},
               {LOG, INFINITY, 0, NAN},
               {ATAN2, NAN, 1, NAN},
               {ATAN2, 1, NAN, NAN},
               {ATAN2, NAN, 0, NAN},
               {ATAN2, 0, 0, 0},
               {ATAN2, -0.0, -1, 2 * HALF_PI}};
  struct samples *samples = scratch(1, sizeof *samples);
  for (int i = 0; i < COUNT_OF(cases); ++i) {
    samples->a[0] = cases[i].a;
    samples->b[0] = cases[i].b;
    const double result = *results_of(backend_evaluator(), cases[i].function, samples);
    ck_assert_msg(isnan(cases[i].result) ? isnan(result) : result == cases[i].result,
                  "%s of %g, %g is %g", names[cases[i].function], cases[i].a, cases[i].b, result);
  }
}
