/* The strengths and the geometry that a magnet's body and its edges both need. */
#ifndef SXL_COMPILER_ELEMENTS_MAGNET_FIELDS_H
#define SXL_COMPILER_ELEMENTS_MAGNET_FIELDS_H

#include "compiler/elements/kicks.h"

enum { SXL_NAMED_ORDERS = 4 };

/* The strengths that have attributes of their own, k0 to k3 and k0s to k3s, for each metre. */
struct sxl_named_strengths {
  double normal[SXL_NAMED_ORDERS], skew[SXL_NAMED_ORDERS];
};

struct sxl_named_strengths sxl_named_strengths(const struct sxl_element *element, double taper);

/* The integrated strength that knl_rel and ksl_rel are relative to. */
double sxl_main_strength(const struct sxl_element *element);

/* Whether the element has a dipole's models and pole faces, even if it does not bend. */
static inline bool sxl_has_pole_faces(const struct sxl_element *element) {
  const enum sxl_type_id type = element->type->id;
  return type == TYPE_Bend || type == TYPE_RBend || type == TYPE_Magnet;
}

/* Whether the element is an RBend that is tracked in a straight frame, square to its faces. */
static inline bool sxl_is_straightened(const struct sxl_element *element) {
  return sxl_choice(element, ATTR_RBEND_MODEL) == RBEND_STRAIGHT;
}

/* The curvature and the length of the body, in the frame that it is tracked in. */
double sxl_frame_curvature(const struct sxl_element *element);
double sxl_field_length(const struct sxl_element *element);

#endif
