/* The field that a magnet radiates in, in its own frame. */
#ifndef SXL_OPTICS_MAGNET_FIELD_H
#define SXL_OPTICS_MAGNET_FIELD_H

#include "compiler/elements/kicks.h"
#include "kernels/math/maths.h"
#include "lattice/elements.h"

struct sxl_magnet_field {
  struct sxl_strengths strengths; /* For each metre. */
  double solenoid;
  double length;    /* Over which it acts, even if it is tracked as thin; 0 for an edge alone. */
  double curvature; /* Of its frame. */
  double faces[2];  /* The tangents of the pole faces that belong to this element. */

  /* Its axis at the element's entrance, that axis's slopes, and its roll. */
  double offset[2], slope[2];
  struct phasor roll;
  struct phasor roll_of_rows; /* What the coordinates have been rolled by before this element. */
};

/* Of a resolved element. Other elements than magnets and their edges get no strengths. */
int32_t sxl_find_magnet_field(const sxl_elements *line, const struct sxl_element *element,
                              struct sxl_magnet_field *field);

/* The curvature that the multipoles give a path towards -x and -y, and its derivatives. */
struct sxl_local_field {
  double curvature[2];
  double gradient[2][2]; /* Of each component, by x and y. */
};

struct sxl_local_field sxl_field_at(const struct sxl_magnet_field *field, double x, double y);

#endif
