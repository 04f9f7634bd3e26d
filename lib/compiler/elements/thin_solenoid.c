/* The thin solenoid. */
#include "kernels/maps/thin_solenoid.h"
#include "compiler/elements/lowering.h"

int32_t sxl_lower_thin_solenoid(struct sxl_emitter *out, const struct sxl_element *element) {
  const double angle = 0.5 * sxl_number(element, ATTR_KSI);
  const double focusing = 0.5 * sxl_number(element, ATTR_SLICED_KS) * angle;
  if (angle != 0.0) {
    sxl_emit(out, OP_THIN_SOLENOID, 0,
             OPERANDS([THIN_SOLENOID_ANGLE] = angle, [THIN_SOLENOID_FOCUSING] = focusing));
  }
  return SXL_OK;
}
