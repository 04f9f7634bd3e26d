/* The Touschek lifetime that follows from a ring's optics and its momentum acceptance. */
#ifndef SXL_STUDIES_LIFETIME_H
#define SXL_STUDIES_LIFETIME_H

#include "optics/request.h"
#include "optics/rf_potential.h"
#include "studies/starts.h"
#include "studies/touschek.h"

enum { SIDE_BELOW, SIDE_ABOVE, SXL_SIDES };

/* The acceptance at each start. The stretch that the starts cover is taken to repeat. */
struct sxl_acceptance_curve {
  const struct sxl_starts *starts;
  const double *limits[SXL_SIDES];
};

/* Fills in the species, and the sizes that are 0: from the ring's equilibrium, and the length from
 * its RF potential. `well` is NULL in 4-D. */
int32_t sxl_complete_bunch(const sxl_elements *line, const sxl_table *twiss,
                           const struct sxl_well *well, struct sxl_touschek_bunch *bunch);

/* Takes a complete bunch of vanishing current to its steady state with intrabeam scattering. */
int32_t sxl_scatter_bunch(const sxl_elements *line, bool synchrotron_motion,
                          struct sxl_scattering_request scattering,
                          struct sxl_touschek_bunch *bunch);

/* Gives the lifetime in seconds, and the rate of loss at each place of the curve. */
int32_t sxl_touschek_lifetime(const sxl_controller *controller, const sxl_table *twiss,
                              const struct sxl_touschek_bunch *bunch,
                              const struct sxl_acceptance_curve *curve, double *rates,
                              double *lifetime);

#endif
