/* An element of the Accelerator Toolbox: its pass method picks an edge and a body. */
#include "compiler/elements/at_parts.h"
#include "compiler/elements/frames.h"
#include "compiler/elements/integrators.h"
#include "compiler/elements/lowering.h"
#include "compiler/elements/parts.h"
#include "compiler/elements/radiation.h"
#include "kernels/maps/apertures.h"
#include "lattice/at_aliases.h"
#include "lattice/at_attributes.h"
#include "lattice/idle_cavities.h"
#include "lattice/parents.h"

enum {
  INTEGRATES = 1,  /* The method reads NumIntSteps, and spreads KickAngle over its length. */
  BENDS = 2,       /* The method divides BendingAngle by its length. */
  SOLVES = 4,      /* With no multipoles, the method needs no steps. */
  TURNS_FIRST = 8, /* The apertures lie in the planes of the faces. */
  UNIFORM = 16,    /* The body is the same all along, in the frame of the orbit. */
};

static const struct method {
  sxl_at_end *edge;
  sxl_at_body *body;
  int traits;
  sxl_at_preparation *prepare;
} methods[AT_METHODS] = {
    [AT_Identity] = {NULL, NULL, 0, NULL},
    [AT_Drift] = {NULL, sxl_at_emit_drift, UNIFORM, NULL},
    [AT_ExactDrift] = {NULL, sxl_at_emit_drift, UNIFORM, NULL},
    [AT_Corrector] = {NULL, sxl_at_emit_corrector, UNIFORM, NULL},
    [AT_ThinMPole] = {NULL, sxl_at_emit_thin_multipole, 0, NULL},
    [AT_Matrix66] = {NULL, sxl_at_emit_matrix, 0, NULL},
    [AT_Matrix66Rad] = {NULL, sxl_at_emit_matrix, 0, NULL},
    [AT_MatrixTijk] = {NULL, sxl_at_emit_matrix, 0, NULL},
    [AT_EnergyLoss] = {NULL, sxl_at_emit_lump, 0, NULL},
    [AT_SimpleRadiation] = {NULL, sxl_at_emit_lump, 0, NULL},
    [AT_QuantDiff] = {NULL, sxl_at_emit_lump, 0, NULL},
    [AT_DeltaQ] = {NULL, sxl_at_emit_detuning, 0, sxl_at_check_detuning},
    [AT_DeltaQRad] = {NULL, sxl_at_emit_detuning, 0, sxl_at_check_detuning},
    [AT_CrabCavity] = {NULL, sxl_at_emit_crab_cavity, 0, NULL},
    [AT_VariableThinMPole] = {NULL, sxl_at_emit_variable_multipole, 0, sxl_at_prepare_signals},
    [AT_StrMPoleSymplectic4] = {sxl_at_emit_quadrupole_fringe, sxl_at_emit_expanded_body,
                                INTEGRATES | UNIFORM, NULL},
    [AT_BndMPoleSymplectic4] = {sxl_at_emit_bend_edge, sxl_at_emit_expanded_body,
                                INTEGRATES | BENDS | UNIFORM, NULL},
    [AT_BndMPoleSymplectic4E2] = {NULL, sxl_at_emit_second_order_bend, INTEGRATES | BENDS, NULL},
    [AT_BndStrMPoleSymplectic4] = {sxl_at_emit_chord_edge, sxl_at_emit_exact_body,
                                   INTEGRATES | BENDS, NULL},
    [AT_QuadLinear] = {NULL, sxl_at_emit_linear_magnet, UNIFORM, NULL},
    [AT_QuadLinearF] = {sxl_at_emit_linear_fringe, sxl_at_emit_linear_magnet, UNIFORM, NULL},
    [AT_BendLinear] = {sxl_at_emit_linear_edge, sxl_at_emit_linear_magnet, BENDS | UNIFORM, NULL},
    [AT_SolenoidLinear] = {NULL, sxl_at_emit_solenoid, UNIFORM, NULL},
    [AT_WiggLinear] = {NULL, sxl_at_emit_wiggler, UNIFORM, NULL},
    [AT_ExactMultipole] = {sxl_at_emit_multipole_fringe, sxl_at_emit_exact_body,
                           INTEGRATES | UNIFORM, NULL},
    [AT_ExactSectorBend] = {sxl_at_emit_exact_edge, sxl_at_emit_exact_body,
                            INTEGRATES | BENDS | SOLVES | UNIFORM, NULL},
    [AT_ExactRectBend] = {sxl_at_emit_exact_edge, sxl_at_emit_exact_body,
                          INTEGRATES | BENDS | SOLVES | TURNS_FIRST, NULL},
    [AT_ExactRectangularBend] = {sxl_at_emit_exact_edge, sxl_at_emit_exact_body,
                                 INTEGRATES | BENDS | TURNS_FIRST, NULL}};

static double chord_of(const struct sxl_at_element *at) {
  const double half = 0.5 * sxl_at_number(at, ATTR_AT_ANGLE);
  /* AT's exact rectangular bends take the arc for the chord where the angle is negative. */
  const bool shortens = at->method == AT_BndStrMPoleSymplectic4
                            ? half != 0.0
                            : (methods[at->method].traits & TURNS_FIRST) && half >= 1e-10;
  return shortens ? at->length * sxl_phasor(half).sin / half : at->length;
}

static int32_t add_steering(struct sxl_at_element *at) {
  const struct sxl_array angles = sxl_array(at->element, ATTR_AT_KICK_ANGLE);
  const double horizontal = sxl_entry(angles, 0);
  const double vertical = sxl_entry(angles, 1);
  if (!(methods[at->method].traits & INTEGRATES)) {
    sxl_add_strength(&at->field, 0, -at->scaling * horizontal, at->scaling * vertical);
  } else if (horizontal != 0.0 || vertical != 0.0) {
    SXL_CHECK(at->length != 0.0, SXL_ERROR_ARGUMENT, "KickAngle is set, but the length is 0");
    const double per_metre =
        at->scaling / (at->method == AT_BndStrMPoleSymplectic4 ? at->chord : at->length);
    sxl_add_strength(&at->field, 0, -per_metre * sxl_phasor(horizontal).sin,
                     per_metre * sxl_phasor(vertical).sin);
  }
  return SXL_OK;
}

static int32_t read_field(struct sxl_at_element *at) {
  const struct sxl_array normal = sxl_array(at->element, ATTR_AT_POLYNOM_B);
  const struct sxl_array skew = sxl_array(at->element, ATTR_AT_POLYNOM_A);
  const int highest = at->method == AT_Corrector ? -1 : (int)sxl_at_number(at, ATTR_AT_MAX_ORDER);
  at->gradient = sxl_entry(normal, 1);
  at->field.terms = 0;
  for (int n = 0; n <= highest && (n < normal.count || n < skew.count); ++n) {
    const double factor = at->scaling * sxl_factorial(n);
    sxl_add_strength(&at->field, n, factor * sxl_entry(normal, n), factor * sxl_entry(skew, n));
  }
  return add_steering(at);
}

static int32_t check_count(const struct sxl_element *element, enum sxl_attribute_id id) {
  const int64_t count = sxl_array(element, id).count;
  SXL_CHECK(count == 0 || count == sxl_attributes[id].longest, SXL_ERROR_ARGUMENT,
            "%s has %" PRId64 " entries, but must have %" PRId64 " or none",
            sxl_attributes[id].name, count, sxl_attributes[id].longest);
  return SXL_OK;
}

/* Only a file can have stored an alias, and nothing would read it. */
static int32_t check_no_alias(const struct sxl_element *element) {
  for (int64_t i = 0; i < element->value_count; ++i) {
    const enum sxl_attribute_id id = element->values[i].id;
    SXL_CHECK(!sxl_is_at_alias(id), SXL_ERROR_FORMAT, "a file must give %s, and not %s",
              sxl_attributes[sxl_at_roles[id].stored].name, sxl_attributes[id].name);
  }
  return SXL_OK;
}

static int32_t read_element(const struct sxl_emitter *out, const struct sxl_element *element,
                            struct sxl_at_element *at) {
  SXL_TRY(check_no_alias(element));
  SXL_TRY(check_count(element, ATTR_AT_RAMPS));
  SXL_TRY(check_count(element, ATTR_AT_RECTANGLE));
  SXL_TRY(check_count(element, ATTR_AT_ELLIPSE));
  SXL_TRY(check_count(element, ATTR_AT_INNER_INTEGRALS));
  SXL_TRY(check_count(element, ATTR_AT_OUTER_INTEGRALS));
  const struct sxl_array axes = sxl_array(element, ATTR_AT_ELLIPSE);
  SXL_CHECK(axes.count == 0 || (axes.values[0] != 0.0 && axes.values[1] != 0.0), SXL_ERROR_ARGUMENT,
            "EApertures has a semi-axis of 0");

  at->element = element;
  at->method = sxl_is_idle_cavity(element) ? AT_Drift : sxl_choice(element, ATTR_AT_METHOD);
  at->length = sxl_number(element, ATTR_LENGTH);
  at->scaling = out->taper * sxl_number(element, ATTR_AT_SCALING);
  at->is_damped = sxl_at_reads(element, ATTR_AT_T1_RAD) && sxl_radiates(out->line);
  at->table = 0.0;
  at->steps = sxl_number(element, ATTR_AT_STEPS);
  const int traits = methods[at->method].traits;
  const char *name = sxl_choice_name(ATTR_AT_METHOD, at->method);
  SXL_CHECK(!(traits & BENDS) || at->length != 0.0, SXL_ERROR_ARGUMENT,
            "the length is 0, but %s needs one", name);
  SXL_CHECK(at->method != AT_ThinMPole || sxl_number(element, ATTR_AT_ANGLE) == 0.0,
            SXL_ERROR_UNSUPPORTED, "BendingAngle is not supported with %s", name);
  SXL_CHECK(out->radiation == RADIATION_NONE ||
                (at->method != AT_BendLinear && at->method != AT_WiggLinear),
            SXL_ERROR_UNSUPPORTED, "radiation_flag is set, but %s cannot radiate", name);
  at->h = traits & BENDS ? sxl_number(element, ATTR_AT_ANGLE) / at->length : 0.0;
  at->chord = chord_of(at);
  SXL_TRY(read_field(at));
  const bool solved = (traits & SOLVES) && at->field.terms == 0 && out->radiation == RADIATION_NONE;
  const bool needs_steps = (traits & INTEGRATES) && !solved;
  SXL_CHECK(!needs_steps || sxl_number(element, ATTR_AT_STEPS) > 0.0, SXL_ERROR_ARGUMENT,
            "NumIntSteps is 0, but %s needs steps for this element", name);
  return SXL_OK;
}

static void emit_apertures(struct sxl_emitter *out, const struct sxl_at_element *at,
                           enum sxl_side side) {
  if (side == SIDE_EXIT && at->length == 0.0) {
    return;
  }
  const double loss_code = sxl_loss_code(out, CAUSE_APERTURE);
  const struct sxl_array limits = sxl_array(at->element, ATTR_AT_RECTANGLE);
  if (limits.count > 0) {
    const double *limit = limits.values;
    sxl_emit_fused(out, OP_RECTANGLE, 0,
                   OPERANDS([RECTANGLE_LOSS_CODE] = loss_code, [RECTANGLE_MIN_X] = limit[0],
                            [RECTANGLE_MAX_X] = limit[1], [RECTANGLE_MIN_Y] = limit[2],
                            [RECTANGLE_MAX_Y] = limit[3]));
  }
  const struct sxl_array axes = sxl_array(at->element, ATTR_AT_ELLIPSE);
  if (axes.count > 0) {
    const double aa = axes.values[0] * axes.values[0];
    const double bb = axes.values[1] * axes.values[1];
    sxl_emit_fused(out, OP_ELLIPSE, 0,
                   OPERANDS([ELLIPSE_LOSS_CODE] = loss_code, [ELLIPSE_SHAPE + SHAPE_AA] = aa,
                            [ELLIPSE_SHAPE + SHAPE_BB] = bb,
                            [ELLIPSE_SHAPE + SHAPE_AABB] = aa * bb));
  }
}

static void emit_face_turn(struct sxl_emitter *out, const struct sxl_at_element *at,
                           enum sxl_side side) {
  sxl_emit_horizontal_turn(out, sxl_phasor(sxl_at_face(at, side)));
}

static void emit_end(struct sxl_emitter *out, const struct sxl_at_element *at, enum sxl_side side) {
  const struct method *method = &methods[at->method];
  /* The layers of an end are listed from the outside in. */
  sxl_at_end *const layers[] = {
      sxl_at_emit_misalignment, method->traits & TURNS_FIRST ? emit_face_turn : NULL,
      emit_apertures, at->method == AT_ExactSectorBend ? emit_face_turn : NULL, method->edge};
  enum { LAYERS = sizeof layers / sizeof *layers };
  for (int i = 0; i < LAYERS; ++i) {
    sxl_at_end *const layer = layers[side == SIDE_ENTRY ? i : LAYERS - 1 - i];
    if (layer != NULL) {
      layer(out, at, side);
    }
  }
}

int32_t sxl_lower_at_element(struct sxl_emitter *out, const struct sxl_element *element) {
  struct sxl_at_element at;
  SXL_TRY(read_element(out, element, &at));
  const struct method *method = &methods[at.method];
  SXL_TRY(method->prepare != NULL ? method->prepare(out, &at) : SXL_OK);
  /* The offsets of a damped matrix hold the energy that its stretch of ring radiates. */
  const bool loses = at.is_damped && at.method == AT_Matrix66Rad;
  if (loses) {
    sxl_emit_observation(out, OPERANDS(OBSERVE_START));
  }
  emit_end(out, &at, SIDE_ENTRY);
  if (method->body != NULL) {
    method->body(out, &at);
  }
  emit_end(out, &at, SIDE_EXIT);
  if (loses) {
    sxl_emit_observation(out, OPERANDS(OBSERVE_LUMP));
  }
  return SXL_OK;
}

bool sxl_at_can_be_sliced(const struct sxl_element *element) {
  return methods[sxl_choice(element, ATTR_AT_METHOD)].traits & UNIFORM;
}

int32_t sxl_emit_at_slice(struct sxl_emitter *out, const struct sxl_element *slice) {
  const struct sxl_element *parent = sxl_parent(slice);
  SXL_CHECK(sxl_at_can_be_sliced(parent), SXL_ERROR_UNSUPPORTED,
            "its parent's pass method cannot be sliced");
  struct sxl_at_element at;
  SXL_TRY(sxl_element_prefix_error(parent, read_element(out, parent, &at)));
  if (!(slice->type->traits & THICK)) {
    emit_end(out, &at, sxl_is_edge_slice(slice, SIDE_ENTRY) ? SIDE_ENTRY : SIDE_EXIT);
    return SXL_OK;
  }
  const double weight = sxl_number(slice, ATTR_WEIGHT);
  at.length *= weight;
  at.chord *= weight;
  at.steps = (double)sxl_share_of_kicks(at.steps, weight);
  /* Only a corrector's field is integrated over its length. */
  if (at.method == AT_Corrector && at.field.terms > 0) {
    at.field.normal[0] *= weight;
    at.field.skew[0] *= weight;
  }
  methods[at.method].body(out, &at);
  return SXL_OK;
}
