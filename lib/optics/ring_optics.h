/* The table of a ring's optics. */
#ifndef SXL_OPTICS_RING_OPTICS_H
#define SXL_OPTICS_RING_OPTICS_H

#include "optics/rf_potential.h"

/* A zeroed request asks for the optics in 4-D on turn 0. */
struct sxl_optics_request {
  struct sxl_vector guess;
  bool synchrotron_motion;
  bool seeks_bucket; /* Finds a bucket even if zeta = 0 is the RF's unstable point. */
  bool ideal_rf;     /* A linear force at the end of the line takes the place of the cavities. */
  int64_t turn;
  int64_t num_turns; /* The turns after which the orbit closes; 0 stands for 1. */
};

/* `well` may be NULL. Otherwise it receives the RF potential in 6-D, and a potential that cannot be
 * traced is an error. The line must not be locked. */
int32_t sxl_solve_optics(const sxl_elements *line, const struct sxl_optics_request *request,
                         sxl_table **twiss, struct sxl_well *well);

/* Whether anything focuses in the longitudinal plane on that turn. */
int32_t sxl_has_rf(const sxl_elements *line, int64_t turn, bool *has_rf);

#endif
