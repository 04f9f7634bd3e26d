#include "taylor/normal_form/coefficients.h"

#include "kernels/math/maths.h"

#include <string.h>

static int32_t partners_of(const struct sxl_monomials *knobs, int32_t monomial) {
  return knobs->starts[knobs->order - knobs->degrees[monomial] + 1];
}

static void add_number(struct sxl_complex *sum, double factor, struct sxl_complex number) {
  sum->re += factor * number.re;
  sum->im += factor * number.im;
}

bool sxl_coefficient_is_zero(const struct sxl_monomials *knobs, const struct sxl_complex *a) {
  for (int32_t i = 0; i < knobs->count; ++i) {
    if (a[i].re != 0.0 || a[i].im != 0.0) {
      return false;
    }
  }
  return true;
}

void sxl_coefficient_clear(const struct sxl_monomials *knobs, struct sxl_complex *a) {
  memset(a, 0, (size_t)knobs->count * sizeof *a);
}

void sxl_coefficient_copy(const struct sxl_monomials *knobs, struct sxl_complex *out,
                          const struct sxl_complex *a) {
  memcpy(out, a, (size_t)knobs->count * sizeof *a);
}

void sxl_coefficient_conjugate(const struct sxl_monomials *knobs, struct sxl_complex *a) {
  for (int32_t i = 0; i < knobs->count; ++i) {
    a[i].im = -a[i].im;
  }
}

void sxl_coefficient_add(const struct sxl_monomials *knobs, struct sxl_complex *a, double factor,
                         const struct sxl_complex *b) {
  for (int32_t i = 0; i < knobs->count; ++i) {
    add_number(&a[i], factor, b[i]);
  }
}

/* Adds the products of term i of a with all terms of b but its value. They come after term i. */
static void spread(const struct sxl_monomials *knobs, struct sxl_complex *a, int32_t i, double sign,
                   const struct sxl_complex *b) {
  for (int32_t j = 1; j < partners_of(knobs, i); ++j) {
    add_number(&a[sxl_monomial_product(knobs, i, j)], sign, sxl_complex_product(a[i], b[j]));
  }
}

void sxl_coefficient_multiply(const struct sxl_monomials *knobs, struct sxl_complex *a,
                              const struct sxl_complex *b) {
  for (int32_t i = knobs->count - 1; i >= 0; --i) {
    spread(knobs, a, i, 1.0, b);
    a[i] = sxl_complex_product(a[i], b[0]);
  }
}

void sxl_coefficient_divide(const struct sxl_monomials *knobs, struct sxl_complex *a,
                            const struct sxl_complex *b) {
  const double square = sxl_complex_square(b[0]);
  const struct sxl_complex inverse = {b[0].re / square, -b[0].im / square};
  for (int32_t i = 0; i < knobs->count; ++i) {
    a[i] = sxl_complex_product(a[i], inverse);
    spread(knobs, a, i, -1.0, b);
  }
}

void sxl_coefficient_root(const struct sxl_monomials *knobs, struct sxl_complex *a) {
  a[0] = (struct sxl_complex){sqrt(a[0].re), 0.0};
  for (int32_t i = 1; i < knobs->count; ++i) {
    a[i] = (struct sxl_complex){a[i].re / (2.0 * a[0].re), 0.0};
    for (int32_t j = 1; j <= i && j < partners_of(knobs, i); ++j) {
      a[sxl_monomial_product(knobs, i, j)].re -= (i == j ? 1.0 : 2.0) * a[i].re * a[j].re;
    }
  }
}

/* Weighing each term by its degree obeys the chain rule, as a derivative does. */
void sxl_coefficient_log(const struct sxl_monomials *knobs, struct sxl_complex *out,
                         const struct sxl_complex *a) {
  for (int32_t i = 0; i < knobs->count; ++i) {
    out[i] = (struct sxl_complex){knobs->degrees[i] * a[i].re, knobs->degrees[i] * a[i].im};
  }
  sxl_coefficient_divide(knobs, out, a);
  for (int32_t i = 1; i < knobs->count; ++i) {
    out[i] = (struct sxl_complex){out[i].re / knobs->degrees[i], out[i].im / knobs->degrees[i]};
  }
  out[0] =
      (struct sxl_complex){0.5 * sxl_log(sxl_complex_square(a[0])), sxl_atan2(a[0].im, a[0].re)};
}
