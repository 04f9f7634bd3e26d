/* The factorial, by which a multipole's strength differs from its polynomial coefficient. */
#ifndef SXL_BASE_FACTORIAL_H
#define SXL_BASE_FACTORIAL_H

static inline double sxl_factorial(int order) {
  double product = 1.0;
  for (int factor = 2; factor <= order; ++factor) {
    product *= factor;
  }
  return product;
}

#endif
