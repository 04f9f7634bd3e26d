/* A magnet's edges, as its body and the writer of files need to know them. */
#ifndef SXL_COMPILER_ELEMENTS_EDGES_H
#define SXL_COMPILER_ELEMENTS_EDGES_H

#include "compiler/elements/kicks.h"

/* The attribute that holds the model of one of a bend's edges. */
enum sxl_attribute_id sxl_edge_model_attribute(enum sxl_side side);

/* Where multipoles meet a turned face, a full edge is tracked as a dipole-only edge with these
 * terms outside it. */
struct sxl_face_terms {
  struct sxl_strengths wedge;      /* Integrated, for what the face cuts off them. */
  struct sxl_strengths multipoles; /* For each metre. Their hard edge is square to the orbit. */
  double yaw, dx; /* Of the frame that they act in, which differs at a straight body. */
};

/* Gives false for any other edge, and for one that follows Xsuite. */
bool sxl_find_face_terms(const struct sxl_element *element, enum sxl_side side,
                         struct sxl_face_terms *terms);

/* The tangent of the angle of a pole face that is tracked, and otherwise 0. */
double sxl_face_tangent(const struct sxl_element *element, enum sxl_side side);

#endif
