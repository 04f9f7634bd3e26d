/* The closed orbit, and the linear motion about it, at the start of the line. */
#ifndef SXL_OPTICS_CLOSED_ORBIT_H
#define SXL_OPTICS_CLOSED_ORBIT_H

#include "optics/passage.h"

struct sxl_closed_orbit {
  struct sxl_vector start;
  struct sxl_matrix turn;
  struct sxl_matrix normalizer; /* As sxl_normal_form() gives it. */
  bool is_closed;               /* After a failure: an orbit was found, but it is unstable. */
};

/* Searches from `guess`, whose zeta and delta a coasting beam keeps. Without a stable orbit, the
 * status is SXL_ERROR_NO_SOLUTION. */
int32_t sxl_find_closed_orbit(struct sxl_passage *passage, struct sxl_vector guess,
                              struct sxl_closed_orbit *orbit);

/* As sxl_find_closed_orbit(), for an orbit that may be unstable. It finds no normaliser. */
int32_t sxl_find_fixed_point(struct sxl_passage *passage, struct sxl_vector guess,
                             struct sxl_closed_orbit *orbit);

#endif
