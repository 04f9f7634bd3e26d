/* A whole magnet: its entrance edge, its body and its exit edge. */
#include "compiler/elements/lowering.h"
#include "compiler/elements/parts.h"

int32_t sxl_lower_magnet(struct sxl_emitter *out, const struct sxl_element *element) {
  sxl_emit_magnet_edge(out, element, SIDE_ENTRY);
  SXL_TRY(sxl_emit_magnet_body(out, element, 1.0, WHOLE_BODY));
  sxl_emit_magnet_edge(out, element, SIDE_EXIT);
  return SXL_OK;
}
