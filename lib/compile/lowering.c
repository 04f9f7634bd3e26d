#include "compile/lowering.h"

#include "compile/frames.h"

static sxl_lowering *const lowerings[TYPE_COUNT] = {
#define TYPE(name, lowering, ...) sxl_lower_##lowering,
#include "elements/types.def"
};

int32_t sxl_lower_nothing(struct sxl_emitter *out, const struct sxl_element *element) {
  (void)out;
  (void)element;
  return SXL_OK;
}

int32_t sxl_lower(struct sxl_emitter *out, const struct sxl_element *element) {
  const double dx = sxl_number(element, ATTR_SHIFT_X);
  const double dy = sxl_number(element, ATTR_SHIFT_Y);
  const double roll = sxl_number(element, ATTR_ROT_S_RAD);
  sxl_emit_shift(out, dx, dy);
  sxl_emit_roll(out, sxl_phasor(roll));
  const int32_t status = lowerings[element->type->id](out, element);
  sxl_emit_roll(out, sxl_phasor(-roll));
  sxl_emit_shift(out, -dx, -dy);
  return sxl_element_blame(element, status != SXL_OK ? status : out->status);
}
