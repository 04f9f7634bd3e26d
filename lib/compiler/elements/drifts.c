/* Drifts, and the drifts between the kicks of a sliced element. */
#include "compiler/elements/lowering.h"
#include "compiler/elements/magnet_fields.h"
#include "compiler/elements/parts.h"
#include "lattice/geometry.h"
#include "lattice/parents.h"

static bool is_exact(const struct sxl_element *element) {
  return element->type->id == TYPE_DriftExact ||
         sxl_choice(element, ATTR_DRIFT_MODEL) == DRIFT_EXACT || sxl_is_straightened(element);
}

void sxl_emit_drift_part(struct sxl_emitter *out, const struct sxl_element *part) {
  const struct sxl_element *element = sxl_whole(part);
  const double weight = element != part ? sxl_number(part, ATTR_WEIGHT) : 1.0;
  const bool exact = out->exact_drifts || is_exact(element) || is_exact(part);
  const double length = sxl_field_length(element);
  sxl_emit_drift(out, exact ? OP_EXACT_DRIFT : OP_DRIFT, weight * length);
  sxl_shift_zeta(out, weight * (sxl_body_length(element) - length));
}

int32_t sxl_lower_drift(struct sxl_emitter *out, const struct sxl_element *element) {
  sxl_emit_drift_part(out, element);
  return SXL_OK;
}
