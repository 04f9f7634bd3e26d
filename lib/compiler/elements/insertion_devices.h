/* What the rest of the library needs to know of kick maps, wigglers and spline fields. */
#ifndef SXL_COMPILER_ELEMENTS_INSERTION_DEVICES_H
#define SXL_COMPILER_ELEMENTS_INSERTION_DEVICES_H

#include "compiler/elements/lowering.h"

/* The slices of a KickMap, whether they are given or chosen. */
double sxl_kick_map_slices(const struct sxl_element *element);

/* The steps of a whole Wiggler, whether they are given or chosen; 0 if it is off or has no period.
 */
double sxl_wiggler_steps(const struct sxl_element *element, bool radiates);

/* The integral of the squared curvature along a Wiggler's axis. */
double sxl_wiggler_second_integral(const struct sxl_element *element);

/* The integral of the squared transverse field along a SplineBoris's axis, in T^2 m. */
double sxl_spline_squared_field(const struct sxl_element *element);

/* The field on an element's axis, as the curvature that it gives a path towards -x and -y. A path
 * with no canonical momentum has the slopes -`potential`. */
struct sxl_axis_field {
  double curvature[2], potential[2];
};

/* Both are taken at the distance `s` from the entrance. The second is in tesla. */
struct sxl_axis_field sxl_wiggler_field(const struct sxl_element *element, double s);
struct sxl_axis_field sxl_spline_field(const struct sxl_element *element, double s);

/* Gives the field over the element's rigidity, which must be set. */
int32_t sxl_over_rigidity(const struct sxl_emitter *out, const struct sxl_element *element,
                          double field, double *strength);

#endif
