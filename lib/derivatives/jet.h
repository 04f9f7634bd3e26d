/* A point of phase space together with its derivatives. */
#ifndef SXL_DERIVATIVES_JET_H
#define SXL_DERIVATIVES_JET_H

#include "kernels/interface/fields.h"

enum { SXL_JET_TERMS = 3 };

/* The coordinates x, px, y, py, zeta and delta, as functions of a parameter e and of up to six
 * others, z_j:
 *
 *   coordinate i = sum over k of e^k (point[k][i] + sum over j of matrix[k][i][j] z_j).
 *
 * So the term k = 2 is half of a second derivative. Other terms and columns are left alone. */
struct sxl_jet {
  int terms;     /* 1, for no dependence on e; or SXL_JET_TERMS. */
  int columns;   /* From 1 to 6. Four take half the time of five. */
  int64_t place; /* The calls that move the jet leave its place here. */
  double p0c;
  double point[SXL_JET_TERMS][SXL_PHASE_SPACE];
  double matrix[SXL_JET_TERMS][SXL_PHASE_SPACE][SXL_PHASE_SPACE];
};

/* `parameters` are those of compiler/elements/radiation.h. */
typedef void sxl_jet_observer(void *context, const struct sxl_jet *jet, const double *parameters);

#endif
