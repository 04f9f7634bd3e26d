/* What the lattice functions need to know of each place, in a form that a table can keep while the
 * line changes. */
#ifndef SXL_OPTICS_BODIES_H
#define SXL_OPTICS_BODIES_H

#include "lattice/elements.h"
#include "lattice/strengths.h"
#include "optics/matrix.h"

/* The fields of an element's body, on its axis. */
struct sxl_linear_body {
  double length;
  double focusing[PLANE_ZETA];  /* The k of x'' = -k x, and the same in y, in 1/m^2. */
  double curvature[PLANE_ZETA]; /* Of the reference. */
  double solenoid;              /* The longitudinal field over the rigidity. */
  double tunes[PLANE_ZETA];     /* Those that a segment map states; otherwise NaN. */
  double strengths[STRENGTHS];  /* Integrated, for the table. */
};

struct sxl_bodies {
  struct sxl_object object;
  int64_t count;
  struct sxl_linear_body at[];
};

struct sxl_linear_body sxl_linear_body_of(const struct sxl_element *element);

/* Describes the places that have changed since a revision of the line, or all if `*bodies` is NULL.
 * Bodies that others hold are replaced by a copy first. */
int32_t sxl_update_bodies(struct sxl_bodies **bodies, const sxl_elements *line, int64_t revision);

struct sxl_bodies *sxl_retain_bodies(struct sxl_bodies *bodies);
void sxl_release_bodies(struct sxl_bodies *bodies);

#endif
