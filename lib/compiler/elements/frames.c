#include "compiler/elements/frames.h"

#include "compiler/elements/lowering.h"
#include "kernels/maps/energy.h"
#include "kernels/maps/frames.h"
#include "kernels/maps/thick.h"

static bool is_null(const struct sxl_emitter *out, struct phasor angle) {
  return !out->keeps_frames && angle.sin == 0.0 && angle.cos > 0.0;
}

struct sxl_arc sxl_arc_of(double length, double curvature) {
  const double angle = length * curvature;
  if (fabs(angle) < 1e-100) {
    return (struct sxl_arc){{1.0, angle}, length, 0.5 * length * angle};
  }
  const struct phasor whole = sxl_phasor(angle);
  const double half_sin = sxl_phasor(0.5 * angle).sin;
  return (struct sxl_arc){whole, whole.sin / curvature, 2.0 * half_sin * half_sin / curvature};
}

void sxl_emit_shift(struct sxl_emitter *out, double dx, double dy) {
  if (dx != 0.0 || dy != 0.0 || out->keeps_frames) {
    sxl_emit_fused(out, OP_SHIFT, 0, OPERANDS([SHIFT_DX] = dx, [SHIFT_DY] = dy));
    out->displacement += fabs(dx) + fabs(dy);
  }
}

void sxl_emit_advance(struct sxl_emitter *out, double ds) {
  const double position = out->position;
  if (out->keeps_frames) {
    sxl_emit_body(out, OP_EXACT_DRIFT, 0, ds, (struct sxl_operands){NULL, 0});
  } else {
    sxl_emit_drift(out, OP_EXACT_DRIFT, ds);
  }
  sxl_shift_zeta(out, -ds);
  out->position = position;
}

void sxl_emit_roll(struct sxl_emitter *out, struct phasor angle) {
  if (!is_null(out, angle)) {
    sxl_emit_fused(out, OP_ROLL, 0, OPERANDS([ROLL_COS] = angle.cos, [ROLL_SIN] = angle.sin));
  }
}

void sxl_emit_horizontal_turn(struct sxl_emitter *out, struct phasor angle) {
  if (!is_null(out, angle)) {
    out->deflection += fabs(angle.sin);
    const double swing = fabs(angle.sin) + (1.0 - angle.cos);
    sxl_emit_body(out, OP_POLAR_DRIFTS, 1, 0.0,
                  OPERANDS([POLAR_SWING] = swing, [POLAR_ANGLE] = 0.0, [POLAR_KICK] = 0.0,
                           [POLAR_STAGES + ARC_COS] = angle.cos,
                           [POLAR_STAGES + ARC_SIN] = angle.sin, [POLAR_STAGES + ARC_ADVANCE] = 0.0,
                           [POLAR_STAGES + ARC_SAGITTA] = 0.0, [POLAR_STAGES + STAGE_K0L] = 0.0));
  }
}

/* A roll by a right angle is exact, so this needs no op of its own. */
void sxl_emit_vertical_turn(struct sxl_emitter *out, struct phasor angle) {
  if (!is_null(out, angle)) {
    sxl_emit_roll(out, (struct phasor){0.0, 1.0});
    sxl_emit_horizontal_turn(out, angle);
    sxl_emit_roll(out, (struct phasor){0.0, -1.0});
  }
}

/* The angle has Xsuite's sign. */
static void emit_rotation(struct sxl_emitter *out, char axis, struct phasor angle) {
  if (axis == 'x') {
    sxl_emit_vertical_turn(out, angle);
  } else if (axis == 'y') {
    sxl_emit_horizontal_turn(out, sxl_reversed(angle));
  } else {
    sxl_emit_roll(out, angle);
  }
}

int32_t sxl_lower_rotation(struct sxl_emitter *out, const struct sxl_element *element) {
  for (const char *axis = sxl_choice_name(ATTR_SEQ, sxl_number(element, ATTR_SEQ)); *axis; ++axis) {
    const enum sxl_attribute_id transverse = *axis == 'x' ? ATTR_FRAME_ROT_X : ATTR_FRAME_ROT_Y;
    emit_rotation(out, *axis,
                  sxl_phasor(sxl_number(element, *axis == 's' ? ATTR_FRAME_ROT_S : transverse)));
  }
  return SXL_OK;
}

int32_t sxl_lower_axis_rotation(struct sxl_emitter *out, const struct sxl_element *element) {
  const char axis = (char)(element->type->name[0] - 'A' + 'a');
  emit_rotation(out, axis, sxl_phasor_of_cycles(sxl_number(element, ATTR_ANGLE_DEGREES) / 360.0));
  return SXL_OK;
}

int32_t sxl_lower_translation(struct sxl_emitter *out, const struct sxl_element *element) {
  sxl_emit_shift(out, sxl_number(element, ATTR_FRAME_SHIFT_X),
                 sxl_number(element, ATTR_FRAME_SHIFT_Y));
  sxl_emit_advance(out, sxl_number(element, ATTR_FRAME_SHIFT_S));
  return SXL_OK;
}

int32_t sxl_lower_xy_shift(struct sxl_emitter *out, const struct sxl_element *element) {
  sxl_emit_shift(out, sxl_number(element, ATTR_DX), sxl_number(element, ATTR_DY));
  return SXL_OK;
}

int32_t sxl_lower_time_delay(struct sxl_emitter *out, const struct sxl_element *element) {
  sxl_shift_zeta(out, -sxl_number(element, ATTR_SHIFT_ZETA) - sxl_number(element, ATTR_DZETA));
  return SXL_OK;
}

int32_t sxl_lower_reference_change(struct sxl_emitter *out, const struct sxl_element *element) {
  const double p0c = sxl_number(element, ATTR_P0C);
  SXL_CHECK(p0c > 0.0, SXL_ERROR_ARGUMENT, "p0c is not set");
  sxl_emit_canonical(
      out, OP_REFERENCE,
      OPERANDS([REFERENCE_FACTOR] = 0.0, [REFERENCE_P0C] = p0c, [REFERENCE_ENERGY_GAIN] = 0.0));
  return SXL_OK;
}

int32_t sxl_lower_reference_increase(struct sxl_emitter *out, const struct sxl_element *element) {
  const double increase = sxl_number(element, ATTR_DELTA_P0C);
  if (increase != 0.0) {
    sxl_emit_canonical(out, OP_REFERENCE,
                       OPERANDS([REFERENCE_FACTOR] = 1.0, [REFERENCE_P0C] = increase,
                                [REFERENCE_ENERGY_GAIN] = 0.0));
  }
  return SXL_OK;
}
