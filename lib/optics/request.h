/* What a caller asks of the optics. */
#ifndef SXL_OPTICS_REQUEST_H
#define SXL_OPTICS_REQUEST_H

#include "lattice/elements.h"
#include "optics/matrix.h"

/* A place that the caller may leave open. */
struct sxl_optional_place {
  bool is_given;
  int64_t place;
};

/* The values of an open line at one row, in the beam's own frame. Its orbit is the request's guess.
 */
struct sxl_initial_values {
  struct sxl_optional_place at; /* The number of places stands for the end of the range. */
  struct sxl_matrix normalizer;
  double phases[SXL_PLANES];
  double chromatic_a[PLANE_ZETA], chromatic_b[PLANE_ZETA];
  double second_dispersion[FIELD_ZETA];
};

/* Each emittance is geometric or normalised. NaN leaves it to the equilibrium, if there is one. */
struct sxl_emittances {
  double geometric[PLANE_ZETA], normalized[PLANE_ZETA];
  double sigma_delta;
};

/* Intrabeam scattering, unless the population is 0. Any other number that is 0 is left open. */
struct sxl_scattering_request {
  double population, sigma_zeta, coulomb_log;
  bool coasting, steady_state;
  double coupled_share; /* The part of the vertical emittance that follows the horizontal. */
};

/* A zeroed request asks for the periodic optics of the whole line, in 4-D on turn 0. */
struct sxl_optics_request {
  struct sxl_vector guess;
  bool synchrotron_motion;
  bool seeks_bucket; /* Finds a bucket even if zeta = 0 is the RF's unstable point. */
  bool ideal_rf;     /* A linear force at the end of the line takes the place of the cavities. */
  int64_t turn;
  int64_t num_turns; /* The turns after which the orbit closes; 0 stands for 1. */

  /* The range includes its end. If `reverse` is set, it runs against the beam, and the row of a
   * place is at that place's exit. */
  struct sxl_optional_place start, end;
  bool reverse;
  bool is_open;
  struct sxl_initial_values initial;

  bool only_orbit;
  bool skips_chromaticity;
  bool chromatic_functions; /* The table then holds the line's code, until it is released. */
  bool radiation_integrals;
  bool beam_sizes;
  struct sxl_emittances emittances;
  struct sxl_scattering_request scattering; /* It needs `beam_sizes`. */
};

struct sxl_optics_order {
  const sxl_elements *line; /* Borrowed. */
  struct sxl_optics_request request;
  bool is_method_open; /* No option that the caller has set implies 4-D or 6-D. */
  bool converges;      /* Magnets take converged steps, as the line's option asks. */
};

#endif
