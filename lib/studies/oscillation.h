/* The coherent motion of a bunch in one plane, from its moments on each turn: whether and how fast
 * it grows, and its spectrum. docs/internals/methods.md gives the reasons. */
#ifndef SXL_STUDIES_OSCILLATION_H
#define SXL_STUDIES_OSCILLATION_H

#include "optics/matrix.h"
#include "tracking/records/records.h"

/* The ring, at the monitor. */
struct sxl_linear_ring {
  struct sxl_vector orbit;
  struct sxl_matrix to_normalized;
  double tunes[SXL_PLANES];
};

/* The signals are the centroid, and the correlations with the two longitudinal coordinates. So they
 * show the head-tail modes 0, -1 and 1 even without chromaticity. */
enum { OSCILLATION_SIGNALS = 3 };

struct sxl_oscillation_turn {
  double re[OSCILLATION_SIGNALS], im[OSCILLATION_SIGNALS]; /* In the first sigmas. */
  double power;                                            /* The sum of their squares. */
  double action; /* The mean of all particles, as a multiple of the first. */
};

struct sxl_oscillation {
  struct sxl_oscillation_turn *at; /* The caller provides an entry for each sample. */
  int64_t turns;                   /* Until a tenth of the beam was lost. */
  int64_t clean_turns;             /* Until the losses began. */
  bool is_lost;
  double tune, synchrotron_tune;
  double shot_noise; /* The power of particles that move independently. */
};

/* The number of samples before the beam has lost more than a part of its particles. */
int64_t sxl_samples_until_loss(const struct sxl_moments *samples, int64_t count, double part);

/* Beyond this part, the beam counts as lost. */
#define SXL_MOST_LOSS 0.1

/* The mean of u^2 + pu^2 in a plane's normalised coordinates, which is twice the action. */
double sxl_squared_amplitude(const struct sxl_linear_ring *ring, const struct sxl_moments *sample,
                             int plane);

/* A plane in which no particle moves has no turns. */
void sxl_trace_oscillation(const struct sxl_linear_ring *ring, const struct sxl_moments *samples,
                           int64_t count, int plane, struct sxl_oscillation *oscillation);

/* The rate is that of the amplitude, for each turn. All is 0 if nothing grew. */
struct sxl_growth_fit {
  double rate, error;
  int64_t end; /* The fit covers the later part of the turns before this one. */
};

struct sxl_growth_fit sxl_fit_growth(const struct sxl_oscillation *oscillation);

/* The slowest growth that so many turns can show. */
double sxl_least_growth_rate(int64_t turns);

/* The growing mode's distance from the ring's tune. */
double sxl_growing_tune_shift(const struct sxl_oscillation *oscillation, struct sxl_growth_fit fit);

/* A spectrum has equal steps about the ring's tune, from SPECTRUM_FIRST synchrotron tunes on. */
enum { SPECTRUM_FIRST = -5, SPECTRUM_STEPS = 32, SPECTRUM_LINES = 8 * SPECTRUM_STEPS + 1 };

/* Gives amplitudes, of which the greatest is 1; or NaN if there are too few turns. */
void sxl_find_mode_spectrum(const struct sxl_oscillation *oscillation, struct sxl_growth_fit fit,
                            double *spectrum);

#endif
