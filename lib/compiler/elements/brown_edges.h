/* Brown's edge of a dipole (SLAC-75), in the forms of elegant, which depend on the momentum. */
#ifndef SXL_COMPILER_ELEMENTS_BROWN_EDGES_H
#define SXL_COMPILER_ELEMENTS_BROWN_EDGES_H

#include "compiler/ops/emitter.h"
#include "lattice/catalogue.h"

static inline bool sxl_is_brown_edge(enum sxl_edge_model model) {
  return model == EDGE_CHROMATIC || model == EDGE_SLOPES || model == EDGE_SLOPES_SECOND_ORDER;
}

struct sxl_brown_edge {
  enum sxl_edge_model model;
  enum sxl_side side;
  double face;   /* The angle of the pole face. */
  double extent; /* fint hgap */
  double k0, k1;
};

void sxl_emit_brown_edge(struct sxl_emitter *out, struct sxl_brown_edge edge);

/* Emits half of what Brown's edge of the second order has beyond the hard edge of a pure dipole. */
void sxl_emit_half_face_terms(struct sxl_emitter *out, struct sxl_brown_edge edge);

#endif
