/* The reference orbit through an element. */
#ifndef SXL_LATTICE_GEOMETRY_H
#define SXL_LATTICE_GEOMETRY_H

#include "lattice/element.h"

/* The length that an element of any type takes up along the line. */
double sxl_element_length(const struct sxl_element *element);

/* The length of an element that is not a slice or a replica, even if it is tracked as thin. */
double sxl_body_length(const struct sxl_element *element);

/* Both are 0 for any element that has no `angle` of its orbit. */
double sxl_curvature(const struct sxl_element *element);
double sxl_dipole_strength(const struct sxl_element *element);

/* The mean of ks along a solenoid. */
double sxl_solenoid_strength(const struct sxl_element *element);

/* The angle by which an element turns the reference, in the element's own frame. The element must
 * not be a replica. */
double sxl_bending_angle(const struct sxl_element *element);

double sxl_line_length(const sxl_elements *elements);

/* Whether a line turns the reference through a whole circle, or has maps whose optics close. */
bool sxl_is_ring(const sxl_elements *elements);

#endif
