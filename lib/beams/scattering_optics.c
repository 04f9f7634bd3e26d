/* The optics of an IntrabeamScattering. The ring that it stands for need not be its own line, which
 * may be no more than a one-turn map. */
#include "beams/taken_optics.h"
#include "optics/bucket.h"
#include "optics/ring_samples.h"
#include "optics/twiss.h"

#include <stdlib.h>

static int32_t set_samples(const struct sxl_optics_order *order, struct sxl_element *kick) {
  struct sxl_solution solution = {0};
  struct sxl_ring_samples samples = {0};
  int32_t status = sxl_solve(order, &solution);
  status = status == SXL_OK ? sxl_sample_ring(&solution.passage, solution.rows, &samples) : status;
  if (status == SXL_OK) {
    const struct sxl_array words = {(const double *)samples.items,
                                    samples.count * SXL_RING_SAMPLE_WORDS};
    status = sxl_element_set_array(kick, ATTR_RING_OPTICS, words);
  }
  free(samples.items);
  sxl_solution_free(&solution);
  return status;
}

static int32_t set_normalizer(const sxl_table *table, int64_t place, struct sxl_element *kick) {
  struct sxl_twiss twiss;
  SXL_TRY(sxl_read_twiss(table, &twiss));
  SXL_CHECK(place < twiss.rows, SXL_ERROR_BUSY, "the line changed while its optics were computed");
  const struct sxl_matrix normalizer = sxl_normalizer_at(&twiss, place);
  return sxl_element_set_array(
      kick, ATTR_LOCAL_NORMALIZER,
      (struct sxl_array){(const double *)&normalizer, (int64_t)SXL_PHASE_SPACE * SXL_PHASE_SPACE});
}

static int32_t set_bucket(const sxl_elements *line, int64_t turn, struct sxl_element *kick) {
  bool has_rf = false;
  SXL_TRY(sxl_has_rf(line, turn, &has_rf));
  struct sxl_ring_bucket bucket = {0};
  SXL_TRY(has_rf ? sxl_find_bucket(line, (struct sxl_line_use){.turn = turn}, 0.0, &bucket)
                 : SXL_OK);
  const struct sxl_block own = sxl_get_block(&bucket.orbit.normalizer, PLANE_ZETA, PLANE_ZETA);
  const struct sxl_rim rim = bucket.well.bucket;
  SXL_TRY(sxl_element_set_number(
      kick, ATTR_SCATTERING_BETS,
      bucket.has_orbit ? sqrt(sxl_beta_of(own) / (own.c * own.c + own.d * own.d)) : 0.0));
  return sxl_element_set_number(kick, ATTR_SCATTERING_BUCKET,
                                bucket.has_well ? rim.left + rim.right : 0.0);
}

int32_t sxl_prepare_scattering(const sxl_elements *line, int64_t place,
                               struct sxl_optics_order order, struct sxl_element *kick) {
  order.request.skips_chromaticity = true;
  SXL_TRY(set_samples(&order, kick));
  struct sxl_optics_request local = {.turn = order.request.turn, .skips_chromaticity = true};
  local.guess.at[FIELD_DELTA] = order.line == line ? order.request.guess.at[FIELD_DELTA] : 0.0;
  sxl_table *twiss = NULL;
  SXL_TRY(sxl_solve_optics(line, &local, &twiss, NULL));
  const int32_t status = set_normalizer(twiss, place, kick);
  sxl_table_release(twiss);
  return status == SXL_OK ? set_bucket(line, order.request.turn, kick) : status;
}
