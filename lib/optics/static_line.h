/* Removes a line's dependence on time, since optics are those of a machine that does not change. */
#ifndef SXL_OPTICS_STATIC_LINE_H
#define SXL_OPTICS_STATIC_LINE_H

#include "lattice/elements.h"

/* Freezes a private line at one turn, and switches off the elements that only excite the beam. */
int32_t sxl_make_static(sxl_elements *line, int64_t turn);

/* Switches off one element of a private line, if it only excites the beam. */
int32_t sxl_stop_excitation(struct sxl_element *element);

/* Whether sxl_make_static() does more than that to the line. */
bool sxl_depends_on_turn(const sxl_elements *line);

/* What a ramp adds to a particle's coordinates from one turn to the next, which a static line
 * leaves out. */
struct sxl_ramp {
  double zeta, delta;
};

int32_t sxl_find_ramp(const sxl_elements *line, int64_t turn, struct sxl_ramp *ramp);

#endif
