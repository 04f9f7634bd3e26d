/* The arithmetic of short series, for loops.c. Its loops are unrolled whole, so each index is a
 * constant and sums stay in registers. Only whole vectors are stored, the value included, since
 * loading a vector that was stored in parts stalls the processor. */
#ifndef SXL_TAYLOR_SERIES_SHORT_LOOPS_H
#define SXL_TAYLOR_SERIES_SHORT_LOOPS_H

#include "taylor/series/loops.h"

#include <stdbool.h>

typedef double vector
    __attribute__((vector_size(SXL_SERIES_VECTOR * sizeof(double)), aligned(8), may_alias));

#define UNROLLED_WHOLE _Pragma("GCC unroll 20")
#define SHORT_INLINE static inline __attribute__((always_inline))
#define VECTOR_AT(terms, i) (*(const vector *)((terms) + (i)))
#define GATHERED(terms, i) \
  ((vector){(terms)[i], (terms)[(i) + 1], (terms)[(i) + 2], (terms)[(i) + 3]})

enum {
  VARIABLES = SXL_SHORT_VARIABLES,
  LAST_VARIABLE = VARIABLES - 1,
  SECOND_START = 1 + VARIABLES,
  THIRD_START = SECOND_START + VARIABLES * (VARIABLES + 1) / 2,
  SHORT_TERMS = SXL_MOST_SHORT_TERMS
};

/* What is known of the factors a and b of a product. */
enum factors { ANY_FACTORS, EQUAL_FACTORS, A_OF_LAST_VARIABLE };

SHORT_INLINE int short_count(int order) {
  return order == 2 ? THIRD_START : SHORT_TERMS;
}

/* The number of the product of the variables i <= j, which count from 0. */
SHORT_INLINE int pair(int i, int j) {
  return SECOND_START + i * (2 * VARIABLES - i - 1) / 2 + j;
}

/* A term that is known to be absent is -0, since the compiler may drop the addition of that. */
SHORT_INLINE double term_product(enum factors factors, const double *a, int m, const double *b,
                                 int n) {
  const bool is_of_last = m == 1 + LAST_VARIABLE || m == pair(LAST_VARIABLE, LAST_VARIABLE);
  return factors != A_OF_LAST_VARIABLE || is_of_last ? a[m] * b[n] : -0.0;
}

/* The terms of a b that come from the variable i in one factor, and the monomial m in the other. */
SHORT_INLINE double cross(enum factors factors, const double *a, const double *b, int i, int m) {
  return factors == EQUAL_FACTORS
             ? 2.0 * a[1 + i] * a[m]
             : term_product(factors, a, 1 + i, b, m) + term_product(factors, a, m, b, 1 + i);
}

/* These two set one degree of a b, without the terms that a value takes part in. */
SHORT_INLINE void find_second_degree(enum factors factors, double *terms, const double *a,
                                     const double *b) {
  UNROLLED_WHOLE for (int i = 0; i < VARIABLES; ++i) {
    UNROLLED_WHOLE for (int j = 0; j < VARIABLES; ++j) {
      if (j >= i) {
        terms[pair(i, j)] =
            i == j ? term_product(factors, a, 1 + i, b, 1 + i) : cross(factors, a, b, i, 1 + j);
      }
    }
  }
}

SHORT_INLINE void find_third_degree(enum factors factors, double *terms, const double *a,
                                    const double *b) {
  int next = THIRD_START;
  UNROLLED_WHOLE for (int i = 0; i < VARIABLES; ++i) {
    UNROLLED_WHOLE for (int j = 0; j < VARIABLES; ++j) {
      UNROLLED_WHOLE for (int k = 0; k < VARIABLES; ++k) {
        if (i <= j && j <= k) {
          terms[next++] = cross(factors, a, b, i, pair(j, k)) +
                          (j != i ? cross(factors, a, b, j, pair(i, k)) : -0.0) +
                          (k != j ? cross(factors, a, b, k, pair(i, j)) : -0.0);
        }
      }
    }
  }
}

SHORT_INLINE void store(double *out, int i, const vector *terms, double value) {
  vector whole = *terms;
  whole[0] = i == 0 ? value : whole[0];
  *(vector *)(out + i) = whole;
}

SHORT_INLINE void sum_of_order(int order, double *out, double value, const double *factors,
                               const double *a, const double *b) {
  const double alpha = factors[0];
  const double beta = factors[1];
  UNROLLED_WHOLE for (int i = 0; i < short_count(order); i += SXL_SERIES_VECTOR) {
    const vector sum = alpha * VECTOR_AT(a, i) + beta * VECTOR_AT(b, i);
    store(out, i, &sum, value);
  }
}

SHORT_INLINE void product_of_order(int order, enum factors factors, double *restrict out,
                                   double value, const double *a, const double *b,
                                   const double *c) {
  double terms[SHORT_TERMS] = {0.0};
  find_second_degree(factors, terms, a, b);
  if (order > 2) {
    find_third_degree(factors, terms, a, b);
  }
  UNROLLED_WHOLE for (int i = 0; i < short_count(order); i += SXL_SERIES_VECTOR) {
    const vector sum =
        b[0] * VECTOR_AT(a, i) + a[0] * VECTOR_AT(b, i) + VECTOR_AT(c, i) + GATHERED(terms, i);
    store(out, i, &sum, value);
  }
}

/* Solves q b = a, or q q = a for EQUAL_FACTORS, degree after degree. */
SHORT_INLINE void solve_of_order(int order, enum factors factors, double *restrict out,
                                 double value, const double *a, const double *b) {
  const bool is_root = factors == EQUAL_FACTORS;
  const double gain = is_root ? 0.5 / value : 1.0 / b[0];
  double q[THIRD_START] = {0.0};
  double terms[SHORT_TERMS] = {0.0};
  UNROLLED_WHOLE for (int i = 1; i < SECOND_START; ++i) {
    q[i] = gain * (is_root ? a[i] : a[i] - value * b[i]);
  }
  find_second_degree(factors, terms, q, is_root ? q : b);
  if (order > 2) {
    UNROLLED_WHOLE for (int i = SECOND_START; i < THIRD_START; ++i) {
      q[i] = gain * ((is_root ? a[i] : a[i] - value * b[i]) - terms[i]);
    }
    find_third_degree(factors, terms, q, is_root ? q : b);
  }
  UNROLLED_WHOLE for (int i = 0; i < short_count(order); i += SXL_SERIES_VECTOR) {
    vector rest = VECTOR_AT(a, i);
    if (!is_root) {
      rest -= value * VECTOR_AT(b, i);
    }
    const vector solved = gain * (rest - GATHERED(terms, i));
    store(out, i, &solved, value);
  }
}

#define DEFINE_SHORT_LOOPS(order) \
  static void sum_##order(double *out, double value, const double *factors, const double *a, \
                          const double *b) { \
    sum_of_order(order, out, value, factors, a, b); \
  } \
  static void product_##order(double *out, double value, const double *a, const double *b, \
                              const double *c) { \
    product_of_order(order, ANY_FACTORS, out, value, a, b, c); \
  } \
  static void sparse_product_##order(double *out, double value, const double *a, const double *b, \
                                     const double *c) { \
    product_of_order(order, A_OF_LAST_VARIABLE, out, value, a, b, c); \
  } \
  static void square_##order(double *out, double value, const double *a, const double *c) { \
    product_of_order(order, EQUAL_FACTORS, out, value, a, a, c); \
  } \
  static void quotient_##order(double *out, double value, const double *a, const double *b) { \
    solve_of_order(order, ANY_FACTORS, out, value, a, b); \
  } \
  static void root_##order(double *out, double value, const double *a) { \
    solve_of_order(order, EQUAL_FACTORS, out, value, a, a); \
  }

DEFINE_SHORT_LOOPS(2)
DEFINE_SHORT_LOOPS(3)

#define SHORT_LOOPS(order) \
  { \
    sum_##order, product_##order, sparse_product_##order, square_##order, quotient_##order, \
        root_##order \
  }

#endif
