#include "optics/coasting.h"

enum { N = SXL_PHASE_SPACE };

struct sxl_vector sxl_coasting_dispersion(const struct sxl_matrix *turn, enum sxl_field field) {
  struct sxl_vector drive;
  for (int i = 0; i < N; ++i) {
    drive.at[i] = -turn->at[i][field];
  }
  struct sxl_vector dispersion = sxl_solve_periodic(turn, PLANE_ZETA, drive);
  dispersion.at[field] = 1.0;
  return dispersion;
}

double sxl_coasting_slip(const struct sxl_matrix *turn) {
  return sxl_apply(turn, sxl_coasting_dispersion(turn, FIELD_DELTA)).at[FIELD_ZETA];
}
