#include "support/grids.h"

void set_reals(sxl_particles *beam, const char *field, const double *values) {
  double *view = NULL;
  OK(sxl_particles_view_reals(beam, field, SXL_WRITE, &view));
  memcpy(view, values, (size_t)particles_in(beam) * sizeof *view);
  OK(sxl_particles_end_view(beam, field, SXL_WRITE));
}

sxl_particles *cloud_of(int64_t count, const int64_t *ids) {
  point *points = scratch(count, sizeof *points);
  double *weights = scratch(count, sizeof *weights);
  for (int64_t i = 0; i < count; ++i) {
    const uint64_t key = 8 * (uint64_t)(ids != NULL ? ids[i] : i);
    points[i] =
        (point){.x = 2e-3 * noise(key), .y = 1e-3 * noise(key + 1), .zeta = 4e-3 * noise(key + 2)};
    weights[i] = 1e8 / (double)count * (1.5 + noise(key + 3));
  }
  sxl_particles *beam = beam_of(PROTONS, count, points);
  set_reals(beam, "weight", weights);
  for (int64_t i = 0; ids != NULL && i < count; ++i) {
    set_integer(beam, "particle_id", i, ids[i]);
  }
  return beam;
}
