/* The table of a ring's optics. */
#ifndef SXL_OPTICS_RING_OPTICS_H
#define SXL_OPTICS_RING_OPTICS_H

#include "optics/rf_potential.h"

/* Zeroed, it asks for the optics in 4-D on turn 0. */
struct sxl_optics_request {
  struct sxl_vector guess;
  bool synchrotron_motion;
  bool seeks_bucket; /* Even where the RF has its unstable point at zeta = 0. */
  bool ideal_rf;     /* A linear force at the end of the line takes the place of the cavities. */
  int64_t turn;
  int64_t num_turns; /* After which the orbit closes; 0 stands for 1. */
};

/* In 6-D `well` receives the RF potential, and it is an error if that cannot be traced. It may be
 * NULL. The line must not be locked. */
int32_t sxl_solve_optics(const sxl_elements *line, const struct sxl_optics_request *request,
                         sxl_table **twiss, struct sxl_well *well);

/* Whether anything focuses in the longitudinal plane on that turn. */
int32_t sxl_has_rf(const sxl_elements *line, int64_t turn, bool *has_rf);

#endif
