/* Slices take all but their weight from their parents, which sxl_lower() has checked. */
#include "compiler/elements/lowering.h"
#include "compiler/elements/parts.h"
#include "lattice/parents.h"

static int32_t lower_body(struct sxl_emitter *out, const struct sxl_element *slice, bool thin) {
  const struct sxl_element *parent = sxl_parent(slice);
  const double weight = sxl_number(slice, ATTR_WEIGHT);
  switch (parent->type->id) {
  case TYPE_Cavity:
  case TYPE_CrabCavity:
    return sxl_element_prefix_error(parent, sxl_emit_cavity_part(out, parent, weight, thin));
  case TYPE_ATElement:
    return sxl_emit_at_slice(out, slice);
  case TYPE_Drift:
  case TYPE_DriftExact:
  case TYPE_Device:
    sxl_emit_drift_part(out, slice);
    return SXL_OK;
  default:
    return sxl_element_prefix_error(
        parent, sxl_emit_magnet_body(out, parent, weight, thin ? THIN_SLICE : THICK_SLICE));
  }
}

int32_t sxl_lower_thin_slice(struct sxl_emitter *out, const struct sxl_element *element) {
  return lower_body(out, element, true);
}

int32_t sxl_lower_thick_slice(struct sxl_emitter *out, const struct sxl_element *element) {
  return lower_body(out, element, false);
}

int32_t sxl_lower_drift_slice(struct sxl_emitter *out, const struct sxl_element *element) {
  sxl_emit_drift_part(out, element);
  return SXL_OK;
}

int32_t sxl_lower_entry_slice(struct sxl_emitter *out, const struct sxl_element *element) {
  if (sxl_parent(element)->type->id == TYPE_ATElement) {
    return sxl_emit_at_slice(out, element);
  }
  sxl_emit_magnet_edge(out, sxl_parent(element), SIDE_ENTRY);
  sxl_emit_face_radiation(out, sxl_parent(element), SIDE_ENTRY);
  return SXL_OK;
}

int32_t sxl_lower_exit_slice(struct sxl_emitter *out, const struct sxl_element *element) {
  if (sxl_parent(element)->type->id == TYPE_ATElement) {
    return sxl_emit_at_slice(out, element);
  }
  sxl_emit_face_radiation(out, sxl_parent(element), SIDE_EXIT);
  sxl_emit_magnet_edge(out, sxl_parent(element), SIDE_EXIT);
  return SXL_OK;
}
