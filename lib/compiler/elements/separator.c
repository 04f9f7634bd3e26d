/* The electrostatic separator. */
#include "kernels/maps/separator.h"
#include "compiler/elements/lowering.h"

int32_t sxl_lower_separator(struct sxl_emitter *out, const struct sxl_element *element) {
  const double length = sxl_number(element, ATTR_LENGTH);
  const double in_x = sxl_number(element, ATTR_EX_L);
  const double in_y = sxl_number(element, ATTR_EY_L);
  if (in_x == 0.0 && in_y == 0.0) {
    sxl_emit_drift(out, OP_EXACT_DRIFT, length);
  } else {
    sxl_emit_canonical(out, OP_SEPARATOR,
                       OPERANDS([SEPARATOR_VOLTS_X] = in_x, [SEPARATOR_VOLTS_Y] = in_y,
                                [SEPARATOR_LENGTH] = length));
  }
  return SXL_OK;
}
