/* The fringes of a CartesianBend. */
#ifndef SXL_COMPILER_ELEMENTS_STRAIGHT_FRINGES_H
#define SXL_COMPILER_ELEMENTS_STRAIGHT_FRINGES_H

#include "compiler/ops/emitter.h"
#include "kernels/maps/straight_fringes.h"
#include "lattice/element.h"

/* The op of one fringe. Its kind is OP_END if there is none. */
struct sxl_straight_fringe {
  enum sxl_op_kind kind;
  int count;
  double operands[SOFT_WORDS];
};

/* What a fringe needs of its magnet. `taper` is a factor on all its fields. */
struct sxl_straight_face {
  enum sxl_side side;
  double incidence; /* The angle of the orbit to the normal; its sign is that of the bend's. */
  double k0, k1, k2, taper;
};

struct sxl_straight_fringe sxl_straight_fringe_of(const struct sxl_element *element,
                                                  struct sxl_straight_face face);

/* Fails for integrals that the map does not hold for. */
int32_t sxl_check_straight_fringes(const struct sxl_element *element);

/* Applies the op to one ray, on the host. */
void sxl_cross_straight_fringe(const struct sxl_straight_fringe *fringe, struct ray *ray);

/* Whether an entry of a fringe's integrals changes its sign with the direction of travel. */
bool sxl_is_odd_integral(int64_t index);

#endif
