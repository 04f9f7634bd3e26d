/* Xsuite's older solenoid. Its multipoles may lie off its axis, and its kicks are evenly spaced
 * between its ends. */
#include "compiler/elements/frames.h"
#include "compiler/elements/kicks.h"
#include "compiler/elements/lowering.h"

static void emit_flow(struct sxl_emitter *out, double ks, double length) {
  if (ks != 0.0) {
    sxl_emit_body(out, OP_SOLENOID, 0, length, OPERANDS(0.5 * ks));
  } else {
    sxl_emit_drift(out, OP_EXACT_DRIFT, length);
  }
}

static void emit_displaced_kick(struct sxl_emitter *out, const struct sxl_element *element,
                                const struct sxl_strengths *multipoles, double weight) {
  const double dx = sxl_number(element, ATTR_MULT_SHIFT_X);
  const double dy = sxl_number(element, ATTR_MULT_SHIFT_Y);
  const struct phasor vertical = sxl_phasor(sxl_number(element, ATTR_MULT_ROT_X));
  const struct phasor horizontal = sxl_phasor(sxl_number(element, ATTR_MULT_ROT_Y));
  sxl_emit_shift(out, dx, dy);
  sxl_emit_vertical_turn(out, vertical);
  sxl_emit_horizontal_turn(out, horizontal);
  sxl_emit_kick(out, multipoles, (struct sxl_curving){0}, weight);
  sxl_emit_horizontal_turn(out, sxl_reversed(horizontal));
  sxl_emit_vertical_turn(out, sxl_reversed(vertical));
  sxl_emit_shift(out, -dx, -dy);
}

int32_t sxl_lower_solenoid(struct sxl_emitter *out, const struct sxl_element *element) {
  struct sxl_strengths multipoles;
  multipoles.terms = 0;
  sxl_add_strengths(&multipoles, sxl_array(element, ATTR_KNL), sxl_array(element, ATTR_KSL), 1.0);
  if (multipoles.terms == 0) {
    return sxl_lower_magnet(out, element);
  }
  const int64_t kicks = (int64_t)sxl_number(element, ATTR_SOLENOID_KICKS);
  SXL_CHECK(kicks > 0, SXL_ERROR_ARGUMENT,
            "knl or ksl is set, but num_multipole_kicks is 0, so they would not act");
  SXL_CHECK(out->radiation == RADIATION_NONE, SXL_ERROR_UNSUPPORTED,
            "a Solenoid with knl or ksl cannot radiate; make it a UniformSolenoid");
  const double ks = sxl_number(element, ATTR_KS);
  const double step = sxl_number(element, ATTR_LENGTH) / (double)(kicks + 1);
  for (int64_t i = 0; i < kicks && out->status == SXL_OK; ++i) {
    emit_flow(out, ks, step);
    emit_displaced_kick(out, element, &multipoles, 1.0 / (double)kicks);
  }
  emit_flow(out, ks, step);
  return SXL_OK;
}
