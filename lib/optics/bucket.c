#include "optics/bucket.h"

static int32_t trace(const struct sxl_compiled_line *compiled, double loss,
                     struct sxl_ring_bucket *bucket) {
  struct sxl_passage passage = sxl_whole_passage(compiled);
  passage.seeks_bucket = true;
  passage.closure.delta -= sxl_radiates(compiled->line) ? 0.0 : loss;
  SXL_TRY(sxl_find_closed_orbit(&passage, (struct sxl_vector){{0}}, &bucket->orbit));
  bucket->has_orbit = true;
  SXL_TRY(sxl_find_well(&passage, bucket->orbit.start, &bucket->orbit.turn, &bucket->well));
  bucket->has_well = true;
  return SXL_OK;
}

int32_t sxl_find_bucket(const sxl_elements *line, struct sxl_line_use use, double loss,
                        struct sxl_ring_bucket *bucket) {
  bucket->has_orbit = bucket->has_well = false;
  use.planes = SXL_PLANES;
  struct sxl_compiled_line *compiled = NULL;
  int32_t status = sxl_take_compiled_line(line, use, &compiled);
  status = status == SXL_OK ? trace(compiled, loss, bucket) : status;
  sxl_release_compiled_line(compiled);
  return status == SXL_ERROR_MEMORY ? status : SXL_OK;
}
