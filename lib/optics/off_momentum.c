/* Chromaticity is the first-order change of the eigenvalues, from the derivative of the one-turn
 * matrix. Unlike a difference of tunes, it holds beside a resonance, where the orbits on either
 * side may be unstable or have their modes exchanged. */
#include "optics/off_momentum.h"

#include "kernels/math/maths.h"
#include "optics/coasting.h"
#include "optics/normal_form.h"

enum { N = SXL_PHASE_SPACE };

/* The change of the orbit per pzeta, where all but zeta is periodic. With RF, a change of frequency
 * moves the orbit in this direction. */
static struct sxl_vector direction_of(const struct sxl_matrix *turn, int planes) {
  if (planes < SXL_PLANES) {
    return sxl_coasting_dispersion(turn, FIELD_DELTA);
  }
  /* The slip takes the place of pzeta among the unknowns. */
  struct sxl_matrix system = *turn;
  struct sxl_vector drive;
  for (int i = 0; i < N; ++i) {
    system.at[i][i] -= 1.0;
    drive.at[i] = -system.at[i][FIELD_DELTA];
    system.at[i][FIELD_DELTA] = i == FIELD_ZETA ? -1.0 : 0.0;
  }
  const struct sxl_matrix inverse = sxl_inverse(system);
  struct sxl_vector direction = sxl_apply(&inverse, drive);
  direction.at[FIELD_DELTA] = 1.0;
  return direction;
}

double sxl_slip_of(const struct sxl_matrix *turn, int planes) {
  const struct sxl_vector direction = direction_of(turn, planes);
  return sxl_apply(turn, direction).at[FIELD_ZETA] - direction.at[FIELD_ZETA];
}

int32_t sxl_add_chromaticity(const struct sxl_optics_work *work) {
  const struct sxl_closed_orbit *orbit = work->orbit;
  struct sxl_curve curve = {{orbit->start, direction_of(&orbit->turn, work->passage->planes)}};
  const double rate = sxl_starting_rate(work->passage, orbit->start.at[FIELD_DELTA]);
  for (int i = 0; i < FIELD_DELTA; ++i) {
    curve.terms[1].at[i] *= rate;
  }
  struct sxl_expansion turn;
  SXL_TRY(sxl_expand(work->passage, &curve, &turn));
  for (int mode = 0; mode < PLANE_ZETA; ++mode) {
    const struct sxl_block rotation = sxl_block_of_mode(&orbit->turn, &orbit->normalizer, mode);
    const struct sxl_block change = sxl_block_product(
        sxl_adjugate(rotation), sxl_block_of_mode(&turn.terms[1].matrix, &orbit->normalizer, mode));
    sxl_table_add_real(work->table, mode == PLANE_X ? "dqx" : "dqy",
                       0.5 * (change.b - change.c) / (TWO_PI * sxl_determinant(rotation)));
  }
  return work->table->status;
}
