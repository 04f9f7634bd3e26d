#include "studies/touschek.h"

#include "kernels/math/maths.h"

/* The integral ends where its exponential has fallen by this power of e. */
#define TAIL 40.0

/* Past this argument, the asymptotic series of I0 reaches rounding before it diverges. */
#define LARGE_ARGUMENT 20.0

enum { PANELS = 12, NODES = 4 };

/* The positive half of Gauss and Legendre's rule of eight points. */
static const double nodes[NODES] = {0.1834346424956498, 0.525532409916329, 0.7966664774136267,
                                    0.9602898564975363};
static const double weights[NODES] = {0.362683783378362, 0.31370664587788727, 0.22238103445337448,
                                      0.10122853629037626};

/* exp(-x) I0(x), for x >= 0. */
static double scaled_bessel(double x) {
  const int is_large = x > LARGE_ARGUMENT;
  double sum = 1.0;
  double term = 1.0;
  for (int index = 1; term > DBL_EPSILON * sum; ++index) {
    const double k = index;
    term *= is_large ? (k - 0.5) * (k - 0.5) / (2.0 * k * x) : 0.25 * x * x / (k * k);
    sum += term;
  }
  return is_large ? sum / sqrt(TWO_PI * x) : sum * sxl_exp(-x);
}

/* In Piwinski's symbols: tau_m, B2, and B1 - B2. */
struct scattering {
  double least, b2, decay;
};

/* Piwinski's integrand, per unit of u = log(tau / tau_m). */
static double integrand(const struct scattering *scattering, double u) {
  const double growth = sxl_exp(u);
  const double tau = scattering->least * growth;
  const double excess = growth / (1.0 + tau);
  const double factor = 2.0 + 1.0 / tau;
  const double cross_section = factor * factor * (excess - 1.0) + 1.0 - 1.0 / sqrt(excess) -
                               (4.0 + 1.0 / tau) / (2.0 * tau) * sxl_log(excess);
  return cross_section * sxl_exp(-scattering->decay * tau) * scaled_bessel(scattering->b2 * tau) *
         tau * sqrt(tau / (1.0 + tau));
}

static double integral(const struct scattering *scattering) {
  const double width = sxl_log(1.0 + TAIL / (scattering->decay * scattering->least)) / PANELS;
  double sum = 0.0;
  for (int panel = 0; panel < PANELS; ++panel) {
    for (int node = 0; node < NODES; ++node) {
      sum += weights[node] * (integrand(scattering, width * (panel + 0.5 - 0.5 * nodes[node])) +
                              integrand(scattering, width * (panel + 0.5 + 0.5 * nodes[node])));
    }
  }
  return 0.5 * width * sum;
}

double sxl_touschek_rate(const struct sxl_touschek_bunch *bunch,
                         const struct sxl_touschek_plane planes[2], double acceptance) {
  if (acceptance == 0.0) {
    return INFINITY;
  }
  /* 1 / sigma_h^2 is the sum of `spread` and the two `slopes`. */
  double spread = 1.0 / (bunch->sigma_delta * bunch->sigma_delta);
  double slopes[2];
  double inverse_variances[2]; /* 1 / <angle^2>, at one point of the bunch. */
  for (int i = 0; i < 2; ++i) {
    const struct sxl_touschek_plane *plane = &planes[i];
    const double variance = plane->beta * bunch->emittances[i];
    const double slope = plane->alpha * plane->dispersion + plane->beta * plane->dispersion_slope;
    spread += plane->dispersion * plane->dispersion / variance;
    slopes[i] = slope * slope / variance;
    inverse_variances[i] = plane->beta / bunch->emittances[i];
  }
  const double h_squared = 1.0 / (spread + slopes[0] + slopes[1]);
  const double momentum_squared = bunch->beta_gamma * bunch->beta_gamma;
  const double gamma_squared = 1.0 + momentum_squared;

  /* B1 + B2 and B1 - B2 are the eigenvalues of a symmetric matrix. For a flat beam, B1 - B2 would
   * be lost to cancellation, so it comes from the determinant. */
  const double scale = h_squared / momentum_squared;
  const double xx = scale * inverse_variances[0] * (spread + slopes[1]);
  const double yy = scale * inverse_variances[1] * (spread + slopes[0]);
  const double both = scale * scale * inverse_variances[0] * inverse_variances[1];
  const double b2 = sqrt(0.25 * (xx - yy) * (xx - yy) + both * slopes[0] * slopes[1]);
  const struct scattering scattering = {
      .least = momentum_squared / gamma_squared * acceptance * acceptance,
      .b2 = b2,
      .decay = both * spread / h_squared / (0.5 * (xx + yy) + b2)};

  const double volume =
      bunch->emittances[0] * bunch->emittances[1] * bunch->sigma_zeta * bunch->sigma_delta;
  return bunch->classical_radius * bunch->classical_radius * SPEED_OF_LIGHT * bunch->population *
         sqrt(h_squared) * integral(&scattering) /
         (8.0 * sqrt(2.0 * HALF_PI) * momentum_squared * gamma_squared * volume);
}
