/* Wires, electron lenses and the non-linear lens. */
#include "kernels/maps/lenses.h"
#include "compiler/elements/kicks.h"
#include "compiler/elements/lowering.h"
#include "kernels/math/maths.h"

int32_t sxl_lower_wire(struct sxl_emitter *out, const struct sxl_element *element) {
  const double length = sxl_number(element, ATTR_L_PHY);
  const double range = sxl_number(element, ATTR_L_INT);
  const double strength =
      4.0 * XSUITE_IMPEDANCE * sxl_number(element, ATTR_CURRENT) * length * range;
  if (strength != 0.0) {
    sxl_emit_canonical(
        out, OP_WIRE,
        OPERANDS([WIRE_STRENGTH] = strength, [WIRE_X] = sxl_number(element, ATTR_XMA),
                 [WIRE_Y] = sxl_number(element, ATTR_YMA),
                 [WIRE_SUM_SQUARED] = (range + length) * (range + length),
                 [WIRE_DIFFERENCE_SQUARED] = (range - length) * (range - length)));
  }
  sxl_emit_lone_kick(out, 0, sxl_number(element, ATTR_POST_SUBTRACT_PX),
                     -sxl_number(element, ATTR_POST_SUBTRACT_PY), (struct sxl_curving){0});
  return SXL_OK;
}

int32_t sxl_lower_electron_lens(struct sxl_emitter *out, const struct sxl_element *element) {
  const double voltage = sxl_number(element, ATTR_ELENS_VOLTAGE);
  const double charge_flow =
      sxl_number(element, ATTR_CURRENT) * sxl_number(element, ATTR_ELENS_LENGTH);
  const double inner = sxl_number(element, ATTR_INNER_RADIUS);
  const double outer = sxl_number(element, ATTR_OUTER_RADIUS);
  SXL_CHECK(voltage > 0.0 || charge_flow == 0.0, SXL_ERROR_ARGUMENT,
            "voltage is 0, but the electrons must move to carry a current");
  SXL_CHECK(inner <= outer, SXL_ERROR_ARGUMENT, "inner_radius is greater than outer_radius");
  const double speed = voltage > 0.0 ? sqrt(voltage * (voltage + 2.0 * XSUITE_ELECTRON_MASS)) /
                                           (voltage + XSUITE_ELECTRON_MASS)
                                     : 1.0;
  double operands[ELENS_PROFILE + SXL_MAX_TERMS] = {
      [ELENS_STRENGTH] = charge_flow / (TWO_PI * XSUITE_PERMITTIVITY * SPEED_OF_LIGHT),
      [ELENS_BETA] = speed,
      [ELENS_INNER_RADIUS] = inner,
      [ELENS_OUTER_RADIUS] = outer,
      [ELENS_HOLLOW_KICK_X] = sxl_number(element, ATTR_RESIDUAL_KICK_X),
      [ELENS_HOLLOW_KICK_Y] = sxl_number(element, ATTR_RESIDUAL_KICK_Y)};
  int count = ELENS_PROFILE;
  const struct sxl_array profile = sxl_array(element, ATTR_COEFFICIENTS_POLYNOMIAL);
  for (int64_t i = 0; profile.count > 1 && i < profile.count; ++i) {
    operands[count++] = profile.values[i];
  }
  sxl_emit_canonical(out, OP_ELECTRON_LENS, (struct sxl_operands){operands, count});
  return SXL_OK;
}

int32_t sxl_lower_nonlinear_lens(struct sxl_emitter *out, const struct sxl_element *element) {
  const double strength = sxl_number(element, ATTR_KNLL);
  const double size = sxl_number(element, ATTR_CNLL);
  if (strength != 0.0) {
    SXL_CHECK(size != 0.0, SXL_ERROR_ARGUMENT, "knll is set, so cnll must be too");
    sxl_emit_canonical(
        out, OP_NONLINEAR_LENS,
        OPERANDS([NONLINEAR_LENS_STRENGTH] = strength / size, [NONLINEAR_LENS_SCALE] = 1.0 / size));
  }
  return SXL_OK;
}
