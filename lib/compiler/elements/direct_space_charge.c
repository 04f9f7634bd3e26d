/* Space charge by the direct sum over all pairs of particles. */
#include "compiler/elements/lowering.h"

int32_t sxl_lower_direct_space_charge(struct sxl_emitter *out, const struct sxl_element *element) {
  sxl_emit_collective(
      out, (struct sxl_collective){.kind = COLLECTIVE_DIRECT,
                                   .length = sxl_number(element, ATTR_DIRECT_LENGTH),
                                   .direct = {sxl_number(element, ATTR_SOFTENING),
                                              sxl_number(element, ATTR_DIRECT_Z_KICK) != 0.0}});
  return SXL_OK;
}
