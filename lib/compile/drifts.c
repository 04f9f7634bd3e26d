#include "compile/lowering.h"

int32_t sxl_lower_drift(struct sxl_emitter *out, const struct sxl_element *element) {
  const bool exact = out->exact_drifts || sxl_choice(element, ATTR_DRIFT_MODEL) == DRIFT_EXACT;
  sxl_emit_drift(out, exact ? OP_EXACT_DRIFT : OP_DRIFT, sxl_number(element, ATTR_LENGTH));
  return SXL_OK;
}

int32_t sxl_lower_exact_drift(struct sxl_emitter *out, const struct sxl_element *element) {
  sxl_emit_drift(out, OP_EXACT_DRIFT, sxl_number(element, ATTR_LENGTH));
  return SXL_OK;
}
