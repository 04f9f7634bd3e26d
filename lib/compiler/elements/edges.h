/* What others need to know of a magnet's edges. */
#ifndef SXL_COMPILER_ELEMENTS_EDGES_H
#define SXL_COMPILER_ELEMENTS_EDGES_H

#include "compiler/elements/kicks.h"

/* The attribute that holds the model of one of a bend's edges. */
enum sxl_attribute_id sxl_edge_model_attribute(enum sxl_side side);

/* A full edge where a gradient meets a turned face is a dipole-only one, and outside it these. */
struct sxl_face_terms {
  double k2l;                      /* For the wedge of the gradient that the face cuts off. */
  struct sxl_strengths multipoles; /* For each metre. Their hard edge is square to the orbit. */
};

/* Gives false for any other edge, and for one that follows Xsuite. */
bool sxl_find_face_terms(const struct sxl_element *element, enum sxl_side side,
                         struct sxl_face_terms *terms);

/* The tangent of the angle of a pole face that is tracked, and otherwise 0. */
double sxl_face_tangent(const struct sxl_element *element, enum sxl_side side);

#endif
