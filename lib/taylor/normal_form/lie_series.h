/* Maps that are flows of vector fields. A field has a series for each coordinate of the planes,
 * and no term below the second degree, so that its Lie series ends. */
#ifndef SXL_TAYLOR_NORMAL_FORM_LIE_SERIES_H
#define SXL_TAYLOR_NORMAL_FORM_LIE_SERIES_H

#include "taylor/normal_form/basis.h"

/* The work space. It starts zeroed, and is to be closed even after a failure. */
struct sxl_lie {
  const struct sxl_basis *basis;
  struct sxl_series *series;
  struct sxl_complex *spectrum;
};

int32_t sxl_lie_open(struct sxl_lie *lie, const struct sxl_basis *basis);
void sxl_lie_close(struct sxl_lie *lie);

/* `algebra` is one of the two of the basis. */
void sxl_set_identity(const struct sxl_basis *basis, const struct sxl_algebra *algebra,
                      struct sxl_series *map);

/* Removes the terms that hold no variable, with or without knobs. */
void sxl_remove_constant(const struct sxl_algebra *algebra, struct sxl_series *a);

/* Removes the terms in delta alone from the planes of a map or field, in 4-D. */
void sxl_remove_dispersion(const struct sxl_basis *basis, struct sxl_series *map);

/* Replaces each of `count` functions g by exp(time field . grad) g, which is g after the field's
 * flow. Terms beyond `degree` are incomplete. */
void sxl_apply_flow(const struct sxl_lie *lie, const struct sxl_series *field, double time,
                    int degree, int count, struct sxl_series *functions);

/* Replaces a map M by M(R z), or by R^-1 M(z), where R multiplies each u by its eigenvalue. */
void sxl_rotate_before(const struct sxl_lie *lie, const struct sxl_complex *eigenvalues,
                       struct sxl_series *map);
void sxl_unrotate_after(const struct sxl_lie *lie, const struct sxl_complex *eigenvalues,
                        struct sxl_series *map);

/* Sets a field from its spectrum, which stays as it is. */
void sxl_field_of_spectrum(const struct sxl_lie *lie, struct sxl_series *field,
                           const struct sxl_complex *spectrum);

/* Both take a map whose linear part is the identity. The first gives the field whose flow it is.
 * The second gives the spectrum of a field without tune shifts, such that the map is the flow of
 * some tune shifts and then that of this field. In 4-D its terms in delta alone act last, by
 * themselves. */
void sxl_find_logarithm(const struct sxl_lie *lie, struct sxl_series *field,
                        const struct sxl_series *map);
void sxl_factor_out_phases(const struct sxl_lie *lie, struct sxl_complex *spectrum,
                           const struct sxl_series *map);

#endif
