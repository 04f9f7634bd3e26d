#include "compile/frames.h"

#include "compile/lowering.h"

void sxl_emit_shift(struct sxl_emitter *out, double dx, double dy) {
  if (dx != 0.0 || dy != 0.0) {
    sxl_emit_fused(out, OP_SHIFT, 0, OPERANDS(dx, dy));
  }
}

void sxl_emit_roll(struct sxl_emitter *out, struct phasor angle) {
  if (angle.sin != 0.0 || angle.cos != 1.0) {
    sxl_emit_fused(out, OP_ROLL, 0, OPERANDS(angle.cos, angle.sin));
  }
}

int32_t sxl_lower_xy_shift(struct sxl_emitter *out, const struct sxl_element *element) {
  sxl_emit_shift(out, sxl_number(element, ATTR_DX), sxl_number(element, ATTR_DY));
  return SXL_OK;
}

int32_t sxl_lower_s_rotation(struct sxl_emitter *out, const struct sxl_element *element) {
  sxl_emit_roll(out, sxl_phasor_of_cycles(sxl_number(element, ATTR_ANGLE_DEGREES) / 360.0));
  return SXL_OK;
}
