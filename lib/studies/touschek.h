/* Touschek scattering in a Gaussian bunch: A. Piwinski, DESY 98-179, arXiv:physics/9903034. */
#ifndef SXL_STUDIES_TOUSCHEK_H
#define SXL_STUDIES_TOUSCHEK_H

struct sxl_touschek_bunch {
  double population;
  double classical_radius, beta_gamma;
  double emittances[2]; /* Geometric, in x and y. */
  double sigma_zeta, sigma_delta;
};

/* The optics of one plane at one place. */
struct sxl_touschek_plane {
  double beta, alpha, dispersion, dispersion_slope;
};

/* The fraction of the bunch that would be lost each second, if the whole ring were like this place
 * and held momenta within plus or minus `acceptance`. */
double sxl_touschek_rate(const struct sxl_touschek_bunch *bunch,
                         const struct sxl_touschek_plane planes[2], double acceptance);

#endif
