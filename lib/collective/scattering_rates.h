/* The rates of intrabeam scattering in a Gaussian beam. They are the integrals of Bjorken and
 * Mtingwa (Part. Accel. 13 (1983) 115), in the closed form of Nagaitsev (Phys. Rev. ST Accel. Beams
 * 8 (2005) 064403), for any dispersion and coupling. */
#ifndef SXL_COLLECTIVE_SCATTERING_RATES_H
#define SXL_COLLECTIVE_SCATTERING_RATES_H

#include "base/error.h"
#include "compiler/ops/collectives.h"

enum { SCATTERING_MODES = 3, SCATTERING_DELTA = 2 };

struct sxl_scattering_beam {
  double mass0, q0, p0c;
  double gamma;                       /* On the orbit. */
  double variances[SCATTERING_MODES]; /* The geometric emittances, and the variance of delta. */
  double line_density;                /* Particles per metre, as the particles see it on average. */
};

/* Means around the ring. They depend only on gamma and on the ratios of the variances. */
struct sxl_scattering_means {
  double diffusion[SCATTERING_MODES], friction[SCATTERING_MODES];
  double beta[2], dispersion[2];
};

struct sxl_scattering_means sxl_integrate_scattering(const struct sxl_ring_sample *samples,
                                                     int64_t count, double gamma,
                                                     const double variances[SCATTERING_MODES]);

/* The line density of a Gaussian bunch. A coasting beam has its population over the length. */
double sxl_bunch_density(double population, double sigma_zeta);

/* In a bunch, each variance v follows dv/dt = (diffusion - friction) v, with t in seconds. That of
 * delta changes twice as fast where no RF shares the change with zeta. */
struct sxl_scattering_rates {
  double coulomb_log;
  double diffusion[SCATTERING_MODES], friction[SCATTERING_MODES];
};

/* A `coulomb_log` of 0 is found from the beam. */
int32_t sxl_find_scattering_rates(const struct sxl_scattering_beam *beam,
                                  const struct sxl_scattering_means *means, double coulomb_log,
                                  struct sxl_scattering_rates *rates);

/* The growth rate of a mode's rms amplitude, in 1/s. */
static inline double sxl_amplitude_rate(const struct sxl_scattering_rates *rates, int mode,
                                        bool is_coasting) {
  return (is_coasting && mode == SCATTERING_DELTA ? 1.0 : 0.5) *
         (rates->diffusion[mode] - rates->friction[mode]);
}

#endif
