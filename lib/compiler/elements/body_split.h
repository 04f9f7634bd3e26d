/* The body of a magnet, split by its model into a flow that is solved in closed form, and kicks. */
#ifndef SXL_COMPILER_ELEMENTS_BODY_SPLIT_H
#define SXL_COMPILER_ELEMENTS_BODY_SPLIT_H

#include "compiler/elements/kicks.h"
#include "kernels/math/maths.h"

/* Below this curvature, Xsuite takes a magnet for straight when it chooses a scheme. */
#define SXL_LEAST_CURVATURE 1e-8

struct sxl_body {
  enum sxl_body_model model;
  double length;
  double h, k0, k1; /* The curvature and the fields that the flow solves. */
  double ks, x0, y0;
  struct sxl_strengths strengths; /* The other fields, integrated, for the kicks. */
  struct sxl_curving curving;
};

/* Splits the fraction `weight` of a magnet whose fields are `taper` times as strong. */
void sxl_split_body(struct sxl_body *body, const struct sxl_element *element,
                    enum sxl_body_model model, double weight, double taper);

/* Moves all of a straight body's gradient, normal and skew, from its kicks to its matrix. Returns
 * the roll of the frame in which that gradient is normal, and in which the body is then given. */
struct phasor sxl_solve_whole_gradient(struct sxl_body *body);

static inline bool sxl_has_matrix_flow(enum sxl_body_model model) {
  return model == MODEL_MAT_KICK_MAT || model == MODEL_MAT_KICK_MAT_EXACT;
}

/* Whether the flow is one polar drift, which leaves the whole field to the kicks. */
static inline bool sxl_has_polar_flow(enum sxl_body_model model) {
  return model == MODEL_ROT_LOW_ORDER || model == MODEL_ROT_CURVED_FIELD;
}

/* Whether the flow is itself an integrator, of polar drifts and dipole kicks. */
static inline bool sxl_nests_dipole(enum sxl_body_model model) {
  return model == MODEL_ROT_KICK_ROT || model == MODEL_ROT_HIGH_ORDER;
}

#endif
