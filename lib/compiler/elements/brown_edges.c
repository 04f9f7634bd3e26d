#include "compiler/elements/brown_edges.h"

#include "compiler/elements/kicks.h"
#include "kernels/maps/at_fringes.h"
#include "kernels/maps/slopes.h"

/* What the extent of the fringe takes off the face's angle in the vertical plane. */
static double softening_of(struct sxl_brown_edge edge, struct phasor face) {
  return 2.0 * edge.k0 * edge.extent * (1.0 + face.sin * face.sin) / face.cos;
}

void sxl_emit_half_face_terms(struct sxl_emitter *out, struct sxl_brown_edge edge) {
  const struct phasor face = sxl_phasor(edge.face);
  const double t = face.sin / face.cos;
  const double softening = softening_of(edge, face);
  sxl_emit_lone_kick(out, 2, -edge.k1 * t, 0.0, (struct sxl_curving){0});
  if (softening != 0.0) {
    sxl_emit(out, OP_SOFTENING, 0,
             OPERANDS([SOFTENING_FIELD] = 0.5 * edge.k0, [SOFTENING_FACE] = edge.face,
                      [SOFTENING_TANGENT] = t, [SOFTENING_ANGLE] = softening));
  }
}

void sxl_emit_brown_edge(struct sxl_emitter *out, struct sxl_brown_edge edge) {
  const struct phasor face = sxl_phasor(edge.face);
  const double t = face.sin / face.cos;
  const double softening = softening_of(edge, face);
  const bool second_order = edge.model == EDGE_SLOPES_SECOND_ORDER;
  if (t == 0.0 && softening == 0.0 && !second_order) {
    return;
  }
  if (edge.model == EDGE_CHROMATIC) {
    sxl_emit(out, OP_AT_BEND_EDGE, 0,
             OPERANDS([AT_EDGE_HORIZONTAL] = edge.k0 * t, [AT_EDGE_VERTICAL] = edge.k0,
                      [AT_EDGE_ANGLE] = edge.face, [AT_EDGE_ANGLE_CHROMATIC] = -softening,
                      [AT_EDGE_ANGLE_PER_SLOPE] = 0.0));
    return;
  }
  const bool enters = edge.side == SIDE_ENTRY;
  const double wedge = edge.k1 * t;
  const double turning = edge.k0 * edge.k0 * t;
  const double t211 = wedge - (enters ? 0.0 : 0.5 * turning * t * t);
  const double t233 = turning * (enters ? 0.5 + t * t : -0.5 * t * t) - wedge;
  const double t413 = (enters ? 0.0 : turning * (1.0 + t * t)) - 2.0 * wedge;
  const double order = second_order ? 1.0 : 0.0;
  sxl_emit(out, OP_SLOPE_EDGE, 0,
           OPERANDS([SLOPE_EDGE_FIELD] = edge.k0, [SLOPE_EDGE_TANGENT] = t,
                    [SLOPE_EDGE_FACE] = edge.face, [SLOPE_EDGE_SOFTENING] = softening,
                    [SLOPE_EDGE_SIDE] = enters ? order : -order, [SLOPE_EDGE_T211] = order * t211,
                    [SLOPE_EDGE_T233] = order * t233, [SLOPE_EDGE_T413] = order * t413));
}
