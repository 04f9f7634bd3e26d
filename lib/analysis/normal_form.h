/* The eigenmodes of a one-turn matrix. */
#ifndef SXL_ANALYSIS_NORMAL_FORM_H
#define SXL_ANALYSIS_NORMAL_FORM_H

#include "analysis/matrix.h"
#include "base/error.h"

/* Finds W such that W^-1 turn W rotates each of the first `planes` planes on its own; in the others
 * W is the identity. Each mode takes the place of the plane that holds most of it. An unstable
 * matrix is SXL_ERROR_NO_SOLUTION, with a message that names the planes. */
int32_t sxl_normal_form(const struct sxl_matrix *turn, int planes, struct sxl_matrix *normalizer);

#endif
