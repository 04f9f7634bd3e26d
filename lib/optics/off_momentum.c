/* Chromaticity is the first-order change of the eigenvalues, from the derivative of the one-turn
 * matrix. Unlike a difference of tunes, it holds beside a resonance, where the orbits on either
 * side may be unstable or have their modes exchanged. */
#include "optics/off_momentum.h"

#include "kernels/math/maths.h"
#include "optics/coasting.h"
#include "optics/normal_form.h"

enum { N = SXL_PHASE_SPACE };

#define DELTA_STEP 0x1p-16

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

static int32_t differentiate_turn(const struct sxl_probes *probes, struct sxl_vector start,
                                  struct sxl_vector direction, struct sxl_matrix *slope) {
  struct sxl_transfer turns[SXL_STENCIL];
  for (int sample = 0; sample < SXL_STENCIL; ++sample) {
    struct sxl_vector moved = start;
    for (int i = 0; i < N; ++i) {
      moved.at[i] += sxl_stencil_offset(sample) * DELTA_STEP * direction.at[i];
    }
    SXL_TRY(sxl_probe_turn(probes, moved, &turns[sample]));
  }
  *slope = (struct sxl_matrix){0};
  for (int i = 0; i < 2 * probes->planes; ++i) {
    for (int j = 0; j < 2 * probes->planes; ++j) {
      double samples[SXL_STENCIL];
      for (int sample = 0; sample < SXL_STENCIL; ++sample) {
        samples[sample] = turns[sample].matrix.at[i][j];
      }
      slope->at[i][j] = sxl_stencil_slope(samples, DELTA_STEP);
    }
  }
  return SXL_OK;
}

int32_t sxl_find_off_momentum(const struct sxl_probes *probes, const struct sxl_closed_orbit *orbit,
                              struct sxl_off_momentum *result) {
  struct sxl_vector direction = direction_of(&orbit->turn, probes->planes);
  result->slip = sxl_apply(&orbit->turn, direction).at[FIELD_ZETA] - direction.at[FIELD_ZETA];

  const double rate = sxl_pzeta_per_delta(probes->line, orbit->start.at[FIELD_DELTA]);
  for (int i = 0; i < FIELD_DELTA; ++i) {
    direction.at[i] *= rate;
  }
  struct sxl_matrix slope;
  SXL_TRY(differentiate_turn(probes, orbit->start, direction, &slope));
  for (int mode = 0; mode < PLANE_ZETA; ++mode) {
    const struct sxl_block rotation = sxl_block_of_mode(&orbit->turn, &orbit->normalizer, mode);
    const struct sxl_block change = sxl_block_product(
        sxl_adjugate(rotation), sxl_block_of_mode(&slope, &orbit->normalizer, mode));
    result->chromaticity[mode] = 0.5 * (change.b - change.c) / (TWO_PI * sxl_determinant(rotation));
  }
  return SXL_OK;
}
