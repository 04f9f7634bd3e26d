/* Matrices in phase space whose entries are series. Each is 36 series in a row, line after line. */
#ifndef SXL_TAYLOR_SERIES_MATRICES_H
#define SXL_TAYLOR_SERIES_MATRICES_H

#include "kernels/interface/fields.h"
#include "taylor/series/series.h"

#include <stddef.h>

enum { SXL_MATRIX_ENTRIES = SXL_PHASE_SPACE * SXL_PHASE_SPACE };

#define SXL_ENTRY(matrix, i, j) (&(matrix)[(i)*SXL_PHASE_SPACE + (j)])

/* Sets the matrix to 36 numbers, or to 0 if `numbers` is NULL. */
void sxl_series_matrix_set(const struct sxl_algebra *algebra, struct sxl_series *out,
                           const double *numbers);

/* out += factor a b, in the first `size` rows and columns of all three. `out` is neither. */
void sxl_series_matrix_add_product(const struct sxl_algebra *algebra, int size,
                                   struct sxl_series *out, double factor,
                                   const struct sxl_series *a, const struct sxl_series *b);

#endif
