/* The normal form of a one-turn map; docs/internals/normal-form.md has the method. */
#ifndef SXL_TAYLOR_NORMAL_FORM_NORMALIZATION_H
#define SXL_TAYLOR_NORMAL_FORM_NORMALIZATION_H

#include "taylor/normal_form/lie_series.h"
#include "taylor/normal_form/linear.h"
#include "taylor/normal_form/resonances.h"

/* The closed orbit at the start, and what turns its slip into a path length. */
struct sxl_ring_start {
  struct sxl_vector origin; /* With pzeta. */
  double beta0, length;
};

/* The series that all parts of a normal form hold together, with two for each complex one. */
enum { SXL_NORMAL_FORM_SERIES = 200 };

/* In 4-D: the relative changes of the period and of the path length. */
enum sxl_slip { SLIP_PERIOD, SLIP_PATH, SXL_SLIPS };

/* It starts zeroed, must stay where it is, and is to be closed even after a failure. */
struct sxl_normalization {
  struct sxl_basis basis;
  struct sxl_lie lie;
  struct sxl_linear_form linear;
  struct sxl_ring_start start;
  struct sxl_resonances resonances;

  /* The caller fills these six coordinates after a turn, as sxl_canonical_offsets() starts them. */
  struct sxl_series *exit;
  /* The offsets from the origin, as series in the normal coordinates. */
  struct sxl_series *transformation;
  struct sxl_series *h_field;
  /* The spectra of three fields. The first two generate the transformation and the tune shifts. */
  struct sxl_complex *f, *shifts, *h;
  struct sxl_complex *slips; /* A component of a spectrum for each. */
  /* For each knob monomial, how many of the map's orders go into following the closed orbit. */
  int *spent_orders;

  struct sxl_series *series;
  struct sxl_complex *spare; /* One coefficient. */
};

int32_t sxl_normalization_open(struct sxl_normalization *form, int planes, struct sxl_orders orders,
                               struct sxl_ring_start start);
void sxl_normalization_close(struct sxl_normalization *form);

/* Gives the offsets of the six canonical coordinates for a map of the basis's variables. */
void sxl_canonical_offsets(const struct sxl_normalization *form, struct sxl_series *offsets,
                           const struct sxl_series *map);

/* The reverse, for coordinates further on: it also removes the orbit. In 4-D delta is a constant of
 * the motion. */
void sxl_offsets_from_orbit(const struct sxl_basis *basis, struct sxl_series *coordinates);

/* In 4-D, multiplies px and py by the momentum over that of the closed orbit, or divides them. */
void sxl_scale_momenta(const struct sxl_normalization *form, struct sxl_series *map, bool divides);

/* Fails unless `exit` returns to the origin in that many planes. */
int32_t sxl_check_closed(const struct sxl_normalization *form, int planes);

/* Finds the linear form from `exit`. If `is_centred`, that map is already about the orbit that
 * follows the knobs. */
int32_t sxl_normalize_linear(struct sxl_normalization *form, bool is_centred);

/* Finds all the rest. */
int32_t sxl_normalize(struct sxl_normalization *form);

#endif
