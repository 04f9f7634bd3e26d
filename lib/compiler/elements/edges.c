/* The edges of magnets. */
#include "compiler/elements/edges.h"

#include "compiler/elements/brown_edges.h"
#include "compiler/elements/discretisation.h"
#include "compiler/elements/frames.h"
#include "compiler/elements/lowering.h"
#include "compiler/elements/magnet_fields.h"
#include "compiler/elements/parts.h"
#include "compiler/elements/radiation.h"
#include "kernels/maps/fringes.h"
#include "kernels/maps/thick.h"
#include "kernels/maps/thin.h"
#include "lattice/geometry.h"

struct edge {
  enum sxl_side side;
  enum sxl_edge_model model;
  double face;                     /* The angle of the pole face. */
  double feed_down;                /* The angle of the orbit, which only the linear model reads. */
  double extent;                   /* fint hgap */
  double step;                     /* The whole dipole field, errors included. */
  double taper_excess;             /* A linear edge is 1 + taper_excess times as strong. */
  double k0, k1;                   /* The field in the wedge between the face and the body. */
  struct sxl_strengths multipoles; /* For each metre. */
};

static double tangent(double angle) {
  const struct phasor phasor = sxl_phasor(angle);
  return phasor.sin / phasor.cos;
}

/* The first-order map of Brown, SLAC-75, with its correction for the extent of the fringe. */
static void emit_linear(struct sxl_emitter *out, const struct edge *edge) {
  const double incidence = edge->face + edge->feed_down;
  const struct phasor phasor = sxl_phasor(incidence);
  const double correction =
      2.0 * edge->step * edge->extent * (1.0 + phasor.sin * phasor.sin) / phasor.cos;
  const double r21 = edge->step * tangent(edge->face);
  const double r43 = -edge->step * tangent(incidence - correction);
  if (r21 != 0.0 || r43 != 0.0) {
    sxl_emit_fused(
        out, OP_LINEAR_EDGE, 0,
        OPERANDS([LINEAR_EDGE_R21] = r21 + edge->taper_excess * r21, [LINEAR_EDGE_R43] =
                                                                         r43 +
                                                                         edge->taper_excess * r43));
  }
}

static double sign_of(enum sxl_side side) {
  return side == SIDE_ENTRY ? 1.0 : -1.0;
}

static void emit_face_turn(struct sxl_emitter *out, const struct edge *edge) {
  sxl_emit_horizontal_turn(out, sxl_phasor(edge->face));
}

static void emit_dipole_fringe(struct sxl_emitter *out, const struct edge *edge) {
  /* The quartic term grows as the fringe shortens, so a hard edge goes without it. */
  const double quartic = edge->extent > 1e-9 ? 1.0 / (72.0 * edge->extent) : 0.0;
  if (edge->step != 0.0) {
    sxl_emit(
        out, OP_DIPOLE_FRINGE, 0,
        OPERANDS([DIPOLE_FRINGE_STEP] = sign_of(edge->side) * edge->step,
                 [DIPOLE_FRINGE_EXTENT] = 2.0 * edge->extent, [DIPOLE_FRINGE_QUARTIC] = quartic));
  }
}

void sxl_emit_multipole_fringe(struct sxl_emitter *out, const struct sxl_strengths *strengths,
                               enum sxl_side side) {
  double operands[FRINGE_TERM_WORDS * SXL_MAX_TERMS];
  int count = 0;
  for (int n = strengths->terms - 1; n >= 0; --n, count += FRINGE_TERM_WORDS) {
    const double scale = -sign_of(side) / (4.0 * (n + 2)) / sxl_factorial(n);
    operands[count + FRINGE_TERM_RE] = scale * strengths->normal[n];
    operands[count + FRINGE_TERM_IM] = scale * strengths->skew[n];
    operands[count + FRINGE_TERM_POWER] = n + 1.0;
    operands[count + FRINGE_TERM_WEIGHT] = (n + 3.0) / (n + 1.0);
  }
  if (count > 0) {
    sxl_emit(out, OP_MULTIPOLE_FRINGE, strengths->terms, (struct sxl_operands){operands, count});
  }
}

static void emit_multipole_fringe(struct sxl_emitter *out, const struct edge *edge) {
  sxl_emit_multipole_fringe(out, &edge->multipoles, edge->side);
}

static void emit_quadrupole_wedge(struct sxl_emitter *out, const struct edge *edge) {
  sxl_emit_lone_kick(out, 0, 0.0, 0.0, (struct sxl_curving){.gradient = -edge->k1 * edge->face});
}

static void emit_wedge(struct sxl_emitter *out, const struct edge *edge) {
  const struct phasor angle = sxl_phasor(-edge->face);
  if (edge->face != 0.0) {
    sxl_emit_body(out, OP_SECTOR, 0, 0.0,
                  OPERANDS([ARC_COS] = angle.cos, [ARC_SIN] = angle.sin, [ARC_ADVANCE] = 0.0,
                           [ARC_SAGITTA] = 0.0, [SECTOR_K0] = edge->k0));
  }
}

static void emit_layers(struct sxl_emitter *out, const struct edge *edge) {
  /* The layers of an edge are listed from the outside in. */
  static void (*const layers[])(struct sxl_emitter *, const struct edge *) = {
      emit_face_turn, emit_dipole_fringe, emit_multipole_fringe, emit_quadrupole_wedge, emit_wedge};
  enum { LAYERS = sizeof layers / sizeof *layers };
  for (int i = 0; i < LAYERS; ++i) {
    layers[edge->side == SIDE_ENTRY ? i : LAYERS - 1 - i](out, edge);
  }
}

static void emit_edge(struct sxl_emitter *out, const struct edge *edge) {
  const struct sxl_brown_edge brown = {edge->model,  edge->side, edge->face,
                                       edge->extent, edge->k0,   edge->k1};
  if (edge->model == EDGE_LINEAR) {
    emit_linear(out, edge);
  } else if (edge->model == EDGE_SECOND_ORDER) {
    sxl_emit_half_face_terms(out, brown);
    emit_layers(
        out,
        &(struct edge){.side = edge->side, .face = edge->face, .step = edge->step, .k0 = edge->k0});
    sxl_emit_half_face_terms(out, brown);
  } else if (sxl_is_brown_edge(edge->model)) {
    sxl_emit_brown_edge(out, brown);
  } else if (edge->model != EDGE_SUPPRESSED) {
    emit_layers(out, edge);
  }
}

int32_t sxl_lower_dipole_edge(struct sxl_emitter *out, const struct sxl_element *element) {
  const struct edge edge = {.side = sxl_choice(element, ATTR_SIDE),
                            .model = sxl_choice(element, ATTR_DIPOLE_EDGE_MODEL),
                            .face = sxl_number(element, ATTR_E1),
                            .feed_down = sxl_number(element, ATTR_E1_FD),
                            .extent =
                                sxl_number(element, ATTR_HGAP) * sxl_number(element, ATTR_FINT),
                            .step = sxl_number(element, ATTR_EDGE_K),
                            .taper_excess = out->taper - 1.0,
                            .k0 = sxl_number(element, ATTR_EDGE_K)};
  const double slope = edge.model != EDGE_SUPPRESSED ? tangent(edge.face) : 0.0;
  emit_edge(out, &edge);
  sxl_emit_wedge_radiation(out, edge.step * out->taper, slope);
  return SXL_OK;
}

int32_t sxl_lower_multipole_edge(struct sxl_emitter *out, const struct sxl_element *element) {
  struct edge edge = {.side = sxl_number(element, ATTR_IS_EXIT) != 0.0 ? SIDE_EXIT : SIDE_ENTRY};
  sxl_add_strengths(&edge.multipoles, sxl_array(element, ATTR_EDGE_KN),
                    sxl_array(element, ATTR_EDGE_KS), 1.0);
  edge.multipoles.normal[0] = 0.0; /* A DipoleEdge has the dipole's term. */
  emit_multipole_fringe(out, &edge);
  return SXL_OK;
}

int32_t sxl_lower_dipole_fringe(struct sxl_emitter *out, const struct sxl_element *element) {
  const struct edge edge = {.side = SIDE_ENTRY,
                            .extent =
                                sxl_number(element, ATTR_HGAP) * sxl_number(element, ATTR_FINT),
                            .step = sxl_number(element, ATTR_EDGE_K)};
  emit_dipole_fringe(out, &edge);
  return SXL_OK;
}

int32_t sxl_lower_wedge(struct sxl_emitter *out, const struct sxl_element *element) {
  /* The wedge of an edge turns the frame back from its face. */
  const struct edge edge = {.face = -sxl_number(element, ATTR_WEDGE_ANGLE),
                            .k0 = sxl_number(element, ATTR_EDGE_K),
                            .k1 = sxl_number(element, ATTR_WEDGE_K1)};
  const bool gradient_first = sxl_number(element, ATTR_WEDGE_QUADRUPOLE_FIRST) != 0.0;
  (gradient_first ? emit_quadrupole_wedge : emit_wedge)(out, &edge);
  (gradient_first ? emit_wedge : emit_quadrupole_wedge)(out, &edge);
  out->deflection += fabs(edge.face);
  return SXL_OK;
}

/* `normal` and `skew` are the strengths for each metre, and `per_metre` is the factor on the
 * element's integrated ones. */
static void add_fields(struct edge *edge, const struct sxl_element *element,
                       struct sxl_array normal, struct sxl_array skew, double per_metre) {
  const struct sxl_array knl = sxl_array(element, ATTR_KNL);
  const double error = sxl_entry(knl, 0) +
                       sxl_main_strength(element) * sxl_entry(sxl_array(element, ATTR_KNL_REL), 0);
  edge->k0 = sxl_entry(normal, 0);
  edge->step = edge->k0 + error * per_metre;
  edge->k1 = edge->model != EDGE_DIPOLE_ONLY ? sxl_entry(normal, 1) : 0.0;
  if (edge->model != EDGE_FULL) {
    return;
  }
  struct sxl_strengths *multipoles = &edge->multipoles;
  sxl_add_strengths(multipoles, normal, skew, 1.0);
  sxl_add_strengths(multipoles, knl, sxl_array(element, ATTR_KSL), per_metre);
  multipoles->normal[0] = multipoles->skew[0] = 0.0;
  multipoles->terms = multipoles->terms > 1 ? multipoles->terms : 0;
}

/* The integrated strengths of a magnet with no length have no edge. */
static double per_metre_of(double factor, double length) {
  return fabs(length) > 1e-10 ? factor / length : 0.0;
}

int32_t sxl_lower_magnet_edge(struct sxl_emitter *out, const struct sxl_element *element) {
  struct edge edge = {.side = sxl_number(element, ATTR_IS_EXIT) != 0.0 ? SIDE_EXIT : SIDE_ENTRY,
                      .model = sxl_choice(element, ATTR_MAGNET_EDGE_MODEL),
                      .face = sxl_number(element, ATTR_FACE_ANGLE),
                      .feed_down = sxl_number(element, ATTR_FACE_ANGLE_FEED_DOWN),
                      .extent = sxl_number(element, ATTR_FRINGE_INTEGRAL) *
                                sxl_number(element, ATTR_HALF_GAP)};
  add_fields(&edge, element, sxl_array(element, ATTR_EDGE_KN), sxl_array(element, ATTR_EDGE_KS),
             per_metre_of(1.0, sxl_number(element, ATTR_MAGNET_LENGTH)));
  emit_edge(out, &edge);
  return SXL_OK;
}

static const struct end {
  enum sxl_attribute_id fringe_active, active, model, face, feed_down, fint, hgap;
} ends[] = {[SIDE_ENTRY] = {ATTR_FRINGE_ENTRY_ACTIVE, ATTR_EDGE_ENTRY_ACTIVE, ATTR_EDGE_ENTRY_MODEL,
                            ATTR_EDGE_ENTRY_ANGLE, ATTR_EDGE_ENTRY_ANGLE_FDOWN,
                            ATTR_EDGE_ENTRY_FINT, ATTR_EDGE_ENTRY_HGAP},
            [SIDE_EXIT] = {ATTR_FRINGE_EXIT_ACTIVE, ATTR_EDGE_EXIT_ACTIVE, ATTR_EDGE_EXIT_MODEL,
                           ATTR_EDGE_EXIT_ANGLE, ATTR_EDGE_EXIT_ANGLE_FDOWN, ATTR_EDGE_EXIT_FINT,
                           ATTR_EDGE_EXIT_HGAP}};

/* The angle between the orbit and the normal to one of an RBend's faces. */
static double incidence_of(const struct sxl_element *element, enum sxl_side side) {
  const double angle = sxl_curvature(element) != 0.0 ? sxl_number(element, ATTR_ANGLE) : 0.0;
  return 0.5 * (angle - sign_of(side) * sxl_number(element, ATTR_RBEND_ANGLE_DIFF));
}

/* Where the orbit crosses a face of a straight body: half a chord from its middle. */
static double offset_of(const struct sxl_element *element, enum sxl_side side) {
  const double h = sxl_curvature(element);
  const double half_length = 0.5 * sxl_field_length(element);
  double middle = -sxl_number(element, ATTR_RBEND_SHIFT);
  if (sxl_number(element, ATTR_RBEND_COMPENSATE_SAGITTA) != 0.0) {
    middle += 0.5 * sxl_arc_of(0.5 * sxl_body_length(element), h).sagitta;
  }
  const struct phasor at_face = sxl_phasor(incidence_of(element, side));
  const double slope = at_face.sin - h * half_length;
  const double rise =
      half_length * (at_face.sin + slope) / (at_face.cos + sqrt(1.0 - slope * slope));
  return h != 0.0 ? middle - rise : middle;
}

enum sxl_attribute_id sxl_edge_model_attribute(enum sxl_side side) {
  return ends[side].model;
}

/* Gives false if that edge is switched off. */
static bool describe_edge(struct edge *edge, const struct sxl_element *element, enum sxl_side side,
                          double taper) {
  const struct end *end = &ends[side];
  const bool bends = sxl_has_pole_faces(element);
  if (sxl_number(element, bends ? end->active : end->fringe_active) == 0.0) {
    return false;
  }
  *edge = (struct edge){.side = side,
                        .model = bends ? sxl_choice(element, end->model) : EDGE_FULL,
                        .face = sxl_number(element, end->face),
                        .feed_down = sxl_number(element, end->feed_down),
                        .extent = sxl_number(element, end->fint) * sxl_number(element, end->hgap)};
  const struct sxl_named_strengths named = sxl_named_strengths(element, taper);
  add_fields(edge, element, (struct sxl_array){named.normal, SXL_NAMED_ORDERS},
             (struct sxl_array){named.skew, SXL_NAMED_ORDERS},
             per_metre_of(taper, sxl_field_length(element)));
  if (element->type->id == TYPE_RBend) {
    *(sxl_is_straightened(element) ? &edge->feed_down : &edge->face) += incidence_of(element, side);
  }
  return true;
}

/* The face cuts a wedge of the length x tan(e) off each multipole, which with its fringe makes a
 * thin one of the next order (Brown, SLAC-75, for the gradient). Xsuite's full edge has three
 * quarters of that for the gradient, and for higher orders a kick that no field can give. */
static bool take_face_terms(struct edge *edge, const struct sxl_element *element,
                            struct sxl_face_terms *terms) {
  const struct sxl_strengths *body = &edge->multipoles;
  if (body->terms == 0 || edge->face == 0.0 || !sxl_converges(element)) {
    return false;
  }
  terms->wedge.terms = 0;
  for (int order = 2; order <= body->terms && order < SXL_MAX_TERMS; ++order) {
    const double factor = -order * tangent(edge->face);
    sxl_add_strength(&terms->wedge, order, factor * body->normal[order - 1],
                     factor * body->skew[order - 1]);
  }
  terms->multipoles = edge->multipoles;
  edge->model = EDGE_DIPOLE_ONLY;
  edge->k1 = 0.0;
  edge->multipoles.terms = 0;
  return true;
}

bool sxl_find_face_terms(const struct sxl_element *element, enum sxl_side side,
                         struct sxl_face_terms *terms) {
  struct edge edge;
  const bool straightened = sxl_is_straightened(element);
  terms->yaw = straightened ? -sign_of(side) * incidence_of(element, side) : 0.0;
  terms->dx = straightened ? -offset_of(element, side) : 0.0;
  return describe_edge(&edge, element, side, 1.0) && take_face_terms(&edge, element, terms);
}

double sxl_face_tangent(const struct sxl_element *element, enum sxl_side side) {
  struct edge edge;
  const bool tracked = describe_edge(&edge, element, side, 1.0) && edge.model != EDGE_SUPPRESSED;
  return tracked ? tangent(edge.face) : 0.0;
}

void sxl_emit_face_radiation(struct sxl_emitter *out, const struct sxl_element *element,
                             enum sxl_side side) {
  struct edge edge;
  if (out->radiation != RADIATION_NONE && describe_edge(&edge, element, side, out->taper)) {
    sxl_emit_wedge_radiation(out, edge.step, sxl_face_tangent(element, side));
  }
}

static void emit_whole_edge(struct sxl_emitter *out, struct edge *edge,
                            const struct sxl_element *element) {
  struct sxl_face_terms terms;
  const bool has_terms = take_face_terms(edge, element, &terms);
  if (has_terms && edge->side == SIDE_ENTRY) {
    sxl_emit_kick(out, &terms.wedge, (struct sxl_curving){0}, 1.0);
    sxl_emit_multipole_fringe(out, &terms.multipoles, SIDE_ENTRY);
  }
  emit_edge(out, edge);
  if (has_terms && edge->side == SIDE_EXIT) {
    sxl_emit_multipole_fringe(out, &terms.multipoles, SIDE_EXIT);
    sxl_emit_kick(out, &terms.wedge, (struct sxl_curving){0}, 1.0);
  }
}

void sxl_emit_magnet_edge(struct sxl_emitter *out, const struct sxl_element *element,
                          enum sxl_side side) {
  struct edge edge;
  if (!describe_edge(&edge, element, side, out->taper)) {
    return;
  }
  const bool straightened = sxl_is_straightened(element);
  if (straightened && side == SIDE_ENTRY) {
    sxl_emit_horizontal_turn(out, sxl_phasor(incidence_of(element, side)));
    sxl_emit_shift(out, -offset_of(element, side), 0.0);
  }
  emit_whole_edge(out, &edge, element);
  if (straightened && side == SIDE_EXIT) {
    sxl_emit_shift(out, offset_of(element, side), 0.0);
    sxl_emit_horizontal_turn(out, sxl_phasor(incidence_of(element, side)));
  }
}
