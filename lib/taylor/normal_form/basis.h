/* Maps and vector fields, as real series and in the resonance basis.
 *
 * The variables are the offsets of x, px, y and py, and then those of delta in 4-D, or of zeta and
 * pzeta in 6-D. A real map has a series for each variable.
 *
 * The resonance basis has x + i px in the place of x, and u = x - i px in that of px, so that a
 * rotation multiplies each monomial by a number. A map's spectrum holds the component u of each
 * plane, with a coefficient for each monomial. */
#ifndef SXL_TAYLOR_NORMAL_FORM_BASIS_H
#define SXL_TAYLOR_NORMAL_FORM_BASIS_H

#include "optics/matrix.h"
#include "taylor/normal_form/coefficients.h"
#include "taylor/series/series.h"

/* The variable that holds delta in 4-D. */
enum { SXL_DELTA_VARIABLE = 4 };

struct sxl_basis {
  int planes, variables, order;
  struct sxl_algebra algebra;
  struct sxl_algebra linear; /* The same, at order 1. */
  const struct sxl_monomials *knobs;
  int (*powers)[SXL_PHASE_SPACE]; /* Of each monomial. */
  int32_t (*next)[SXL_PLANES];    /* The monomial with one power moved to a plane's momentum. */
  double *krawtchouk;
  struct sxl_complex *multipliers; /* See sxl_set_multipliers(). */
};

/* `orders.coordinates` is not read. `basis` must stay where it is, and is to be closed even after a
 * failure. */
int32_t sxl_basis_open(struct sxl_basis *basis, int planes, struct sxl_orders orders);
void sxl_basis_close(struct sxl_basis *basis);

/* In 4-D, where that is the last monomial of each degree. */
static inline int32_t sxl_power_of_delta(const struct sxl_basis *basis, int power) {
  return basis->algebra.coordinates.starts[power + 1] - 1;
}

/* The number of complex numbers in a spectrum. */
static inline int64_t sxl_spectrum_size(const struct sxl_basis *basis) {
  return (int64_t)basis->planes * basis->algebra.coordinates.count * basis->knobs->count;
}

/* Where a coefficient starts in a spectrum. */
static inline int64_t sxl_spectrum_index(const struct sxl_basis *basis, int plane,
                                         int32_t monomial) {
  return ((int64_t)plane * basis->algebra.coordinates.count + monomial) * basis->knobs->count;
}

/* The same for the coefficient of u in its own component, which is the eigenvalue of a rotation. */
static inline int64_t sxl_diagonal_index(const struct sxl_basis *basis, int plane) {
  return sxl_spectrum_index(basis, plane, 2 + 2 * plane);
}

/* `algebra` is one of the two of the basis, and the terms beyond its order are not touched. Only
 * the series of the planes are written, and not that of delta. */
void sxl_to_spectrum(const struct sxl_basis *basis, const struct sxl_algebra *algebra,
                     struct sxl_complex *spectrum, const struct sxl_series *map);
void sxl_from_spectrum(const struct sxl_basis *basis, const struct sxl_algebra *algebra,
                       struct sxl_series *map, struct sxl_complex *spent);

/* Gives one function in the resonance basis, with a coefficient for each monomial. */
void sxl_function_to_spectrum(const struct sxl_basis *basis, struct sxl_complex *component,
                              const struct sxl_series *function);

/* Finds what each monomial is multiplied by if each plane's u is multiplied by its coefficient in
 * `factors`. */
void sxl_set_multipliers(const struct sxl_basis *basis, const struct sxl_complex *factors);

static inline const struct sxl_complex *sxl_multiplier_of(const struct sxl_basis *basis,
                                                          int32_t monomial) {
  return basis->multipliers + sxl_spectrum_index(basis, 0, monomial);
}

/* A term of a map drives the resonance on which the tunes, times these, sum to an integer. */
struct sxl_harmonic {
  int of[SXL_PLANES];
};

struct sxl_harmonic sxl_harmonic_of(const struct sxl_basis *basis, int plane, int32_t monomial);

/* Whether the term only shifts a tune, so that no transformation removes it. */
static inline bool sxl_is_tune_shift(struct sxl_harmonic harmonic) {
  return harmonic.of[PLANE_X] == 0 && harmonic.of[PLANE_Y] == 0 && harmonic.of[PLANE_ZETA] == 0;
}

#endif
