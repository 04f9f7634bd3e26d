/* The monomials in some variables up to an order, and the table of their products.
 *
 * They are numbered by degree, and within a degree by falling powers of the first variables. So 1
 * is number 0, variable v is number 1 + v, and a number does not depend on the order. */
#ifndef SXL_TAYLOR_SERIES_MONOMIALS_H
#define SXL_TAYLOR_SERIES_MONOMIALS_H

#include "base/error.h"

enum { SXL_MOST_SERIES_ORDER = 63 };

struct sxl_monomials {
  int variables, order;
  int32_t count;
  int32_t starts[SXL_MOST_SERIES_ORDER + 2]; /* The first of each degree, and then `count`. */
  uint8_t *degrees;
  int32_t *lower, *factor; /* A monomial is the monomial `lower` times the variable `factor`. */
  int64_t *rows;           /* Monomials i and j have the product products[rows[i] + j]. */
  int32_t *products;
};

/* These two are reals, since they are asked of sizes that no integer holds. */
double sxl_monomials_count(int variables, int order);
double sxl_monomials_bytes(int variables, int order);

/* `monomials` is to be freed even after a failure. */
int32_t sxl_monomials_build(struct sxl_monomials *monomials, int variables, int order);
void sxl_monomials_free(struct sxl_monomials *monomials);

/* The sum of the degrees must not exceed the order. */
static inline int32_t sxl_monomial_product(const struct sxl_monomials *monomials, int32_t first,
                                           int32_t second) {
  return monomials->products[monomials->rows[first] + second];
}

/* Both take a power for each variable. A degree above the order has the number -1. */
int32_t sxl_monomial_number(const struct sxl_monomials *monomials, const int *powers);
void sxl_monomial_powers(const struct sxl_monomials *monomials, int32_t number, int *powers);

#endif
