/* Chromaticity is the first-order change of the eigenvalues, from the derivative of the one-turn
 * matrix. Unlike a difference of tunes, it holds beside a resonance, where the orbits on either
 * side may be unstable or have their modes exchanged. */
#include "optics/off_momentum.h"

#include "kernels/math/maths.h"
#include "optics/chromatic_functions.h"
#include "optics/normal_form.h"

enum { N = SXL_PHASE_SPACE };

/* The change of the orbit that is periodic in all but zeta, and has no pzeta, where a turn adds
 * `drive` to the orbit. A coasting beam keeps its first zeta. With RF, a change of frequency takes
 * up the slip, which replaces pzeta among the unknowns. */
static struct sxl_vector periodic_change(const struct sxl_matrix *turn, int planes,
                                         struct sxl_vector drive) {
  for (int i = 0; i < N; ++i) {
    drive.at[i] = -drive.at[i];
  }
  if (planes < SXL_PLANES) {
    return sxl_solve_periodic(turn, planes, drive);
  }
  struct sxl_matrix system = *turn;
  for (int i = 0; i < N; ++i) {
    system.at[i][i] -= 1.0;
    system.at[i][FIELD_DELTA] = i == FIELD_ZETA ? -1.0 : 0.0;
  }
  const struct sxl_matrix inverse = sxl_inverse(system);
  struct sxl_vector change = sxl_apply(&inverse, drive);
  change.at[FIELD_DELTA] = 0.0;
  return change;
}

/* The change of the orbit per pzeta. */
static struct sxl_vector direction_of(const struct sxl_matrix *turn, int planes) {
  struct sxl_vector drive;
  for (int i = 0; i < N; ++i) {
    drive.at[i] = turn->at[i][FIELD_DELTA] - (i == FIELD_DELTA);
  }
  struct sxl_vector direction = periodic_change(turn, planes, drive);
  direction.at[FIELD_DELTA] = 1.0;
  return direction;
}

double sxl_slip_of(const struct sxl_matrix *turn, int planes) {
  const struct sxl_vector direction = direction_of(turn, planes);
  return sxl_apply(turn, direction).at[FIELD_ZETA] - direction.at[FIELD_ZETA];
}

int32_t sxl_add_chromaticity(const struct sxl_optics_work *work) {
  const struct sxl_passage *passage = work->passage;
  const struct sxl_closed_orbit *orbit = work->orbit;
  struct sxl_expansion first = {
      .point = {orbit->start, direction_of(&orbit->turn, passage->planes)},
      .matrix = {sxl_identity()}};
  const double rate = sxl_starting_rate(passage, orbit->start.at[FIELD_DELTA]);
  for (int i = 0; i < FIELD_DELTA; ++i) {
    first.point[1].at[i] *= rate;
  }
  struct sxl_expansion turn = first;
  SXL_TRY(sxl_expand(passage, passage->count, &turn, NULL, NULL));
  sxl_close_expansion(passage, &turn);
  for (int mode = 0; mode < PLANE_ZETA; ++mode) {
    const struct sxl_block rotation = sxl_block_of_mode(&orbit->turn, &orbit->normalizer, mode);
    const struct sxl_block change = sxl_block_product(
        sxl_adjugate(rotation), sxl_block_of_mode(&turn.matrix[1], &orbit->normalizer, mode));
    sxl_table_add_real(work->table, mode == PLANE_X ? "dqx" : "dqy",
                       0.5 * (change.b - change.c) / (TWO_PI * sxl_determinant(rotation)));
  }
  turn.point[2].at[FIELD_DELTA] *= rate;
  first.point[2] = periodic_change(&orbit->turn, passage->planes, turn.point[2]);
  first.matrix[0] = orbit->normalizer;
  first.matrix[1] =
      sxl_change_of_modes(&orbit->turn, &turn.matrix[1], &orbit->normalizer, passage->planes);
  return sxl_add_chromatic_functions(work, &first);
}
