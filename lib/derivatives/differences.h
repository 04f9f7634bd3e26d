/* The Taylor polynomial of a user's function, from central differences. */
#ifndef SXL_DERIVATIVES_DIFFERENCES_H
#define SXL_DERIVATIVES_DIFFERENCES_H

#include "derivatives/tape.h"
#include "kernels/interface/launch.h"

/* The function and all its arguments, for one particle. */
struct sxl_user_arguments {
  const struct sxl_user_function *code;
  double variables[USER_VARIABLES];
  double constants[3];
  int64_t parameter_count, table_count;
  const double *parameters, *table;
};

/* A product of the changes of some coordinates, in rising order. */
struct sxl_monomial {
  int degree;
  int factors[SXL_DIFFERENCED_ORDER];
};

/* Steps to the next monomial, in order of degree. A zeroed one comes before the first. Gives false
 * beyond the degree `order`. */
bool sxl_next_monomial(struct sxl_monomial *monomial, int order);

/* Gives the variables as the function leaves them. Its random numbers are all 1/2, and it emits
 * nothing. */
void sxl_call_user(const struct sxl_user_arguments *user, double variables[USER_VARIABLES]);

/* Gives the coefficient of a monomial in each coordinate that the function leaves. */
void sxl_difference_user(const struct sxl_user_arguments *user, const struct sxl_monomial *monomial,
                         double coefficients[SXL_PHASE_SPACE]);

#endif
