/* The parts of an element of the Accelerator Toolbox. docs/reference/pyat.md states their maps. */
#ifndef SXL_COMPILER_ELEMENTS_AT_PARTS_H
#define SXL_COMPILER_ELEMENTS_AT_PARTS_H

#include "compiler/elements/kicks.h"
#include "kernels/math/maths.h"

/* AT's order of the coordinates. */
enum { AT_X, AT_PX, AT_Y, AT_PY, AT_DELTA, AT_CT };

struct sxl_at_element {
  const struct sxl_element *element;
  enum sxl_at_method method;
  double length, steps;
  double h;        /* BendingAngle / length; 0 for a method that does not bend over its length. */
  double chord;    /* The length of the body, in the frame that it is tracked in. */
  double scaling;  /* FieldScaling, and the taper. */
  double gradient; /* PolynomB[1], which fringes read whatever MaxOrder is. */
  struct sxl_strengths field; /* As k0, k1, ...: steering and scaling included, and h not. */
  bool is_damped;             /* The attributes that end in Rad take the place of the plain ones. */
  double table;               /* The offset of its samples in the launch's tables. */
};

/* Below this curvature, the exact pass methods track as in a straight line. */
#define AT_LEAST_CURVATURE 1e-6

static inline double sxl_at_number(const struct sxl_at_element *at, enum sxl_attribute_id id) {
  return sxl_number(at->element, id);
}

/* Of two attributes, the one for a side. */
static inline double sxl_at_on_side(const struct sxl_at_element *at, enum sxl_side side,
                                    enum sxl_attribute_id entry, enum sxl_attribute_id exit) {
  return sxl_at_number(at, side == SIDE_ENTRY ? entry : exit);
}

static inline double sxl_at_face(const struct sxl_at_element *at, enum sxl_side side) {
  return sxl_at_on_side(at, side, ATTR_AT_ENTRY_ANGLE, ATTR_AT_EXIT_ANGLE);
}

typedef int32_t sxl_at_preparation(struct sxl_emitter *out, struct sxl_at_element *at);
typedef void sxl_at_body(struct sxl_emitter *out, const struct sxl_at_element *at);
typedef void sxl_at_end(struct sxl_emitter *out, const struct sxl_at_element *at,
                        enum sxl_side side);

/* at_maps.c */
sxl_at_end sxl_at_emit_misalignment;
sxl_at_body sxl_at_emit_matrix, sxl_at_emit_lump;

/* `matrix` is by rows, and acts on AT's coordinates as they are inside the element. */
void sxl_at_emit_linear_map(struct sxl_emitter *out, const struct sxl_at_element *at,
                            const double *matrix);

/* at_edges.c */
sxl_at_end sxl_at_emit_quadrupole_fringe, sxl_at_emit_linear_edge, sxl_at_emit_bend_edge,
    sxl_at_emit_chord_edge, sxl_at_emit_multipole_fringe, sxl_at_emit_exact_edge,
    sxl_at_emit_linear_fringe;

/* Gives the AT_BROWN_WORDS operands of an edge of the second-order bend. */
void sxl_at_second_order_edge(const struct sxl_at_element *at, enum sxl_side side, double *words);

/* at_bodies.c */
sxl_at_body sxl_at_emit_drift, sxl_at_emit_corrector, sxl_at_emit_thin_multipole,
    sxl_at_emit_expanded_body, sxl_at_emit_second_order_bend, sxl_at_emit_exact_body,
    sxl_at_emit_linear_magnet, sxl_at_emit_solenoid, sxl_at_emit_wiggler;

/* at_detuning.c */
sxl_at_preparation sxl_at_check_detuning;
sxl_at_body sxl_at_emit_detuning;

/* at_waves.c */
sxl_at_preparation sxl_at_prepare_signals;
sxl_at_body sxl_at_emit_crab_cavity, sxl_at_emit_variable_multipole;

#endif
