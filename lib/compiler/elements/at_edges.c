/* The edges and fringe fields of the Accelerator Toolbox's magnets. */
#include "compiler/elements/at_parts.h"
#include "compiler/elements/frames.h"
#include "compiler/elements/parts.h"
#include "kernels/maps/at_bodies.h"
#include "kernels/maps/at_fringes.h"

enum bend_fringe { HARD, BROWN, SOLEIL, THOMX };
enum { SOFT_QUADRUPOLE_FRINGE = 2 };

static double sign_of(enum sxl_side side) {
  return side == SIDE_ENTRY ? 1.0 : -1.0;
}

static double tangent(double angle) {
  const struct phasor phasor = sxl_phasor(angle);
  return phasor.sin / phasor.cos;
}

static int bend_fringe_of(const struct sxl_at_element *at, enum sxl_side side) {
  return (int)sxl_at_on_side(at, side, ATTR_AT_ENTRY_BEND_FRINGE, ATTR_AT_EXIT_BEND_FRINGE);
}

static int quadrupole_fringe_of(const struct sxl_at_element *at, enum sxl_side side) {
  return (int)sxl_at_on_side(at, side, ATTR_AT_ENTRY_QUAD_FRINGE, ATTR_AT_EXIT_QUAD_FRINGE);
}

/* What the extent of the fringe takes off the face's angle in the vertical plane (SLAC-75). */
static double softening(const struct sxl_at_element *at, enum sxl_side side, double h) {
  const struct phasor face = sxl_phasor(sxl_at_face(at, side));
  const double fint = sxl_at_on_side(at, side, ATTR_AT_ENTRY_FINT, ATTR_AT_EXIT_FINT);
  return h * sxl_at_number(at, ATTR_AT_GAP) * fint * (1.0 + face.sin * face.sin) / face.cos;
}

/* The horizontal and the vertical plane each have a curvature of their own. */
static void emit_thin_edge(struct sxl_emitter *out, const struct sxl_at_element *at,
                           enum sxl_side side, enum bend_fringe model, double h_x, double h_y) {
  const double s = at->scaling;
  const double face = sxl_at_face(at, side);
  const double horizontal = s * h_x * tangent(face);
  const double back = model == HARD ? 0.0 : softening(at, side, h_y);
  if (model == THOMX) {
    sxl_emit(out, OP_AT_BEND_EDGE, 0,
             OPERANDS([AT_EDGE_HORIZONTAL] = horizontal, [AT_EDGE_VERTICAL] = s * h_y,
                      [AT_EDGE_VERTICAL_CHROMATIC] = 0.0, [AT_EDGE_ANGLE] = face - back,
                      [AT_EDGE_ANGLE_CHROMATIC] = 0.0, [AT_EDGE_ANGLE_PER_SLOPE] = sign_of(side)));
  } else if (model == SOLEIL) {
    sxl_emit(out, OP_AT_BEND_EDGE, 0,
             OPERANDS([AT_EDGE_HORIZONTAL] = horizontal, [AT_EDGE_VERTICAL] = 0.0,
                      [AT_EDGE_VERTICAL_CHROMATIC] = s * s * h_y, [AT_EDGE_ANGLE] = face,
                      [AT_EDGE_ANGLE_CHROMATIC] = -s * back, [AT_EDGE_ANGLE_PER_SLOPE] = 0.0));
  } else if (back != 0.0) {
    sxl_emit(out, OP_AT_BEND_EDGE, 0,
             OPERANDS([AT_EDGE_HORIZONTAL] = horizontal, [AT_EDGE_VERTICAL] = s * h_y,
                      [AT_EDGE_VERTICAL_CHROMATIC] = 0.0, [AT_EDGE_ANGLE] = face,
                      [AT_EDGE_ANGLE_CHROMATIC] = -s * back, [AT_EDGE_ANGLE_PER_SLOPE] = 0.0));
  } else if (face != 0.0) {
    sxl_emit_fused(
        out, OP_LINEAR_EDGE, 0,
        OPERANDS([LINEAR_EDGE_R21] = horizontal, [LINEAR_EDGE_R43] = -s * h_y * tangent(face)));
  }
}

void sxl_at_emit_linear_edge(struct sxl_emitter *out, const struct sxl_at_element *at,
                             enum sxl_side side) {
  emit_thin_edge(out, at, side, BROWN, at->h, at->h);
}

/* One half of a soft fringe, in the model that AT takes from elegant. The formulas are for
 * the exit; the entrance is its mirror image. */
static void emit_half_fringe(struct sxl_emitter *out, const struct sxl_at_element *at,
                             enum sxl_side side, enum sxl_attribute_id half) {
  enum { N = SXL_PHASE_SPACE };
  const double *i = sxl_array(at->element, half).values;
  const bool inner = half == ATTR_AT_INNER_INTEGRALS;
  const double square = at->gradient * at->gradient;
  const double even = square * (inner ? -2.0 / 3.0 * i[3] - 0.5 * i[0] * i[2] : 0.5 * i[0] * i[2]);
  const double lens = square * (inner ? i[4] + i[2] + i[0] * i[1] : i[4] - i[0] * i[1]);
  double matrix[N * N] = {[AT_DELTA * (N + 1)] = 1.0, [AT_CT * (N + 1)] = 1.0};
  for (int q = AT_X; q <= AT_Y; q += 2) {
    const double k = q == AT_X ? at->gradient : -at->gradient;
    const double growth = sxl_exp(k * i[1] + even);
    const double drift = k * i[2];
    const double shrinkage = (1.0 + drift * lens) / growth;
    matrix[q * N + q] = side == SIDE_EXIT ? growth : shrinkage;
    matrix[q * N + q + 1] = drift / growth;
    matrix[(q + 1) * N + q] = lens * growth;
    matrix[(q + 1) * N + q + 1] = side == SIDE_EXIT ? shrinkage : growth;
  }
  sxl_at_emit_linear_map(out, at, matrix);
}

void sxl_at_emit_quadrupole_fringe(struct sxl_emitter *out, const struct sxl_at_element *at,
                                   enum sxl_side side) {
  const int model = quadrupole_fringe_of(at, side);
  if (model == 0 || at->gradient == 0.0) {
    return;
  }
  const bool soft = model == SOFT_QUADRUPOLE_FRINGE &&
                    sxl_array(at->element, ATTR_AT_INNER_INTEGRALS).count > 0 &&
                    sxl_array(at->element, ATTR_AT_OUTER_INTEGRALS).count > 0;
  const bool enters = side == SIDE_ENTRY;
  if (soft) {
    emit_half_fringe(out, at, side, enters ? ATTR_AT_OUTER_INTEGRALS : ATTR_AT_INNER_INTEGRALS);
  }
  sxl_emit(out, OP_AT_QUADRUPOLE_FRINGE, 0,
           OPERANDS(sign_of(side) * at->scaling * at->gradient / 12.0));
  if (soft) {
    emit_half_fringe(out, at, side, enters ? ATTR_AT_INNER_INTEGRALS : ATTR_AT_OUTER_INTEGRALS);
  }
}

/* The hard edge lies outside the stretch, at both ends. */
void sxl_at_emit_linear_fringe(struct sxl_emitter *out, const struct sxl_at_element *at,
                               enum sxl_side side) {
  const double step = sign_of(side) * at->scaling * at->gradient;
  const double stretch = -step * sxl_at_on_side(at, side, ATTR_AT_I1A, ATTR_AT_I1B);
  if (stretch == 0.0) {
    return;
  }
  if (side == SIDE_EXIT) {
    sxl_emit(out, OP_AT_LINEAR_FRINGE, 0,
             OPERANDS([AT_LINEAR_FRINGE_CUBIC] = 0.0, [AT_LINEAR_FRINGE_STRETCH] = stretch));
  }
  sxl_emit(out, OP_AT_LINEAR_FRINGE, 0,
           OPERANDS([AT_LINEAR_FRINGE_CUBIC] = step / 6.0, [AT_LINEAR_FRINGE_STRETCH] =
                                                               side == SIDE_ENTRY ? stretch : 0.0));
}

void sxl_at_emit_bend_edge(struct sxl_emitter *out, const struct sxl_at_element *at,
                           enum sxl_side side) {
  if (side == SIDE_EXIT) {
    sxl_at_emit_quadrupole_fringe(out, at, side);
  }
  emit_thin_edge(out, at, side, bend_fringe_of(at, side), at->h, at->h);
  if (side == SIDE_ENTRY) {
    sxl_at_emit_quadrupole_fringe(out, at, side);
  }
}

/* The turn of the frame focuses horizontally, so the thin edge is vertical only. */
void sxl_at_emit_chord_edge(struct sxl_emitter *out, const struct sxl_at_element *at,
                            enum sxl_side side) {
  const double h = at->h + at->gradient * sxl_at_number(at, ATTR_AT_X0REF);
  if (side == SIDE_EXIT) {
    sxl_emit_horizontal_turn(out, sxl_phasor(sxl_at_face(at, side)));
  }
  emit_thin_edge(out, at, side, BROWN, 0.0, h);
  if (side == SIDE_ENTRY) {
    sxl_emit_horizontal_turn(out, sxl_phasor(sxl_at_face(at, side)));
  }
}

void sxl_at_emit_multipole_fringe(struct sxl_emitter *out, const struct sxl_at_element *at,
                                  enum sxl_side side) {
  struct sxl_strengths field = at->field;
  if (at->method != AT_ExactMultipole) {
    field.normal[0] = 0.0; /* In a bend, the dipole fringe has this term. */
  }
  if (quadrupole_fringe_of(at, side) != 0) {
    sxl_emit_multipole_fringe(out, &field, side);
  }
}

static void emit_dipole_fringe(struct sxl_emitter *out, const struct sxl_at_element *at,
                               enum sxl_side side) {
  const double step = sign_of(side) * at->h;
  if (bend_fringe_of(at, side) != 0 && step != 0.0) {
    const double soft = step * sxl_at_number(at, ATTR_AT_GK) / at->scaling;
    sxl_emit(out, OP_AT_DIPOLE_FRINGE, 0,
             OPERANDS([AT_FRINGE_STEP] = at->scaling * step, [AT_FRINGE_SOFTENING] = soft));
  }
}

static void emit_wedge(struct sxl_emitter *out, const struct sxl_at_element *at,
                       enum sxl_side side) {
  const double square_face = at->method == AT_ExactSectorBend ? 0.0 : 0.5 * at->h * at->length;
  const struct phasor angle = sxl_phasor(square_face - sxl_at_face(at, side));
  if (angle.sin != 0.0 && fabs(at->h) >= AT_LEAST_CURVATURE) {
    sxl_emit_body(out, OP_SECTOR, 0, 0.0,
                  OPERANDS([ARC_COS] = angle.cos, [ARC_SIN] = angle.sin, [ARC_ADVANCE] = 0.0,
                           [ARC_SAGITTA] = 0.0, [SECTOR_K0] = at->scaling * at->h));
  }
}

void sxl_at_emit_exact_edge(struct sxl_emitter *out, const struct sxl_at_element *at,
                            enum sxl_side side) {
  (side == SIDE_ENTRY ? emit_dipole_fringe : emit_wedge)(out, at, side);
  sxl_at_emit_multipole_fringe(out, at, side);
  (side == SIDE_ENTRY ? emit_wedge : emit_dipole_fringe)(out, at, side);
}

void sxl_at_second_order_edge(const struct sxl_at_element *at, enum sxl_side side, double *words) {
  const double h = at->h;
  const double face = sxl_at_face(at, side);
  const double t = tangent(face);
  const double vertical_t = tangent(face - softening(at, side, h));
  const double secant = 1.0 / sxl_phasor(face).cos;
  const double pole = sxl_at_on_side(at, side, ATTR_AT_H1, ATTR_AT_H2);
  const double sextupole = 0.5 * h * pole * secant * secant * secant + at->gradient * t;
  const double turning = 0.5 * h * h * t;
  const bool enters = side == SIDE_ENTRY;
  words[AT_R21] = h * t;
  words[AT_R43] = -h * vertical_t;
  words[AT_T111] = -0.5 * sign_of(side) * h * t * t;
  words[AT_T133] = 0.5 * sign_of(side) * h * secant * secant;
  words[AT_T211] = sextupole - (enters ? 0.0 : turning * t * t);
  words[AT_T233] = sign_of(side) * turning * vertical_t * vertical_t - sextupole +
                   (enters ? turning * secant * secant : 0.0);
  words[AT_T413] = (enters ? 0.0 : turning * secant * secant) - sextupole;
}
