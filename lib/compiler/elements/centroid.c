/* The elements that follow the beam's centroid. */
#include "compiler/elements/lowering.h"

int32_t sxl_lower_halo_cut(struct sxl_emitter *out, const struct sxl_element *element) {
  static const enum sxl_attribute_id limits[] = {ATTR_HALO_X,  ATTR_HALO_PX,   ATTR_HALO_Y,
                                                 ATTR_HALO_PY, ATTR_HALO_ZETA, ATTR_HALO_DELTA};
  struct sxl_collective cut = {.kind = COLLECTIVE_CENTROID};
  cut.centroid.in_sigmas = sxl_number(element, ATTR_IN_SIGMAS) != 0.0;
  for (int a = 0; a < SXL_PHASE_SPACE; ++a) {
    cut.centroid.limits[a] = sxl_number(element, limits[a]);
  }
  sxl_emit_collective(out, cut);
  return SXL_OK;
}

int32_t sxl_lower_centring(struct sxl_emitter *out, const struct sxl_element *element) {
  static const enum sxl_attribute_id flags[] = {ATTR_CENTRES_X,    ATTR_CENTRES_PX,
                                                ATTR_CENTRES_Y,    ATTR_CENTRES_PY,
                                                ATTR_CENTRES_ZETA, ATTR_CENTRES_DELTA};
  struct sxl_collective centring = {.kind = COLLECTIVE_CENTROID, .centroid = {.in_sigmas = false}};
  for (int a = 0; a < SXL_PHASE_SPACE; ++a) {
    centring.centroid.centres |= (sxl_number(element, flags[a]) != 0.0) << a;
  }
  sxl_emit_collective(out, centring);
  return SXL_OK;
}
