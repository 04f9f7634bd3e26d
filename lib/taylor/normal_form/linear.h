/* The closed orbit and the linear modes, as series in the knobs. Linear maps are series of the
 * basis's linear algebra, one for each variable. */
#ifndef SXL_TAYLOR_NORMAL_FORM_LINEAR_H
#define SXL_TAYLOR_NORMAL_FORM_LINEAR_H

#include "taylor/normal_form/basis.h"

/* A denominator below this is 0, within the accuracy of the tunes. */
#define SXL_LEAST_DENOMINATOR 1e-9

/* It starts zeroed, and is to be closed even after a failure. */
struct sxl_linear_form {
  const struct sxl_basis *basis;
  struct sxl_series *orbit; /* Its offset, which holds only knobs. */
  /* From normalised coordinates, with the dispersion in 4-D; and back. */
  struct sxl_series *normalizer, *inverse;
  struct sxl_complex *eigenvalues; /* A coefficient for each plane. */

  struct sxl_series *series;
  struct sxl_complex *spectrum, *spare;
};

int32_t sxl_linear_form_open(struct sxl_linear_form *form, const struct sxl_basis *basis);
void sxl_linear_form_close(struct sxl_linear_form *form);

/* Takes a one-turn map whose value is 0. An unstable one is SXL_ERROR_NO_SOLUTION. */
int32_t sxl_find_linear_form(struct sxl_linear_form *form, const struct sxl_series *turn);

/* Copies the terms that both algebras have. */
void sxl_series_convert(const struct sxl_algebra *to, struct sxl_series *out,
                        const struct sxl_algebra *from, const struct sxl_series *a);

/* Gives the linear map `matrix` after `map`, which belongs to `algebra`. `out` is neither. */
int32_t sxl_apply_linear(const struct sxl_basis *basis, const struct sxl_series *matrix,
                         const struct sxl_algebra *algebra, struct sxl_series *out,
                         const struct sxl_series *map);

int32_t sxl_invert_linear(const struct sxl_linear_form *form, struct sxl_series *inverse,
                          const struct sxl_series *matrix);

/* Gives a coefficient for each plane: the factor on u by which a normaliser differs from the one
 * that has unit areas and Courant and Snyder's phases. */
void sxl_find_phase_factors(const struct sxl_linear_form *form, struct sxl_complex *factors,
                            const struct sxl_series *normalizer);

#endif
