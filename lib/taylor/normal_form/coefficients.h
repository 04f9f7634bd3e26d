/* The coefficients of a normal form, which are complex polynomials in the knobs. Each is an array
 * with a number for each monomial of `knobs`. */
#ifndef SXL_TAYLOR_NORMAL_FORM_COEFFICIENTS_H
#define SXL_TAYLOR_NORMAL_FORM_COEFFICIENTS_H

#include "taylor/series/monomials.h"

#include <stdbool.h>

/* C's own complex quotient differs between hosts. */
struct sxl_complex {
  double re, im;
};

static inline struct sxl_complex sxl_complex_product(struct sxl_complex a, struct sxl_complex b) {
  return (struct sxl_complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static inline struct sxl_complex sxl_conjugate(struct sxl_complex a) {
  return (struct sxl_complex){a.re, -a.im};
}

static inline double sxl_complex_square(struct sxl_complex a) {
  return a.re * a.re + a.im * a.im;
}

bool sxl_coefficient_is_zero(const struct sxl_monomials *knobs, const struct sxl_complex *a);
void sxl_coefficient_clear(const struct sxl_monomials *knobs, struct sxl_complex *a);
void sxl_coefficient_copy(const struct sxl_monomials *knobs, struct sxl_complex *out,
                          const struct sxl_complex *a);
void sxl_coefficient_conjugate(const struct sxl_monomials *knobs, struct sxl_complex *a);

/* a += factor b, a *= b and a /= b. The two are not the same array. */
void sxl_coefficient_add(const struct sxl_monomials *knobs, struct sxl_complex *a, double factor,
                         const struct sxl_complex *b);
void sxl_coefficient_multiply(const struct sxl_monomials *knobs, struct sxl_complex *a,
                              const struct sxl_complex *b);
void sxl_coefficient_divide(const struct sxl_monomials *knobs, struct sxl_complex *a,
                            const struct sxl_complex *b);

/* Replaces a by the square root of its real part. */
void sxl_coefficient_root(const struct sxl_monomials *knobs, struct sxl_complex *a);

/* `out` is not a. */
void sxl_coefficient_log(const struct sxl_monomials *knobs, struct sxl_complex *out,
                         const struct sxl_complex *a);

#endif
