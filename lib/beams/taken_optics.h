/* The types of element that take attributes from a ring's optics. Each function sets them in a
 * private copy of the element. Neither line may be locked. */
#ifndef SXL_BEAMS_TAKEN_OPTICS_H
#define SXL_BEAMS_TAKEN_OPTICS_H

#include "optics/solution.h"

/* `line` is the one that defines the element, and `order` is for periodic optics. */
int32_t sxl_make_one_turn_map(const sxl_elements *line, struct sxl_optics_order order,
                              struct sxl_element *map);

/* The kick stands at `place` of its line. */
int32_t sxl_prepare_scattering(const sxl_elements *line, int64_t place,
                               struct sxl_optics_order order, struct sxl_element *kick);

#endif
