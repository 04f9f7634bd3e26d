#include "optics/points.h"

#include "optics/lattice_functions.h"

struct sxl_point sxl_point_at(const struct sxl_rows *rows, int64_t row) {
  struct sxl_point point = {sxl_stored_orbit(rows, row), *sxl_normalizer_in(rows, row)};
  sxl_remove_third_mode(&point.normalizer);
  return point;
}

int32_t sxl_point_behind_part(const struct sxl_parts *parts, int64_t index,
                              struct sxl_point *point) {
  struct sxl_transfer map;
  SXL_TRY(sxl_pass_part(parts, index, &map));
  *point = sxl_point_at(parts->rows, parts->items[index].row);
  point->orbit = map.point;
  point->normalizer = sxl_product(&map.matrix, &point->normalizer);
  sxl_remove_third_mode(&point->normalizer);
  return SXL_OK;
}

void sxl_drift_point(struct sxl_point *point, double length) {
  const double momentum = 1.0 + point->orbit.at[FIELD_DELTA];
  for (int position = 0; position < FIELD_ZETA; position += 2) {
    const double slope = point->orbit.at[position + 1] / momentum;
    double *entries = point->normalizer.at[position];
    point->orbit.at[position] += length * slope;
    for (int j = 0; j < SXL_PHASE_SPACE; ++j) {
      entries[j] += length * point->normalizer.at[position + 1][j] / momentum;
    }
    entries[FIELD_DELTA] -= length * slope / momentum;
  }
}
